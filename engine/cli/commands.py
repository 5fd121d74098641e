"""The subcommands and their flags, and parsing a command's words into a checked `Request`."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import reduce
from typing import Any

from ..clustering.method_options import CLUSTERING
from ..core.frozen import Frozen
from ..core.messages import LANGUAGES, Fix, InputError, Text
from ..core.parameters import Parameter, Settings, Switch
from ..options import FIELD_OPTIONS, PARAMETERS, apply_fix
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


def commands_with(spelling: str) -> list[str]:
    return [name for name, command in COMMANDS.items() if spelling in command.spellings]


class Request(Frozen):
    """The checked words of one command."""

    files: Sequence[str]
    flags: Mapping[str, Any]  # the command's own flags that were given; True if without a value
    options: Mapping[str, Any]  # the options that were given, checked
    unused: Sequence[str]  # the flags of the given options that this command has no use for

    def settings(self, base: Settings) -> Settings:
        """Apply the given options to `base`. Per-column choices and row lists add to its own."""
        return apply_fix(base, Fix(Text("Options"), self.options))


def take_flags(
    words: Sequence[str], flags: Iterable[Flag], options: Iterable[Parameter] = ()
) -> tuple[dict[str, Any], list[str]]:
    """Return the values of some flags and options, wherever they stand, and the other words."""
    parser = argparse.ArgumentParser(
        add_help=False, allow_abbrev=False, exit_on_error=False, argument_default=argparse.SUPPRESS
    )
    for flag in flags:
        names = filter(None, (flag.spelling, flag.short))
        if flag.value.startswith("["):
            parser.add_argument(*names, nargs="?", const=True)
        else:
            parser.add_argument(*names, action="store" if flag.value else "store_true")
    for option in options:
        action: Any = argparse.BooleanOptionalAction if isinstance(option, Switch) else "append"
        parser.add_argument(option.flag, action=action)
    try:
        values, rest = parser.parse_known_args(words)
    except argparse.ArgumentError as error:
        name = str(error.argument_name).partition("/")[0]
        if "explicit argument" in error.message:
            raise InputError(Text("{flag} takes no value.", flag=name)) from None
        message = Text(
            "{flag} needs a value. Write one that starts with a dash as {flag}=VALUE.", flag=name
        )
        raise InputError(message) from None
    return vars(values), rest


def parse(command: Command, words: Sequence[str]) -> Request:
    flags, rest = take_flags(words, command.flags, command.options)
    options = {o.name: _value(o, flags.pop(o.name)) for o in command.options if o.name in flags}
    files = files_among(rest, command)
    needed = command.files.split()
    if len(files) < len(needed):
        raise InputError(Text("A file name is missing. Write: {usage}", usage=command.usage))
    if len(files) > len(needed) and not command.files.endswith("..."):
        message = Text(
            "“{word}” is one word too many for: {usage}. Put names with spaces in quotes.",
            word=files[len(needed)],
            usage=command.usage,
        )
        raise InputError(message)
    unused = {option.name: option.flag for option in command.unused if option.name in options}
    used = {name: value for name, value in options.items() if name not in unused}
    return Request(files, flags, used, list(unused.values()))


def files_among(words: list[str], command: Command | None = None) -> list[str]:
    """The file names among the words that no flag took. After --, any word is a file name."""
    end = words.index("--") if "--" in words else len(words)
    for word in words[:end]:
        if word.startswith("-"):
            raise InputError(_unknown_flag(word.partition("=")[0], command))
    return words[:end] + words[end + 1 :]


def _unknown_flag(word: str, command: Command | None) -> Text:
    if owners := commands_with(word):
        return Text("{flag} goes only with these commands: {names}.", flag=word, names=owners)
    known = command.spellings if command else [flag.spelling for flag in GENERAL]
    if close := get_close_matches(word, known, 1):
        return Text("There is no option {flag}. Did you mean {close}?", flag=word, close=close[0])
    return Text("There is no option {flag}. See --help.", flag=word)


def _value(option: Parameter, typed: bool | list[str]) -> Any:
    # A flag that is repeated adds pairs or rows, and otherwise its last value counts.
    return typed if isinstance(typed, bool) else reduce(option.merge, map(option.parse, typed))
