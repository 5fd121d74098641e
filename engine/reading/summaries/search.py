"""Finding the rows that summarize others, from their names, their places and their numbers."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ...core.arrays import Ints
from ...core.messages import Fix, Notice, Text
from ...table.table import Column, Role
from ..evidence import weigh
from ..layout.block import TableBlock
from .arithmetic import Arithmetic
from .names import MOST_SEARCHED, Claim, RowNames

_ENOUGH = 4
_MOST_PARTS = 400
_MOST_TRIES = 100  # of more suspects than this, only the named are tried, as sums and means


def find_summaries(
    block: TableBlock, columns: Sequence[Column]
) -> tuple[dict[int, Text], list[Notice]]:
    """The summary rows, each with its reason."""
    search = _Search(block, columns)
    if not search.numbers.columns or len(block) < 2:
        return {}, []
    search.among_suspects()
    if len(block) <= MOST_SEARCHED and search.names.columns:
        search.above_or_below_their_parts()
    search.at_the_ends()
    search.below_greater_wholes()
    if not search.data.any():
        return {}, []
    notices = []
    if suspects := [row for row in search.suspects if search.data[row]]:
        message = Text(
            "These may be totals or limits, but were kept as data: {rows}.",
            rows=[block.label(row) for row in suspects[:1000]],
        )
        fix = Fix(
            Text("Leave them out"), {"leave_out": tuple(block.source_rows[suspects].tolist())}
        )
        notices.append(Notice("possible_totals", message, "warning", fix))
    if search.found:
        message = Text(
            "Left out as totals, means or limits, not samples: {rows}.",
            rows=[block.label(row) for row in sorted(search.found)[:1000]],
        )
        fix = Fix(Text("Keep as data"), {"keep_totals": True})
        notices.append(Notice("row_left_out", message, fix=fix))
    return search.found, notices


class _Search:
    def __init__(self, block: TableBlock, columns: Sequence[Column]) -> None:
        self.names, self.source_rows = RowNames(columns), block.source_rows
        features = [column.values for column in columns if column.role == Role.FEATURE][:100]
        self.numbers = Arithmetic(features, exact=not self.names.columns)
        self.data = np.ones(len(block), bool)
        self.claims: dict[int, Claim] = {}
        self.counts = Counter[Claim]()
        self.found: dict[int, Text] = {}
        self.suspects: list[int] = []  # named like summaries, but not borne out

    def take(self, row: int, reason: Text | None = None) -> None:
        self.found[row], self.data[row] = reason or Text("The sum or mean of other rows"), False

    def among_suspects(self) -> None:
        """Each run of suspect rows is weighed against the rows above it, below it, and all."""
        self.claims = dict.fromkeys(self._apart_at_the_end(), Claim.NONE) | self.names.claims()
        self.counts = Counter(self.claims.values())
        suspects = sorted(self.claims)
        if not suspects:
            return
        plain = np.delete(np.arange(len(self.data)), suspects)
        runs = defaultdict(list)  # by their place among the plain rows
        for place, row in zip(plain.searchsorted(suspects).tolist(), suspects, strict=True):
            runs[place].append(row)
        fences = sorted({0, *runs, len(plain)})
        for at, place in enumerate(fences):
            at_end = place in (0, len(plain))
            bounds = itertools.pairwise(fences[max(at - 1, 0) : at + 2])
            groups = [plain[start:stop] for start, stop in bounds]
            groups += [plain] * (at_end and len(fences) > 2)
            if place in runs:
                self._judge(runs[place], groups, at_end, only_ends=at_end and len(fences) == 2)

    def _judge(self, run: list[int], groups: Sequence[Ints], at_end: bool, only_ends: bool) -> None:
        """Summaries come stacked, so at an end one of them speaks for the others."""
        named = {row: self._by_name(row, groups, at_end, only_ends) for row in run}
        weights = {
            row: weight + (self._by_numbers(row, groups, at_end) if weight < _ENOUGH else 0)
            for row, weight in named.items()
        }
        stacked = at_end and sum(self.claims[row] != Claim.NONE for row in run) > 1
        company = stacked + 2 * (at_end and max(weights.values()) + stacked >= _ENOUGH)
        for row, weight in weights.items():
            if weight + company >= _ENOUGH and weight >= 2:
                limit = Text("A limit or standard, not a sample")
                is_limit = self.claims[row] == Claim.LIMIT
                self.take(row, limit if is_limit else Text("A total or other summary"))
            elif named[row] > 2:
                self.suspects.append(row)

    def _apart_at_the_end(self) -> range:
        """A few rows after the last blank one, in a table that has no other."""
        breaks = np.flatnonzero(np.diff(self.source_rows) > 1) + 1
        count = len(self.data)
        few = len(breaks) == 1 and count - breaks[0] <= min(8, count / 3)
        return range(breaks[0] if few else count, count)

    def _by_name(self, row: int, groups: Sequence[Ints], at_end: bool, only_ends: bool) -> float:
        claim, names = self.claims[row], self.names.of(row)
        stray = claim == Claim.NAMELESS and only_ends
        recurs = bool(names) and all(self.names.counts(c)[name] > 1 for c, name in names)
        return weigh(
            (_ENOUGH, claim == Claim.SUBTOTAL),
            (2.5, claim in (Claim.TOTAL, Claim.LIMIT)),
            (2, claim in (Claim.TOTAL, Claim.LIMIT) and at_end),
            (2, claim == Claim.LIMIT and len(names[0][1]) > 3),
            (2, claim in (Claim.DOUBTFUL, Claim.NAMELESS)),
            (-0.5, claim == Claim.DOUBTFUL and recurs),
            (0.5, stray),
            (1.5, stray and row in self._apart_at_the_end()),
            (1.5, stray and any(self.numbers.lies_outside(row, group) for group in groups)),
            (-4, claim == Claim.NONE and self.names.is_sample(row)),
        )

    def _by_numbers(self, row: int, groups: Sequence[Ints], at_end: bool) -> float:
        """The more rows are tried, the likelier it is that one of them matches by chance."""
        tries = 1 if at_end else self.counts[self.claims[row]]
        tests = [self.numbers.as_sum_or_mean, self.numbers.as_other_statistic]
        if tries > _MOST_TRIES:
            tests = tests[: self.claims[row] != Claim.NAMELESS]
        weights = (test(row, group) for test in tests for group in groups)
        return max(max(weights, default=0) - math.log10(tries), 0)

    def above_or_below_their_parts(self) -> None:
        """Regions above their provinces, at any depth. Once some add up, nearly is enough."""
        for direction in (1, -1):
            found = list(self._sums_of_neighbors(direction, nearly=False))
            if len(found) > 1:  # one alone may be chance
                for row in list(self._sums_of_neighbors(direction, nearly=True)):
                    self.take(row)

    def _sums_of_neighbors(self, direction: int, nearly: bool) -> Iterator[int]:
        """From the far end, so that inner totals are gone by the time an outer one is tried."""
        rows = np.flatnonzero(self.data)[::-direction]
        columns = [np.nan_to_num(values[rows]) for values in self.numbers.columns[:12]]
        columns = [values for values in columns if (values >= 0).all() and values.any()]
        if len(columns) < 2:
            return
        lines = np.column_stack(columns)
        if not nearly and not _may_hold_sums(lines):
            return
        sums, parts = np.zeros((len(rows) + 1, len(columns)), order="F"), list[int]()
        for row, line in zip(rows.tolist(), lines, strict=True):
            count = len(parts)
            misses = np.abs(sums[count] - sums[max(count - _MOST_PARTS, 0) : count] - line)[::-1]
            hits = np.count_nonzero(misses < 0.02 * line, axis=1) + (misses < 0.001 * line).mean(1)
            size = int(np.argmax(hits)) + 1 if count else 0
            if size and hits[size - 1] >= 2 and self._is_sum(row, np.sort(parts[-size:]), nearly):
                yield row
            else:
                sums[count + 1] = sums[count] + line
                parts.append(row)

    def _is_sum(self, row: int, group: Ints, nearly: bool) -> bool:
        if len(group) == 1:  # a district with one town
            return nearly and all(not abs(v[row] - v[group[0]]) > 0 for v in self.numbers.columns)
        needed = _ENOUGH + 2 + np.log10(len(self.data))
        if self.numbers.as_sum_or_mean(row, group, means=False) >= needed:
            return True
        return nearly and self.numbers.nearness_to_sum(row, group, 0.03) >= _ENOUGH + 1

    def at_the_ends(self) -> None:
        """A sum and a mean may both be there, so the row next to a summary is tried without it."""
        for _ in range(2):
            rows = np.flatnonzero(self.data)
            if len(rows) < 4:
                return
            tries = [([rows[-1]], rows[:-1]), ([rows[0]], rows[1:])]
            tries += [(list(rows[-2:]), rows[:-2])] if len(rows) > 5 else []
            found = (c for c, others in tries if all(self._adds_up(row, others) for row in c))
            if not (candidates := next(found, [])):
                return
            for row in candidates:
                self.take(int(row))

    def below_greater_wholes(self) -> None:
        """A province's total may follow the country's, which nothing in the table adds up to."""
        rows = np.flatnonzero(self.data)
        for place in (1, 2) if len(rows) > 7 and self.names.columns else ():
            total, parts = rows[place], rows[place + 1 :]
            if not self.names.is_sample(total) and self._adds_up(total, parts):
                wholes = (r for r in rows[:place] if self.numbers.lies_outside(r, rows[place:]))
                for row in (*wholes, total):
                    self.take(int(row))
                return

    def _adds_up(self, row: int, others: Ints) -> bool:
        """For a row whose name raises no suspicion."""
        sample, several = self.names.is_sample(row), len(self.numbers.columns) > 1
        weight = self.numbers.as_sum_or_mean(row, others, means=several and not sample)
        if self.names.columns and not sample:
            weight = max(weight, self.numbers.nearness_to_sum(row, others, 0.005) - 2)
        bare = len(others) < 8 and not self.names.columns  # nothing but a few numbers suggests it
        return weight >= _ENOUGH * (2 if sample or bare else 1)


def _may_hold_sums(lines: np.ndarray) -> bool:
    """A quick look: does some row equal the sum of those just before it, in two columns?"""
    sums = np.cumsum(lines, 0) - lines
    for lead in range(min(lines.shape[1], 3)):
        starts = sums[:-1, lead].searchsorted(sums[:, lead] - lines[:, lead] * 1.001)
        hits = np.abs(sums - sums[starts] - lines) < 0.001 * lines
        several = starts < np.arange(len(lines)) - 1
        if np.count_nonzero(several & (hits.sum(1) >= max(lines.shape[1] / 2, 2))) > 1:
            return True
    return False
