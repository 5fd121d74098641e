"""Rows that summarize other rows: totals, means and limits, named so or only adding up."""

import itertools
import math
import re
from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats
from ...core.messages import Text
from ...table import vocabulary as known
from ...table.table import Column, Kind, Role
from ..layout.profile import shape
from ..units import split_unit

_EDGE = 20  # summaries stacked at either end
_MOST_SEARCHED = 5000  # in longer tables, rows in the middle must be named in the usual spelling
_BY_CHANCE = 1e-4
_YEAR = re.compile(r"\s*(19|20)\d\d\s*年?\s*")
_SPELLINGS = {s for word in known.SUBTOTALS | {"total"} for s in (word, word.title(), word.upper())}


def find_totals(columns: Sequence[Column]) -> tuple[dict[int, Text], list[int]]:
    """The summary rows, each with its reason; and rows that are named so but may be data."""
    search = _Search(columns)
    if not search.numbers or search.count < 2:
        return {}, []
    search.named_at_edges()
    search.years_above_regions()
    suspects = search.named_within()
    if search.count <= _MOST_SEARCHED:
        search.unnamed_subtotals()
    search.unnamed_at_edges()
    return (search.found, suspects) if search.data.any() else ({}, [])


class _Search:
    def __init__(self, columns: Sequence[Column]) -> None:
        self.count = len(columns[0].values)
        self.numbers = [c.values for c in columns if c.role == Role.FEATURE][:100]
        self.texts = [c for c in columns if c.cells is not None and c.role != Role.FEATURE][:6]
        self.texts += [c for c in columns[:1] if c.cells is not None and c.role == Role.FEATURE]
        self.texts.sort(key=lambda column: column.position)
        self.data = np.ones(self.count, bool)
        self.found: dict[int, Text] = {}

    def take(self, row: int, reason: Text) -> None:
        self.found[row], self.data[row] = reason, False

    def names(self, row: int) -> list[tuple[Column, str]]:
        cells = ((column, column.cell(row)) for column in self.texts)
        return [(column, cell) for column, cell in cells if isinstance(cell, str) and cell.strip()]

    def word(self, row: int) -> str:
        """What the row calls itself, if that is "total", "subtotal", "limit" or "doubtful"."""
        names = self.names(row)
        for column, name in names[:2]:
            # A category, such as Total beside Dissolved, recurs in rows that are otherwise named.
            category = len(names) > 1 and column.role != Role.ID and column.kind == Kind.TEXT
            if category and (column is not names[0][0] or self.recurs(column, name)):
                continue
            if word := _word(name):
                return word if not self.recurs(column, name) or word == "subtotal" else "doubtful"
        return ""

    def recurs(self, column: Column, name: str) -> bool:
        assert column.cells is not None
        return bool(np.count_nonzero(column.cells[:_MOST_SEARCHED] == name) > 1)

    def named_at_edges(self) -> None:
        edge = min(_EDGE, self.count - 1)
        for rows in (range(edge), range(self.count - 1, self.count - 1 - edge, -1)):
            run: dict[int, str] = {}
            for row in rows:
                if not (word := self.word(row)):
                    break
                run[row] = word
            others = self.data.copy()
            others[list(run)] = False
            sure = any(word != "doubtful" for word in run.values())
            for row, word in run.items():
                name = self.names(row)[0]
                rare = not self.recurs(*name)
                if word == "limit":
                    self.take(row, _limit())
                elif word != "doubtful" or (rare and (sure or self.is_statistic(row, others))):
                    self.take(row, _summary())

    def years_above_regions(self) -> None:
        """Yearbooks give the whole country's figures for some years, then the last year's parts."""
        stub = self.texts[0] if self.texts else None
        if stub is None or stub.kind != Kind.TEXT:
            return
        years = itertools.takewhile(lambda row: _YEAR.fullmatch(stub.text(row)), range(self.count))
        count = sum(1 for _ in years)
        for row in range(count) if count > 1 else ():
            self.take(row, _summary())

    def is_statistic(self, row: int, others: np.ndarray) -> bool:
        if others.sum() < 3:
            return False
        block, values = self.block(others), self.row(row)
        spread = np.sqrt(np.nansum((block - _mean(block)) ** 2, 0) / (len(block) - 1))
        size = np.isfinite(block).sum(0)
        usual = (np.fmin.reduce(block), np.fmax.reduce(block), spread, size, np.nansum(block, 0))
        given = np.isfinite(values)
        return bool(given.any()) and any(
            (np.abs(values - statistic) <= _rounding(values) + 1e-9)[given].mean() > 0.7
            for statistic in (*usual, _mean(block))
        )

    def named_within(self) -> list[int]:
        named = sorted(
            {row for column in self.texts for row in self._named_rows(column) if self.data[row]}
        )
        words = {row: self.word(row) for row in named[:_MOST_SEARCHED]}
        edges = [-1, *(row for row, word in words.items() if word), self.count]
        suspects = []
        for before, row, after in zip(edges, edges[1:], edges[2:], strict=False):
            groups = (np.arange(before + 1, row), np.arange(row + 1, after))
            if words[row] == "limit" and len(self.names(row)[0][1]) > 3:
                self.take(row, _limit())
            elif words[row] == "subtotal" or any(
                self.adds_up(row, group[self.data[group]], 1e-2) for group in groups
            ):
                self.take(row, _summary())
            elif words[row] != "doubtful":
                suspects.append(row)
        return suspects

    def _named_rows(self, column: Column) -> list[int]:
        assert column.cells is not None
        if self.count > _MOST_SEARCHED:
            names = _SPELLINGS.intersection(column.cells)
        else:
            names = {cell for cell in set(column.cells) if isinstance(cell, str) and _word(cell)}
        return [row for row, cell in enumerate(column.cells) if cell in names] if names else []

    def unnamed_at_edges(self) -> None:
        """A sum and a mean may both be there, so the row next to a summary is tried without it."""
        for _ in range(2):
            rows = np.flatnonzero(self.data)
            if len(rows) < 4:
                return
            tries = [([rows[-1]], rows[:-1]), ([rows[0]], rows[1:])]
            tries += [(list(rows[-2:]), rows[:-2])] if len(rows) > 5 else []
            found = (c for c, others in tries if all(self.adds_up(r, others) for r in c))
            if not (candidates := next(found, [])):
                return
            for row in candidates:
                self.take(int(row), Text("The sum or mean of other rows"))

    def unnamed_subtotals(self) -> None:
        """Rows that are the sum of those just below them, as regions above their provinces."""
        rows = np.flatnonzero(self.data)
        block = np.nan_to_num(self.block(self.data))
        positive = np.flatnonzero((block >= 0).all(0) & (block > 0).any(0))
        if len(positive) < 2 or not self.texts:
            return
        lead = block[:, positive[np.argmax((block[:, positive] > 0).sum(0))]]
        sums = np.cumsum(lead)
        ends = np.minimum(np.searchsorted(sums, sums + lead * 0.999), len(rows) - 1)
        near = np.abs(sums[ends] - sums - lead) <= 0.001 * lead
        found = []
        for index in np.flatnonzero(near & (ends > np.arange(len(rows)) + 1))[:300]:
            group = rows[index + 1 : ends[index] + 1]
            if self.adds_up(rows[index], group, _BY_CHANCE / len(rows) / 100, mean=False):
                found.append(int(rows[index]))
        for row in found if len(found) > 1 else ():  # one alone may be chance
            self.take(row, Text("The sum or mean of other rows"))

    def adds_up(
        self, row: int, others: np.ndarray, chance: float = _BY_CHANCE, mean: bool = True
    ) -> bool:
        """Whether a row is the sum or mean of others, more closely than could be by chance."""
        if len(others) < 2:
            return False
        span = slice(others[0], others[-1] + 1)
        rows = span if others[-1] - others[0] == len(others) - 1 else others
        odds = {"sum": 1.0, "mean": 1.0}
        hits = {"sum": 0, "mean": 0}
        given = [v for v in self.numbers if np.isfinite(v[row]) and v[row] != 0]
        for done, values in enumerate(given):
            misses = done - sum(hits.values())
            if misses > len(given) / 2 or misses == done > 5:
                return False
            value, part = values[row], values[rows]
            total = part.sum()
            if np.isnan(total):
                part = part[~np.isnan(part)]
                total = part.sum()
            if len(part) < 2:
                continue
            rounding = _rounding(np.array([value]))[0]
            # With no names to go by, whole numbers must add up exactly.
            slack = _slack(value, rounding, part) if self.texts or value % 1 else 1e-9 * abs(value)
            if abs(value - total) <= slack and np.count_nonzero(part[:1000]) > 1:
                hits["sum"] += 1
                # A sum of many positive values lies far beyond any one of them.
                beyond = max(abs(value) / np.abs(part).max(), 1) ** 3
                common = (np.count_nonzero(values == value) - 1) / self.count
                odds["sum"] *= min(max(2 * max(slack, rounding) / abs(value) / beyond, common), 1)
            elif abs(value - total / len(part)) <= rounding + 1e-9 * abs(value):
                hits["mean"] += 1
                spread = part.std()
                odds["mean"] *= min(4 * rounding / spread, 1) if spread > 10 * rounding else 1
        named = chance > _BY_CHANCE
        sample = not named and self.is_sample(row)
        if sample or (len(others) < 8 and not self.texts):  # nothing but the numbers suggests it
            chance = chance**2
        if 2 * hits["sum"] >= len(given) > 0 and odds["sum"] < chance:
            return True
        averaged = hits["mean"] + hits["sum"] >= 0.8 * len(given) > 0 and mean
        if sample or (not named and hits["mean"] < 2):
            return False
        return averaged and odds["mean"] * odds["sum"] < chance

    def is_sample(self, row: int) -> bool:
        """Whether the row has a category, or a name such as W31, like the other rows."""
        other = self.count // 2
        return any(
            self.recurs(column, name) or ("0" in shape(name) == shape(column.text(other)))
            for column, name in self.names(row)
        )

    def row(self, row: int) -> Floats:
        return np.array([values[row] for values in self.numbers])

    def block(self, rows: np.ndarray) -> Floats:
        return np.column_stack([values[rows] for values in self.numbers])


