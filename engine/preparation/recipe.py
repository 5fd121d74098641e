"""The fitted preparation, and the steps that apply it.

The steps work in place on "lines": a features × rows array, so that each feature is contiguous.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.messages import Text, tr
from ..core.threads import in_parallel
from ..table.table import Column, Mark

CHUNK_CELLS = 1 << 17


@dataclass(frozen=True)
class Feature:
    """What was learned about one column."""

    name: str
    unit: str
    title: str  # name and unit, as the header has them
    gaps: str  # the gap rule
    fill: float  # for a gap in a new row
    floor: float  # half the smallest positive value: stands for "not detected", and for 0 in a log
    transform: str
    offset: float = 0.0
    spread: float = 1.0  # scaled = (transformed − offset) / spread; negative where mirrored


@dataclass(frozen=True, eq=False)
class Recipe:
    features: tuple[Feature, ...]
    offered: tuple[str, ...]  # the features, and those that were left out as sparse or constant
    censored: str
    unit_length: bool
    # Whitening and principal components: prepared = (scaled − mean) @ rotation.
    mean: Floats | None = None
    rotation: Floats | None = None
    reduced: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @property
    def axes(self) -> tuple[str, ...]:
        """The names of the prepared matrix's columns."""
        if self.rotation is None or not self.reduced:
            return self.names
        return tuple(tr("PC {number}", number=k + 1) for k in range(self.rotation.shape[1]))

    @property
    def invertible(self) -> bool:
        compositional = any(feature.transform == "clr" for feature in self.features)
        return not (self.unit_length or self.reduced or compositional)

    def forward(self, original: Floats) -> Floats:
        """Complete rows in original units, as prepared rows."""
        lines = np.array(np.transpose(original), float, order="C")
        transform(lines, self.features)
        scale(lines, self.features, self.unit_length)
        return self.rotate(lines).T

    def backward(self, prepared: Floats) -> Floats:
        """Prepared rows in original units. Only for an `invertible` recipe."""
        if self.rotation is not None:
            prepared = prepared @ np.linalg.inv(self.rotation) + self.mean
        offsets, spreads = np.transpose([(f.offset, f.spread) for f in self.features])
        original = prepared * spreads + offsets
        logged = [feature.transform == "log" for feature in self.features]
        original[:, logged] = np.exp(original[:, logged])
        return original

    def rotate(self, lines: Floats) -> Floats:
        if self.rotation is None or self.mean is None:
            return lines
        lines -= self.mean[:, None]
        return self.rotation.T @ lines


def gather(columns: Sequence[Column], rows: Ints) -> Floats:
    """The values of some rows, copied in chunks, since columns may be views of one wide array."""
    lines = np.empty((len(columns), len(rows)))
    every_row = len(rows) == len(columns[0].values)
    size = max(CHUNK_CELLS // len(columns), 4096)

    def copy(start: int) -> None:
        span = slice(start, start + size)
        for line, column in zip(lines, columns, strict=True):
            line[span] = column.values[span if every_row else rows[span]]

    in_parallel(copy, range(0, len(rows), size))
    return lines


def resolve_censored(line: Floats, marks: Ints, rule: str, floor: float) -> None:
    if rule == "gap":
        line[np.isin(marks, (Mark.BELOW, Mark.ABOVE, Mark.UNDETECTED))] = np.nan
    elif rule == "zero":
        line[np.isin(marks, (Mark.BELOW, Mark.UNDETECTED))] = 0
    else:
        line[marks == Mark.BELOW] /= 2
        line[marks == Mark.UNDETECTED] = floor


def transform(lines: Floats, features: Sequence[Feature]) -> None:
    for line, feature in zip(lines, features, strict=True):
        if feature.transform != "none":
            line[line <= 0] = feature.floor
            np.log(line, out=line)
    parts = [line for line, f in zip(lines, features, strict=True) if f.transform == "clr"]
    log_geometric_mean = sum(parts) / max(len(parts), 1)
    for line in parts:
        line -= log_geometric_mean


def scale(lines: Floats, features: Sequence[Feature], unit_length: bool) -> None:
    def scale_one(index: int) -> None:
        feature = features[index]
        if (feature.offset, feature.spread) != (0, 1):
            lines[index] -= feature.offset
            lines[index] *= 1 / feature.spread

    in_parallel(scale_one, range(len(features)))
    if unit_length:
        lengths = np.sqrt(np.einsum("ij,ij->j", lines, lines))
        lines /= np.where(lengths > 0, lengths, 1)


LEFT_OUT_BY_USER = Text("left out by you")
LEFT_OUT_UNSAMPLED = Text("not in the sample")
LEFT_OUT_EMPTY = Text("no values")
LEFT_OUT_INCOMPLETE = Text("has gaps")
LEFT_OUT_UNWEIGHTED = Text("no row weight")
