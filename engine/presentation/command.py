"""The command that repeats a run, spelled so that a shell passes it on unchanged."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from ..core.parameters import Settings, Switch
from ..options import PARAMETERS, changed
from ..table.table import Source

# cmd.exe and PowerShell have no way in common to quote some characters. After this flag, the
# program itself reads {U+0024} as "$", and so on.
ESCAPED = "--escaped"
_UNQUOTABLE = re.compile(r'["$`%!“”„\x00-\x1f]|\\\Z')
_ESCAPE = re.compile(r"\{U\+([0-9A-F]{4})\}")
_PLAIN = re.compile(r"[A-Za-z0-9_]+|[0-9]+\.[0-9]+|--[a-z-]+")


def command_line(source: Source, settings: Settings, windows: bool = os.name == "nt") -> str:
    """The command for cmd.exe and PowerShell on Windows, or else sh. Pasted cells become FILE."""
    path = os.path.abspath(source.path) if source.path else "FILE"  # noqa: PTH100 (keeps links)
    return "fuzzydesk run " + join([path, *flags(changed(settings))], windows)


def flags(changes: Mapping[str, Any]) -> list[str]:
    """The arguments that set these options. None stands for an option's default."""
    arguments = []
    for name, value in changes.items():
        parameter = PARAMETERS[name]
        value = parameter.default if value is None else parameter.parse(value)
        if isinstance(parameter, Switch):
            arguments.append(parameter.flag if value else "--no-" + parameter.flag[2:])
        elif value is not None:
            spelled = parameter.spell(value)
            joined = not spelled or spelled.startswith("-")
            arguments += [f"{parameter.flag}={spelled}"] if joined else [parameter.flag, spelled]
    return arguments


def join(arguments: Sequence[str], windows: bool = os.name == "nt") -> str:
    if not windows:
        return shlex.join(arguments)
    if any(map(_UNQUOTABLE.search, arguments)):
        arguments = [ESCAPED, *map(_escaped, arguments)]
    return " ".join(word if _PLAIN.fullmatch(word) else f'"{word}"' for word in arguments)


def unescaped(arguments: Sequence[str]) -> list[str]:
    """The arguments as they were before `join`."""
    if ESCAPED not in arguments:
        return list(arguments)
    return [_ESCAPE.sub(lambda code: chr(int(code[1], 16)), word) for word in arguments]


def _escaped(word: str) -> str:
    word = word.replace("{U+", "{U+007B}U+")
    return _UNQUOTABLE.sub(lambda sign: f"{{U+{ord(sign[0]):04X}}}", word)
