"""From the words of a command to a checked request."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import reduce
from typing import Any

from ..core.frozen import Frozen
from ..core.messages import Fix, InputError, Text
from ..core.parameters import Parameter, Settings, Switch
from ..options import apply_fix
from .commands import GENERAL, Command, Flag, commands_with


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
