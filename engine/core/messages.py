"""Text for people, kept as an English template plus values and translated when it is shown."""

import json
import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from .about import RESOURCES
from .formats import format_number, nudged_from_zero
from .frozen import Frozen

LANGUAGES = {"en": "English", "zh": "简体中文"}
LONGEST_LIST = 8
LONGEST_FULL_LIST = 40
Level = Literal["info", "warning"]

_language = "en"


def language() -> str:
    return _language


def set_language(code: str) -> None:
    global _language
    _language = code


@cache
def catalog(code: str) -> dict[str, str]:
    """English template → translated template, from every file of the language's folder."""
    files = sorted((RESOURCES / "translations" / code).glob("*.json"))
    return {key: text for file in files for key, text in json.loads(file.read_bytes()).items()}


class _Formatter(string.Formatter):
    """Adds the plurals and lists of `Text` to `str.format`."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            one, many = format_spec.split("|")
            return f"{value:,} {one if value == 1 else many}"
        if isinstance(value, list | tuple):
            shown = value if format_spec == "all" else value[:LONGEST_LIST]
            items = tr(", ").join(map(str, shown))
            more = len(value) - len(shown)
            return tr("{items} and {more} more", items=items, more=more) if more else items
        rounds = isinstance(value, float) and format_spec.endswith(("%", "f"))
        text = format(nudged_from_zero(value) if rounds else value, format_spec)
        return format_number(value) if isinstance(value, float) and "e-" in text else text


@dataclass(frozen=True, init=False)
class Text:
    """A sentence or label that `str` renders in the current language.

    The template is a literal in `str.format` syntax, with two additions. `{n:row|rows}` gives
    "1 row" or "2 rows". A list or tuple is joined and cut short; `{names:all}` keeps it whole.
    Values are numbers, users' own text (never translated), other `Text`s, or lists of those.
    """

    template: str
    values: Mapping[str, Any]

    def __init__(self, template: str, /, **values: Any) -> None:
        object.__setattr__(self, "template", template)
        object.__setattr__(self, "values", values)

    def __str__(self) -> str:
        return self.render(_language)

    def __hash__(self) -> int:
        return hash(self.template)

    def render(self, code: str) -> str:
        """The text in one language. Values that are `Text`s follow the current language."""
        template = catalog(code).get(self.template, self.template)
        return _Formatter().vformat(template, (), self.values)


def tr(template: str, /, **values: Any) -> str:
    """Translate now. Keep a `Text` instead wherever the language may change before it is shown."""
    return str(Text(template, **values))


def prose(sentences: Iterable[Text | str]) -> str:
    """Sentences as one paragraph. Chinese has no spaces between them."""
    return ("" if language() == "zh" else " ").join(map(str, sentences))


def listed(items: Sequence[Any]) -> Text:
    """Join items with commas, and cut the list short only if it would fill a page."""
    if len(items) > LONGEST_FULL_LIST:
        return Text("{phrases}", phrases=list(items))
    return Text("{phrases:all}", phrases=list(items))


def citing(message: Text, numbers: list[int]) -> Text:
    """Append the source's row numbers to a message, in a form that reports can leave out."""
    return Text("{message} Row numbers: {rows}.", message=message, rows=numbers)


class Fix(Frozen):
    """A change of settings that mends a problem or reverses a guess: one button in the window."""

    label: Text
    changes: Mapping[str, Any]
    view: str = ""  # the key of a plot that the window then brings forward


class Notice(Frozen):
    """Something that was decided, or is wrong. `code` is stable; scripts may rely on it."""

    code: str
    message: Text
    level: Level = "info"
    fix: Fix | None = None
    cells: tuple[str, ...] = ()  # the addresses of the cells that the user should look at

    @property
    def text(self) -> str:
        return str(self.message)

    def __repr__(self) -> str:
        return f"<{self.level} {self.code}: {self.text}>"

    def __getitem__(self, key: str) -> str:
        return self.as_json()[key]

    def as_json(self) -> dict[str, str]:
        return {"code": self.code, "level": self.level, "text": self.text}


class InputError(ValueError):
    """A problem with the data or the options, which the user can mend.

    `option` names the setting that the message belongs beside, and each of `fixes` settles it.
    """

    def __init__(self, message: Text, option: str | None = None, fixes: tuple[Fix, ...] = ()):
        super().__init__(message, option, fixes)
        self.message, self.option, self.fixes = message, option, fixes

    def __str__(self) -> str:
        return str(self.message)


def failure_message(error: InputError | MemoryError) -> Text:
    if isinstance(error, InputError):
        return error.message
    return Text("There is not enough memory. Close other programs, or use a sample.")
