"""The kinds of option. One declaration gives the flag, the form field and the saved setting."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal

import numpy as np
from msgspec import field
from msgspec.structs import replace

from .frozen import Frozen, FrozenDict
from .geodesy import coordinate_system
from .messages import InputError, Text

AUTO = "auto"
# "classes": the rows are to be divided, whether or not they form natural groups.
# "spatial": the rows lie on a map, where their neighbors decide which are unusual.
# "scored": all rows are compared on one score, so none is set aside and no value is transformed.
Purpose = Literal["classes", "spatial", "scored"]


class Settings(FrozenDict):
    """The checked value of every option, immutable and fit for JSON. See `options.configure`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def agree(self, other: "Settings", parameters: Iterable["Parameter"]) -> bool:
        """Whether two settings have the same values of some options."""
        return all(self[parameter.name] == other[parameter.name] for parameter in parameters)


class Parameter(Frozen):
    """The declaration of an option. This base class holds free text."""

    name: str
    label: Text
    help: Text
    default: Any = None
    advanced: bool = False
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # see `applies`

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def applies(self, settings: Settings) -> bool:
        """Whether the option matters: each option named in `when` has one of the listed values."""
        return all(settings[name] in values for name, values in self.when.items())

    def parse(self, value: Any) -> Any:
        """The checked value, from a Python value or from what `spell` writes."""
        return str(value)

    def spell(self, value: Any) -> str:
        """The value as it is typed on the command line."""
        return str(value)

    def merge(self, old: Any, new: Any) -> Any:
        """The value after a `Fix` that asks for `new`."""
        return new

    def refusal(self, value: Any, allowed: Text) -> InputError:
        message = Text(
            "{option} cannot be “{value}”. It must be {allowed}.",
            option=self.label,
            value=str(value)[:60],
            allowed=allowed,
        )
        return InputError(message, self.name)


class Number(Parameter, kw_only=True):
    """A number from `minimum` (or `above` it) to `maximum`, or "auto" if that is the default."""

    whole: bool = False
    minimum: float = -math.inf
    maximum: float = math.inf
    above: bool = False

    def parse(self, value: Any) -> Any:
        if self.default == AUTO and str(value).strip().lower() == AUTO:
            return AUTO
        try:
            number = float(value)
        except (TypeError, ValueError):
            raise self.refusal(value, self.allowed) from None
        high_enough = number > self.minimum if self.above else number >= self.minimum
        in_range = math.isfinite(number) and high_enough and number <= self.maximum
        if not in_range or (self.whole and not number.is_integer()):
            raise self.refusal(value, self.allowed)
        return int(number) if self.whole else number

    @property
    def allowed(self) -> Text:
        text = Text("a whole number") if self.whole else Text("a number")
        if self.above:
            text = Text("{kind} above {low}", kind=text, low=self.minimum)
        elif math.isfinite(self.minimum):
            text = Text("{kind} from {low}", kind=text, low=self.minimum)
        if math.isfinite(self.maximum):
            text = Text("{range}, up to {high}", range=text, high=self.maximum)
        return text


class Choice(Parameter, kw_only=True):
    """One of `choices`, which maps each value to its label."""

    choices: Mapping[str, Text]

    def parse(self, value: Any) -> Any:
        if not isinstance(value, str) or value.lower() not in self.choices:
            raise self.refusal(value, Text("one of: {values:all}", values=list(self.choices)))
        return value.lower()


class Switch(Parameter):
    """On or off. A field's switch has `purposes`, which tell the engine what it asks for."""

    default: Any = False
    purposes: tuple[Purpose, ...] = ()

    def parse(self, value: Any) -> Any:
        if not isinstance(value, bool | np.bool_):
            raise self.refusal(value, Text("one of: {values:all}", values=[True, False]))
        return bool(value)


class ColumnName(Parameter):
    """The name of one column."""


class EpsgCode(Parameter):
    """A coordinate system, typed as `EPSG:32650` or `32650`."""

    def parse(self, value: Any) -> Any:
        match = re.fullmatch(r"(?i)(?:epsg[: ]*)?(\d{4,6})", str(value).strip())
        if not (match and coordinate_system(f"EPSG:{match[1]}")):
            raise self.refusal(value, Text("the EPSG code of a map's system, such as EPSG:32650"))
        return f"EPSG:{match[1]}"


class Words(Parameter):
    """A tuple of words, typed as `a,b,"c,d"`."""

    def parse(self, value: Any) -> Any:
        return tuple(dict.fromkeys(str(item) for item in _items(value)))

    def spell(self, value: Any) -> str:
        return _join(value)


class ColumnNames(Words):
    """The names of several columns."""


class RowNumbers(Parameter):
    """Rows as the source numbers them, typed as `3,7,10-20`."""

    def parse(self, value: Any) -> Any:
        try:
            if not isinstance(value, str):
                return tuple(np.unique(np.fromiter(_items(value), np.int64)).tolist())
            spans = [[int(end) for end in item.split("-", 1)] for item in _items(value)]
            if any(not span[0] <= span[-1] <= 100_000_000 for span in spans):
                raise ValueError(value)
        except (TypeError, ValueError):
            raise self.refusal(value, Text("row numbers, such as 3,7,10-20")) from None
        return tuple(sorted({row for span in spans for row in range(span[0], span[-1] + 1)}))

    def spell(self, value: Any) -> str:
        spans = np.split(value, np.flatnonzero(np.diff(value) != 1) + 1) if value else []
        return ",".join(f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans)

    def merge(self, old: Any, new: Any) -> Any:
        return (*old, *new)


class Pairs(Parameter, kw_only=True):
    """A value for each of some keys, typed as `a=1,b=2`. `of` checks the values."""

    of: Parameter
    default: Any = FrozenDict()
    split: ClassVar = str.partition

    def parse(self, value: Any) -> Any:
        if not isinstance(value, Mapping):
            pairs = [type(self).split(str(item), "=") for item in _items(value)]
            if not all(key and sign for key, sign, _ in pairs):
                raise self.refusal(value, Text("pairs, such as a=1,b=2"))
            value = {key.strip(): item.strip() for key, _, item in pairs}
        of = replace(self.of, name=self.name)  # so that an error names this option
        return FrozenDict({str(key): of.parse(item) for key, item in value.items()})

    def spell(self, value: Any) -> str:
        return _join(f"{key}={self.of.spell(item)}" for key, item in value.items())

    def merge(self, old: Any, new: Any) -> Any:
        return {**old, **new}


class PerColumn(Pairs, kw_only=True):
    """Pairs whose keys are column names, which may themselves hold `=`."""

    split = str.rpartition


class Matrix(Parameter):
    """Rows of numbers, typed as `1,2;3,4`."""

    def parse(self, value: Any) -> Any:
        rows = [row.split(",") for row in value.split(";")] if isinstance(value, str) else value
        try:
            matrix = np.array(rows, dtype=float)
            if matrix.ndim != 2 or not np.isfinite(matrix).all():
                raise ValueError(value)
        except (TypeError, ValueError):
            raise self.refusal(value, Text("rows of numbers, such as 1,2;3,4")) from None
        return tuple(map(tuple, matrix.tolist()))

    def spell(self, value: Any) -> str:
        return ";".join(",".join(map(repr, row)) for row in value)


def _items(value: Any) -> Iterable[Any]:
    if isinstance(value, str):
        lines = csv.reader(io.StringIO(value), skipinitialspace=True)
        return [item.strip() for line in lines for item in line if item.strip()]
    return value if isinstance(value, Iterable) else [value]


def _join(items: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(items)
    return line.getvalue().removesuffix("\r\n")
