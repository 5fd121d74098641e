"""How the command line guides its user: the pages of --help, and the flags that mend an error."""

from collections.abc import Iterable, Iterator

from ..core.about import VERSION
from ..core.messages import Fix, InputError, Text, tr
from ..presentation.command import flags, join
from .commands import COMMANDS, GENERAL, Command, Flag, commands_with, flag_of
from .console import width, wrap

BAD_INPUT = 2  # the exit status
HELP_INDENT = 26
LONGEST_FIX = 120  # characters
EXAMPLES = (
    "fuzzydesk run wells.xlsx --clusters 4 --report --save -o",
    "fuzzydesk predict wells-clusters.fuzzydesk new-wells.xlsx",
)


def overview() -> list[str]:
    commands = [("[FILE]", Text("Open the window, with a table or a project."))]
    commands += [(f"{c.name} {c.files}", c.summary) for c in COMMANDS.values()]
    return [
        tr("FuzzyDesk {version}: fuzzy clustering, Excel in, Excel out.", version=VERSION),
        _section("fuzzydesk ...", commands),
        _flags(Text("Options"), GENERAL),
        "\n  ".join((tr("Examples"), *EXAMPLES)),
        tr("For the options of a command: fuzzydesk run --help"),
    ]


def page(command: Command) -> list[str]:
    sections = (_flags(title, map(flag_of, options)) for title, options in command.sections)
    return [
        tr("Usage: {usage} [options]", usage=command.usage),
        wrap(command.summary),
        _flags(Text("Options"), (*command.flags, *GENERAL)),
        *sections,
    ]


def _flags(title: Text, shown: Iterable[Flag]) -> str:
    entries = [(f"{f.short and f.short + ', '}{f.spelling} {f.value}", f.help) for f in shown]
    return _section(str(title), entries)


def _section(title: str, entries: Iterable[tuple[str, Text]]) -> str:
    lines = [title]
    for heading, text in entries:
        heading = f"  {heading.strip()}"
        if width(heading) + 2 > HELP_INDENT:
            lines.append(heading)
            heading = ""
        lines.append(wrap(text, heading.ljust(HELP_INDENT)))
    return "\n".join(lines)


def explain(error: InputError | MemoryError) -> str:
    """An error's message, with the flags that settle it."""
    if not isinstance(error, InputError):
        return tr("There is not enough free memory. Close other programs, or use --sample.")
    text, flag = error.message, "--" + str(error.option).replace("_", "-")
    if offered := list(fixes_as_flags(error.fixes)):
        text = Text("{message} ({offers:all})", message=text, offers=offered)
    if commands_with(flag) and " --" not in str(text):
        text = Text("{message} See the option {flag}.", message=text, flag=flag)
    return str(text)


def fixes_as_flags(fixes: Iterable[Fix]) -> Iterator[Text]:
    for fix in fixes:
        if 0 < len(typed := join(flags(fix.changes))) <= LONGEST_FIX:
            yield Text("{subject}: {text}", subject=fix.label, text=typed)