def _limit() -> Text:
    return Text("A limit or standard, not a sample")


def _summary() -> Text:
    return Text("A total or other summary")


def _word(name: str) -> str:
    if len(name) > 50:
        return ""
    word = known.key(split_unit(name.strip())[0] or name)
    parts = known.tokens(name)
    if word in known.SUBTOTALS or word.endswith(("小计", "合计", "总计")):
        return "subtotal"
    if word in known.TOTALS or word.endswith(("平均值", "均值")):
        return "total"
    if known.LIMITS.fullmatch(word):
        return "limit" if len(word) > 2 else "doubtful"
    if parts and all(part in known.TOTALS | known.DOUBTFUL_TOTALS for part in parts):
        return "total" if set(parts) & known.TOTALS else "doubtful"
    ends = {*parts[:1], *parts[-1:]}
    return (
        "doubtful" if word in known.DOUBTFUL_TOTALS or ends & {"total", "mean", "average"} else ""
    )


def _slack(total: float, rounding: float, parts: Floats) -> float:
    """How far a sum may be off, because it and its parts were each rounded."""
    drift = _rounding(parts[:30]).min() * min(len(parts), 2 * math.sqrt(len(parts)))
    most = max(0.003 * abs(total), rounding if total % 1 else 0)  # small counts add up exactly
    return min(rounding + drift, most) + 1e-9 * abs(total)


def _mean(block: Floats) -> Floats:
    return np.nansum(block, 0) / np.maximum(np.isfinite(block).sum(0), 1)


def _rounding(values: Floats) -> Floats:
    """Half a unit of each value's last decimal."""
    scales = 10.0 ** np.arange(13)
    scaled = np.minimum(np.abs(np.nan_to_num(values)), 1e15)[:, None] * scales
    whole = np.abs(scaled - np.round(scaled)) <= 1e-13 * scaled
    return 0.5 / scales[np.where(whole.any(1), whole.argmax(1), -1)]
