"""The subcommands and their flags. The flags of options come from `options.PARAMETERS`."""

from ..clustering.method_options import CLUSTERING
from ..clustering.methods import METHODS
from ..core import parameters as kinds
from ..core.frozen import Frozen
from ..core.messages import LANGUAGES, Text
from ..core.parameters import Parameter
from ..options import DEFAULTS, FIELD_OPTIONS, PARAMETERS
from ..preparation.pipeline import PREPARATION
from ..presentation.outline import SECTIONS
from ..reading.read_options import READING
from ..table.edits import COLUMNS

_SECTIONS = (
    (Text("How to cluster"), CLUSTERING),
    (Text("How to prepare the table"), PREPARATION),
    (Text("Fields of work"), FIELD_OPTIONS),
    (Text("Columns and rows"), COLUMNS),
    (Text("How to read the file"), READING),
)


class Flag(Frozen):
    """A flag as --help shows it."""

    spelling: str
    value: str  # what follows it: nothing, NAME, or an optional [NAME]
    help: Text
    short: str = ""


class Command(Frozen):
    """A subcommand, with its own `flags`, and the options in the `sections` of its help."""

    name: str
    files: str  # the file names that it takes, as in its usage
    summary: Text
    flags: tuple[Flag, ...] = ()
    sections: tuple[tuple[Text, tuple[Parameter, ...]], ...] = _SECTIONS
    unused: tuple[Parameter, ...] = ()  # accepted, so that a script can give all commands the same

    @property
    def options(self) -> list[Parameter]:
        return [*(option for _, options in self.sections for option in options), *self.unused]

    @property
    def usage(self) -> str:
        return f"fuzzydesk {self.name} {self.files}".strip()

    @property
    def spellings(self) -> list[str]:
        own = (word for flag in (*self.flags, *GENERAL) for word in (flag.spelling, flag.short))
        return [*filter(None, own), *(option.flag for option in self.options)]


# What --help shows after the flag, by the kind of option. The first that fits counts.
_VALUES: tuple[tuple[type, str], ...] = (
    (kinds.Switch, ""),
    (kinds.Number, "N"),
    (kinds.ColumnName, "COLUMN"),
    (kinds.Words, "A,B,..."),
    (kinds.RowNumbers, "3,7,10-20"),
    (kinds.PerColumn, "COLUMN=VALUE,..."),
    (kinds.Pairs, "KEY=VALUE,..."),
    (kinds.Matrix, "1,2;3,4"),
    (Parameter, "TEXT"),
)


def flag_of(option: Parameter) -> Flag:
    value = next(value for kind, value in _VALUES if isinstance(option, kind))
    if isinstance(option, kinds.Choice):
        value = "|".join(option.choices)
    elif option.default == kinds.AUTO:
        value += "|auto"
    text = option.help
    if value and option.default not in (None, (), {}) and option.default == DEFAULTS[option.name]:
        text = Text("{help} Default: {value}.", help=text, value=option.spell(option.default))
    if users := [n for n, m in METHODS.items() if option.name in (p.name for p in m.parameters)]:
        text = Text("For {methods:all}: {help}", methods=users, help=text)
    return Flag(option.flag, value, text)


def commands_with(spelling: str) -> list[str]:
    return [name for name, command in COMMANDS.items() if spelling in command.spellings]


GENERAL = (
    Flag("--lang", "|".join(LANGUAGES), Text("The language. By default, the system's.")),
    Flag("--help", "", Text("Show this help."), "-h"),
    Flag("--version", "", Text("Show the version.")),
)
_JSON = Flag("--json", "", Text("Print one JSON object, for other programs."))
_SETTINGS = Flag(
    "--settings",
    "PROJECT",
    Text("Take the settings of a saved project. Options that you give are applied on top."),
)
_COMMON = (_SETTINGS, _JSON)
_WORKBOOK = (
    Flag(
        "--output",
        "[OUT.xlsx]",
        Text(
            "The workbook to write, or a .csv or .geojson file. Without a name, and when no other "
            "output is asked for, it is FILE-clusters.xlsx."
        ),
        "-o",
    ),
    Flag("--prepared-values", "", Text("Also export the prepared values, with the memberships.")),
    Flag(
        "--folder",
        "FOLDER",
        Text("The folder for the outputs. By default, those without a name go beside FILE."),
    ),
    Flag("--force", "", Text("Replace output files that exist. The input is never replaced.")),
)
_RUN = (
    Flag("--report", "[OUT.pdf]", Text("Write the report, as PDF or, to a .docx name, for Word.")),
    Flag("--title", "TEXT", Text("The report's title.")),
    Flag("--author", "TEXT", Text("The report's author.")),
    Flag("--sections", ",".join(SECTIONS.choices), SECTIONS.help),
    Flag("--black-and-white", "", Text("Draw the report without color.")),
    Flag("--save", "[OUT.fuzzydesk]", Text("Save a project, which can also assign new rows.")),
    Flag("--second-opinion", "", Text("Look for better clusters than those of the named method.")),
    Flag("--stability", "", Text("Test how well each cluster holds up in resamples of the rows.")),
    Flag("--noise-test", "[A,B,...]", Text("Test how methods cope with added random rows.")),
    Flag("--fuzziness-map", "", Text("Map the indices over numbers of clusters and fuzzifiers.")),
)
_COMPARED = (
    Flag("--methods", "A,B,...", Text("The methods to compare.")),
    Flag("--scales", "A,B,...", Text("The scalings to compare.")),
)
_COUNTS = Flag("--counts", "LOW-HIGH", Text("The numbers of clusters to try, such as 2-12."))
# New rows are prepared and clustered as the project says; only their reading can be changed.
_NEW_ROWS = tuple(o for o in COLUMNS if o.name in ("id", "label", "roles", "corrections"))
_SHARED = ("method", "clusters", "fuzzifier", "scale", "missing", "balance", "features", "seed")

_COMMANDS = (
    Command(
        "run",
        "FILE...",
        Text("Cluster a table, or several, and write the results."),
        (*_WORKBOOK, *_RUN, *_COMPARED, *_COMMON),
    ),
    Command("inspect", "FILE", Text("Show how a file is read."), _COMMON, _SECTIONS[::-1]),
    Command("choose", "FILE", Text("Recommend a number of clusters."), (_COUNTS, *_COMMON)),
    Command(
        "compare",
        "FILE",
        Text("Run several methods, or scalings, on the same table. By default, all methods."),
        (*_COMPARED, *_COMMON),
    ),
    Command(
        "predict",
        "PROJECT FILE",
        Text("Assign new rows to the clusters of a saved project."),
        (*_WORKBOOK, _JSON),
        ((Text("Columns and rows"), _NEW_ROWS), _SECTIONS[-1]),
        tuple(PARAMETERS[name] for name in _SHARED),
    ),
    Command("shortcut", "", Text("Put a shortcut to FuzzyDesk on the desktop."), sections=()),
)
COMMANDS = {command.name: command for command in _COMMANDS}
