"""Converting values to and from a project's JSON. The key "$" tags the types that JSON lacks."""

import datetime
import json
import math
import re
import string
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from ...core.about import RESOURCES
from ...core.arrays import Objects
from ...core.messages import Text
from ...core.parameters import Settings
from ...options import configure
from .archive import Packer, Unpacker
from .records import records

TAG = "$"
CELLS_PER_PART = 20_000  # few enough that no other thread waits for one part
LONG_LIST = 1000  # integers, beyond which they are saved as an array

_TIMES: dict[str, Any] = {
    "datetime": datetime.datetime,  # before date, of which it is a kind
    "date": datetime.date,
    "time": datetime.time,
}


@cache
def wordings() -> dict[str, list[str]]:
    """Each saved sentence's wordings, today's first, under a key that survives rewording."""
    return json.loads((RESOURCES / "message_keys.json").read_bytes())


@cache
def message_keys() -> dict[str, str]:
    return {wording: key for key, known in wordings().items() for wording in known}


class Encoder:
    """Turns values into JSON. Large ones go into `shared` once, after those that they refer to."""

    def __init__(self, packer: Packer) -> None:
        self.shared: list[Any] = []
        self._packer, self._records = packer, {record.kind: record for record in records()}
        self._seen: dict[int, tuple[Any, Any]] = {}  # holding a value keeps its id unique

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {TAG: "float", "value": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if id(value) in self._seen:
            return self._seen[id(value)][1]
        if isinstance(value, Settings):
            return self._share(value, {TAG: "settings", "values": self.encode(dict(value))})
        if isinstance(value, np.ndarray) and value.dtype.kind in "OU":
            return self._share(value, self._encode_cells(value))
        if isinstance(value, np.ndarray):
            self._seen[id(value)] = value, {TAG: "array", "file": self._packer.add_array(value)}
            return self._seen[id(value)][1]
        if isinstance(value, Text):
            known = {"key": message_keys().get(value.template), "template": value.template}
            return {TAG: "text", **known, "values": self.encode(value.values)}
        if record := self._records.get(type(value)):
            encoded = {TAG: record.name, **self.encode(record.take_apart(value))}
            return encoded if record.small else self._share(value, encoded)
        if isinstance(value, Mapping):
            if all(isinstance(key, str) and key != TAG for key in value):
                return {name: self.encode(item) for name, item in value.items()}
            return {TAG: "pairs", "items": self.encode(list(value.items()))}
        if isinstance(value, Sequence):
            if len(value) > LONG_LIST and all(type(i) is int and abs(i) < 2**63 for i in value):
                return {TAG: "integers", "file": self._packer.add_array(np.array(value))}
            return [self.encode(item) for item in value]
        if time := _encode_time(value):
            return time
        raise TypeError(f"A project cannot hold a {type(value).__name__}")

    def _share(self, value: Any, encoded: Any) -> Any:
        reference = {TAG: "shared", "index": len(self.shared)}
        self.shared.append(encoded)
        self._seen[id(value)] = value, reference
        return reference

    def _encode_cells(self, cells: Objects) -> Any:
        """Save the floats as an array, whose NaNs stand for the other cells, which go in JSON."""
        numbers, parts = np.empty(len(cells)), []
        for start in range(0, len(cells), CELLS_PER_PART):
            span = slice(start, start + CELLS_PER_PART)
            numbers[span] = [c if isinstance(c, float) else math.nan for c in cells[span].tolist()]
            rest = cells[span][np.isnan(numbers[span])].tolist()
            rest = [None if isinstance(cell, float) else cell for cell in rest]
            parts.append(self._packer.add_json(rest, default=_encode_cell))
        return {TAG: "cells", "numbers": self._packer.add_array(numbers), "others": parts}


class Decoder:
    """Turns the JSON of an `Encoder` back into values."""

    def __init__(self, unpacker: Unpacker, shared: list[Any]) -> None:
        self._unpacker, self._records = unpacker, {record.name: record for record in records()}
        self._shared: list[Any] = []
        for value in shared:
            self._shared.append(self.decode(value))

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(self.decode, value))
        if not isinstance(value, dict):
            return value
        fields = {key: self.decode(item) for key, item in value.items() if key != TAG}
        match value.get(TAG):
            case None:
                return fields
            case "shared":
                return self._shared[fields["index"]]
            case "float":
                return float(fields["value"])
            case "pairs":
                return dict(fields["items"])
            case "array":
                return self._unpacker.array(fields["file"])
            case "integers":
                return tuple(self._unpacker.array(fields["file"]).tolist())
            case "cells":
                return self._decode_cells(**fields)
            case "settings":
                return configure(**fields["values"])
            case "text":
                return _checked_text(**fields)
            case name if name in self._records:
                return self._records[name].build(fields)
        return _decode_time(value)

    def _decode_cells(self, numbers: str, others: tuple[str, ...]) -> Objects:
        floats = self._unpacker.array(numbers)
        cells = np.empty(len(floats), object)
        for start, name in zip(range(0, len(cells), CELLS_PER_PART), others, strict=True):
            span = slice(start, start + CELLS_PER_PART)
            part, gaps = cells[span], np.isnan(floats[span])
            rest = self._unpacker.json(name, _decode_time)
            if len(rest) != gaps.sum():
                raise ValueError(f"{name} has the wrong number of cells")
            once: dict[str, str] = {}  # repeated words share their memory
            part[gaps] = [once.setdefault(c, c) if type(c) is str else c for c in rest]
            part[~gaps] = floats[span][~gaps]
        return cells


def _encode_cell(cell: Any) -> Any:
    """Encode a data frame's cell of any type. A type that no spreadsheet has becomes text."""
    return cell.item() if isinstance(cell, np.generic) else _encode_time(cell) or str(cell)


def _encode_time(value: Any) -> dict[str, Any] | None:
    if isinstance(value, datetime.timedelta):
        return {TAG: "duration", "value": value.total_seconds()}
    for name, kind in _TIMES.items():
        if isinstance(value, kind):
            return {TAG: name, "value": kind.isoformat(value)}
    return None


def _decode_time(value: dict[str, Any]) -> Any:
    if value[TAG] == "duration":
        return datetime.timedelta(seconds=value["value"])
    return _TIMES[value[TAG]].fromisoformat(value["value"])


def _checked_text(key: str | None, template: str, values: dict[str, Any]) -> Text:
    """Rebuild a sentence, unless its template reaches into its values or pads without end."""
    template = wordings().get(key or "", [template])[0]
    for _, name, spec, _ in string.Formatter().parse(template):
        if name is not None and (name not in values or not name.isidentifier()):
            raise ValueError(template)
        if spec and re.search(r"\d{3}|\{", spec):
            raise ValueError(template)
    return Text(template, **values)
