"""How the command line guides its user: the pages of --help, and the flags that mend an error."""

from collections.abc import Iterable, Iterator

from ..clustering.methods import METHODS
from ..core import parameters as kinds
from ..core.about import VERSION
from ..core.messages import Fix, InputError, Text, tr
from ..options import DEFAULTS
from ..presentation.command import flags, join
from .commands import COMMANDS, GENERAL, Command, Flag, commands_with
from .console import width, wrap

BAD_INPUT = 2  # the exit status after an error that `explain` has put into words
HELP_INDENT = 26
LONGEST_FIX = 120  # characters
EXAMPLES = (
    "fuzzydesk run wells.xlsx --clusters 4 --report --save -o",
    "fuzzydesk predict wells-clusters.fuzzydesk new-wells.xlsx",
)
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
    (kinds.Parameter, "TEXT"),
)


def overview() -> list[str]:
    commands = [Flag("[FILE]", "", Text("Open the window, with a table or a project."))]
    commands += [Flag(c.name, c.files, c.summary) for c in COMMANDS.values()]
    return [
        tr("FuzzyDesk {version}: fuzzy clustering, Excel in, Excel out.", version=VERSION),
        _section("fuzzydesk ...", commands),
        _section(Text("Options"), GENERAL),
        "\n  ".join((tr("Examples"), *EXAMPLES)),
        tr("For the options of a command: fuzzydesk run --help"),
    ]


def page(command: Command) -> list[str]:
    sections = (_section(title, map(_flag_of, options)) for title, options in command.sections)
    return [
        tr("Usage: {usage} [options]", usage=command.usage),
        wrap(command.summary),
        _section(Text("Options"), (*command.flags, *GENERAL)),
        *sections,
    ]


def _flag_of(option: kinds.Parameter) -> Flag:
    value = next(value for kind, value in _VALUES if isinstance(option, kind))
    if isinstance(option, kinds.Choice):
        value = "|".join(option.choices)
    elif option.default == kinds.AUTO:
        value += "|auto"
    text = option.help
    # A default goes unsaid where the automatic method has another than the named ones.
    if value and option.default not in (None, (), {}) and option.default == DEFAULTS[option.name]:
        text = Text("{help} Default: {value}.", help=text, value=option.spell(option.default))
    if users := [n for n, m in METHODS.items() if option.name in (p.name for p in m.parameters)]:
        text = Text("For {methods:all}: {help}", methods=users, help=text)
    return Flag(option.flag, value, text)


def _section(title: Text | str, shown: Iterable[Flag]) -> str:
    lines = [str(title)]
    for flag in shown:
        spellings = ", ".join(filter(None, (flag.short, flag.spelling)))
        heading = f"  {spellings} {flag.value}".rstrip()
        if width(heading) + 2 > HELP_INDENT:
            lines.append(heading)
            heading = ""
        lines.append(wrap(flag.help, heading.ljust(HELP_INDENT)))
    return "\n".join(lines)


def explain(error: InputError | MemoryError) -> str:
    """An error's message, with the flags that settle it."""
    if not isinstance(error, InputError):
        return tr("There is not enough free memory. Close other programs, or use --sample.")
    text, flag = error.message, "--" + (error.option or "").replace("_", "-")
    if offered := list(fixes_as_flags(error.fixes)):
        text = Text("{message} ({offers:all})", message=text, offers=offered)
    if commands_with(flag) and " --" not in str(text):
        text = Text("{message} See the option {flag}.", message=text, flag=flag)
    return str(text)


def fixes_as_flags(fixes: Iterable[Fix]) -> Iterator[Text]:
    for fix in fixes:
        if 0 < len(typed := join(flags(fix.changes))) <= LONGEST_FIX:
            yield Text("{subject}: {text}", subject=fix.label, text=typed)
