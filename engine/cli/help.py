"""The pages of --help, in the current language."""

from collections.abc import Iterable

from ..core.about import VERSION
from ..core.messages import Text, tr
from .commands import COMMANDS, GENERAL, Command, Flag, flag_of
from .console import width, wrap

INDENT = 26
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


def _flags(title: Text, flags: Iterable[Flag]) -> str:
    def heading(flag: Flag) -> str:
        return f"{flag.short + ', ' if flag.short else ''}{flag.spelling} {flag.value}"

    return _section(str(title), [(heading(flag), flag.help) for flag in flags])


def _section(title: str, entries: Iterable[tuple[str, Text]]) -> str:
    lines = [title]
    for heading, text in entries:
        heading = f"  {heading.strip()}"
        if width(heading) + 2 > INDENT:
            lines.append(heading)
            heading = ""
        lines.append(wrap(text, heading.ljust(INDENT)))
    return "\n".join(lines)
