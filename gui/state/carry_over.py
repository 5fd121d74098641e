"""What carries over to a table that was read again, or to a new run: edits, names and colors."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec.structs import replace

from engine.analysis.agreement import contingency
from engine.clustering.styles import PALETTE, default_style
from engine.core.arrays import Ints, sample_indices
from engine.core.messages import Notice, Text
from engine.core.parameters import ColumnName, ColumnNames, PerColumn, RowNumbers, Settings
from engine.options import PARAMETERS, configure
from engine.result import Result
from engine.table.edits import cell_places
from engine.table.table import Column, Table

SAMPLED_VALUES = 200  # of a column, to tell whether it still holds the same data
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio


def carry_over(settings: Settings, old: Table, new: Table) -> tuple[Settings, tuple[Notice, ...]]:
    """The settings for a table that was read again, and a notice if some had to be dropped.

    Edits follow their rows to new positions, and are dropped if those rows have changed.
    """
    origin = attrgetter("checksum", "sheet", "transposed")
    same_file = origin(old.source) == origin(new.source)
    kept: dict[str, Any] = {}
    for name, value in settings.items():
        parameter = PARAMETERS[name]
        if not value:
            continue
        if isinstance(parameter, ColumnName):
            kept[name] = value if new.find(value) else None
        elif isinstance(parameter, ColumnNames):
            kept[name] = tuple(filter(new.find, value)) or None
        elif isinstance(parameter, PerColumn):
            kept[name] = {column: item for column, item in value.items() if new.find(column)}
        elif isinstance(parameter, RowNumbers) and not same_file:
            before, after = _unchanged_rows(old, new)
            kept[name] = new.source_rows[after[np.isin(old.source_rows[before], value)]].tolist()
        elif name == "corrections" and not same_file:
            kept[name] = _moved_corrections(value, old, new)
    lost = [PARAMETERS[n].label for n, to in kept.items() if len(to or ()) < len(settings[n])]
    message = Text(
        "The rows or columns have changed, so what no longer fits was taken out of: {options}.",
        options=lost,
    )
    notices = (Notice("settings_dropped", message, "warning"),) if lost else ()
    return configure(settings, **kept), notices


def styled_like(result: Result, earlier: Iterable[Result]) -> Result:
    """The result, with each cluster named and colored as in the first earlier run that has it.

    The colors of zones and ranked classes show their order, so only names pass to or from them.
    """
    names: dict[int, str] = {}
    styles = dict(enumerate(result.styles)) if _has_ordered_colors(result) else {}
    for run in earlier:
        if len(names) == result.clusters:
            break
        used_names, used_colors = set(names.values()), {style.color for style in styles.values()}
        for cluster, old in _same_clusters(result, run):
            style = run.styles[old]
            names.setdefault(cluster, "" if style.name in used_names else style.name)
            if not _has_ordered_colors(run) and style.color not in used_colors:
                styles.setdefault(cluster, style)
    taken = {style.color for style in styles.values()}
    repeat = len(taken) > 2 * len(PALETTE)  # with so many clusters, no free color may be left
    spare = (style for style in map(default_style, count()) if repeat or style.color not in taken)
    named = (
        replace(styles.get(cluster) or next(spare), name=names.get(cluster, ""))
        for cluster in range(result.clusters)
    )
    return result.having(styles=tuple(named))


def _has_ordered_colors(result: Result) -> bool:
    return result.styles[0].kind != "cluster"


def _same_clusters(result: Result, earlier: Result) -> list[list[int]]:
    """Pairs of a new and an old cluster, each of which has most of its rows in the other."""
    before, after = _shared_rows(earlier, result.table)
    counts = contingency(result.labels[after], earlier.labels[before])[1:, 1:]
    larger = np.maximum.outer(counts.sum(1), counts.sum(0))
    return np.argwhere(2 * counts > larger).tolist()


def _shared_rows(earlier: Result, new: Table) -> tuple[Ints, Ints]:
    """The rows with the same features in both tables; none if these hold mostly other data.

    A feature whose values are all new, as after a change of unit, is not compared.
    """
    old = earlier.table
    if old.source_rows is new.source_rows:
        return np.arange(len(old)), np.arange(len(new))
    features = [old.column(name) for name in earlier.model.pipeline.columns]
    pairs = [(c, twin) for c in features if (twin := new.find(c.name)) and _same_values(c, twin)]
    if 2 * len(pairs) >= len(features):
        before, after = _equal_rows(pairs)
        if 2 * len(before) >= min(len(old), len(new)):
            return before, after
    return np.empty(0, np.intp), np.empty(0, np.intp)


def _same_values(first: Column, second: Column) -> bool:
    """Whether most values of the shorter column occur in the other."""
    short, long = sorted((_cell_hashes(first), _cell_hashes(second)), key=len)
    return bool(np.isin(short[sample_indices(len(short), SAMPLED_VALUES, 0)], long).mean() > 0.5)


def _unchanged_rows(old: Table, new: Table) -> tuple[Ints, Ints]:
    """The rows that hold the same cells in both tables, wherever they stand."""
    by_position = {column.position: column for column in new.columns}
    if any(column.position not in by_position for column in old.columns):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    return _equal_rows([(column, by_position[column.position]) for column in old.columns])


def _moved_corrections(corrections: Mapping[str, str], old: Table, new: Table) -> dict[str, str]:
    before, after = _unchanged_rows(old, new)
    moved = dict(zip(before.tolist(), after.tolist(), strict=True))
    by_position = {column.position: column for column in new.columns}
    return {
        new.address(moved[row], by_position[position]): text
        for address, text in corrections.items()
        for position, row in cell_places(old, address)
        if row in moved
    }


def _equal_rows(pairs: Sequence[tuple[Column, Column]]) -> tuple[Ints, Ints]:
    """The positions, in the first table and the second, of rows that agree in all the pairs."""
    first, second = (_row_hashes(columns) for columns in zip(*pairs, strict=True))
    return np.intersect1d(first, second, return_indices=True)[1:]


def _row_hashes(columns: Sequence[Column]) -> np.ndarray:
    """A hash of each row. Equal rows are told apart by how often they came before."""
    hashes = np.zeros(len(columns[0].values), np.uint64)
    for column in columns:
        hashes ^= _cell_hashes(column)
        for _ in range(2):  # mix the bits, as SplitMix64 does
            hashes = (hashes ^ hashes >> np.uint64(31)) * HASH_MULTIPLIER
    order = np.argsort(hashes, kind="stable")
    repeats = np.arange(len(order)) - np.searchsorted(hashes[order], hashes[order])
    hashes[order] += repeats.astype(np.uint64)
    return hashes


def _cell_hashes(column: Column) -> np.ndarray:
    """A hash of each cell's number, or else of its text."""
    hashes = np.nan_to_num(column.values.astype(float), nan=np.inf).view(np.int64)
    if column.cells is not None:
        is_text = np.isnan(column.values) & np.not_equal(column.cells, np.array(None))
        hashes[is_text] = list(map(hash, column.cells[is_text]))
    return hashes.view(np.uint64)
