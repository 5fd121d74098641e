"""Finding the rows that summarize others. A row goes only if its numbers or its name prove it.

Evidence is −log10 of the probability of so close a match by chance: 4 for 1 in 10,000.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import dropwhile, pairwise

import numpy as np

from ...core.arrays import Ints
from ...core.messages import Fix, Notice, Text
from ...table.table import Column, Role
from ..layout.block import TableBlock
from .arithmetic import Arithmetic
from .names import MOST_SEARCHED, Claim, RowNames

_ENOUGH = 4  # evidence for a row with an ordinary name
_ENOUGH_BESIDE_SUMMARY = 1
# The more a name says, the less the numbers have to.
_NEEDED = {Claim.TOTAL: 1.5, Claim.LIMIT: 1.5, Claim.DOUBTFUL: 3, Claim.NAMELESS: 2}
_MOST_PARTS = 400  # of a total within the table
_MOST_TRIES = 1000  # beyond this, only named rows are tried, as sums and means


def find_summaries(
    block: TableBlock, columns: Sequence[Column], notices: list[Notice]
) -> dict[int, Text]:
    """The summary rows, each with its reason."""
    if len(block) < 2 or all(column.role != Role.FEATURE for column in columns):
        return {}
    search = _Search(block, columns)
    search.judge_claims()
    if len(block) <= MOST_SEARCHED and search.names.columns:
        search.find_nested_totals()
    search.find_at_ends()
    search.find_total_below_others()
    if not search.is_data.any():
        return {}
    if rows := [row for row in search.unproven if search.is_data[row]]:
        labels = block.labels(rows)
        message = Text("These may be totals or limits, but were kept as data: {rows}.", rows=labels)
        fix = Fix(Text("Leave them out"), {"leave_out": tuple(block.source_rows[rows].tolist())})
        notices.append(Notice("possible_totals", message, "warning", fix))
    if labels := block.labels(sorted(search.found)):
        message = Text("Left out as totals, means or limits, not samples: {rows}.", rows=labels)
        fix = Fix(Text("Keep as data"), {"keep_totals": True})
        notices.append(Notice("row_left_out", message, fix=fix))
    return search.found


class _Search:
    """The state of the search. Each public method is one pass, which may remove further rows."""

    def __init__(self, block: TableBlock, columns: Sequence[Column]) -> None:
        self.names = RowNames(columns)
        features = [column.values for column in columns if column.role == Role.FEATURE][:100]
        self.numbers = Arithmetic(features, exact=not self.names.columns)
        self.is_data = np.ones(len(block), bool)
        # The footer is the few rows below a blank one at the end, if no other row is blank.
        breaks, count = np.flatnonzero(np.diff(block.source_rows) > 1) + 1, len(block)
        few = len(breaks) == 1 and count - breaks[0] <= min(8, count / 3)
        self.footer = range(breaks[0] if few else count, count)
        self.claims = dict.fromkeys(self.footer, Claim.NONE) | self.names.claims()
        self.claim_counts = Counter(self.claims.values())
        self.found: dict[int, Text] = {}
        self.unproven: list[int] = []  # named like summaries, but not borne out

    def _remove(self, rows: Sequence[int], reason: Text | None = None) -> None:
        self.found |= dict.fromkeys(rows, reason or Text("The sum or mean of other rows"))
        self.is_data[rows] = False

    def judge_claims(self) -> None:
        """Compares each run of claiming rows with the ordinary rows above it, below it, and all."""
        claiming = sorted(self.claims)
        ordinary = np.delete(np.arange(len(self.is_data)), claiming)
        runs = defaultdict(list)  # by the number of ordinary rows above them
        for above, row in zip(ordinary.searchsorted(claiming).tolist(), claiming, strict=True):
            runs[above].append(row)
        borders = sorted({0, *runs, len(ordinary)})
        for above, run in runs.items():
            at_end, i = above in (0, len(ordinary)), bisect_left(borders, above)
            groups = [ordinary[a:b] for a, b in pairwise(borders[max(i - 1, 0) : i + 2])]
            groups += [ordinary] if at_end and len(borders) > 2 else []
            self._judge_run(run if above else run[::-1], groups, at_end)

    def _judge_run(self, run: list[int], groups: Sequence[Ints], at_end: bool) -> None:
        """Judges neighboring rows, given in the order that leads away from the data."""
        claims = self.claims
        proven = {row for row in run if self._is_plainly_no_sample(row, groups, at_end)}
        evidence = {row: self._evidence(row, groups, at_end) for row in run if row not in proven}
        proven |= {row for row in evidence if evidence[row] >= _NEEDED.get(claims[row], _ENOUGH)}
        claiming = {row for row in evidence if claims[row] != Claim.NONE}
        likely = {row for row in claiming if evidence[row] >= _ENOUGH_BESIDE_SUMMARY}
        doubtful = {row for row in claiming if claims[row] == Claim.DOUBTFUL}
        if len({self.names.of(row)[0][1] for row in doubtful}) > 1 and proven | likely:
            likely |= doubtful  # Min and Max, together
        if proven or (at_end and len(likely & doubtful) > 1):
            proven |= likely
        if at_end:  # no sample lies beyond a summary
            proven |= claiming.intersection(dropwhile(lambda row: row not in proven, run))
        limit, summary = Text("A limit or standard, not a sample"), Text("A total or other summary")
        for row, claim in ((row, claims[row]) for row in run):
            if row in proven:
                self._remove([row], limit if claim == Claim.LIMIT else summary)
            elif claim in (Claim.TOTAL, Claim.LIMIT) or (claim == Claim.NAMELESS and at_end):
                self.unproven.append(row)

    def _is_plainly_no_sample(self, row: int, groups: Sequence[Ints], at_end: bool) -> bool:
        """Whether the row's name and place are proof enough, though nothing adds up."""
        claim = self.claims[row]
        apart = row in self.footer and 2 * self.claim_counts[Claim.NONE] < len(self.footer)
        if claim == Claim.LIMIT:
            return at_end or len(self.names.of(row)[0][1]) > 3
        if claim == Claim.TOTAL and at_end:  # a weighted mean cannot be worked out again
            stands_out = apart or self.names.are_numbered
            return stands_out or any(self.numbers.may_summarize(row, group) for group in groups)
        if claim == Claim.NAMELESS and at_end and len(groups) == 1 and not self.names.of(row):
            return apart or self.numbers.lies_outside(row, groups[0])
        return claim == Claim.SUBTOTAL or (claim == Claim.DOUBTFUL and apart)

    def _evidence(self, row: int, groups: Sequence[Ints], at_end: bool) -> float:
        """The best evidence against any of the groups, corrected for the number of tries."""
        if self.claims[row] == Claim.NONE and self.names.is_sample(row):
            return 0
        tries = 1 if at_end else 10 * self.claim_counts[self.claims[row]]  # most are at an end
        tests = [self.numbers.sum_or_mean_evidence, self.numbers.other_statistic_evidence]
        if tries > _MOST_TRIES:
            tests = [] if self.claims[row] == Claim.NAMELESS else tests[:1]
        best = max((test(row, group) for test in tests for group in groups), default=0)
        return max(best - math.log10(tries * len(groups) or 1), 0)

    def find_nested_totals(self) -> None:
        """Finds regions above (or below) their parts. Once some add up, nearly is enough."""
        for direction in (1, -1):
            if len(self._sums_of_neighbors(direction, nearly=False)) > 1:  # one may be chance
                totals = self._sums_of_neighbors(direction, nearly=True)
                # Totals cover their table. Portions do not, though 10 pieces are 4 and 6.
                if sum(totals.values()) + len(totals) > self.is_data.sum() / 2:
                    self._remove([*totals])

    def _sums_of_neighbors(self, direction: int, nearly: bool) -> dict[int, int]:
        """The totals, each with its number of parts. Inner ones are gone before outer are tried."""
        rows, totals = np.flatnonzero(self.is_data)[::-direction], dict[int, int]()
        columns = [np.nan_to_num(values[rows]) for values in self.numbers.columns[:12]]
        columns = [values for values in columns if (values >= 0).all() and values.any()]
        if len(columns) < 2 or not (_may_hold_sums(x := np.column_stack(columns)) or nearly):
            return totals
        sums, parts = np.zeros((len(rows) + 1, len(columns)), order="F"), list[int]()  # cumulative
        for row, numbers in zip(rows.tolist(), x, strict=True):
            count = len(parts)
            # How far the row is from the sum of the last 1, 2, 3, … parts, in each column.
            off = np.abs(sums[count] - sums[max(count - _MOST_PARTS, 0) : count] - numbers)[::-1]
            hits = np.count_nonzero(off < 0.02 * numbers, axis=1) + (off < 0.001 * numbers).mean(1)
            size = int(np.argmax(hits)) + 1 if count else 0
            if size and hits[size - 1] >= 2 and self._is_sum(row, np.sort(parts[-size:]), nearly):
                totals[row] = size
            else:
                sums[count + 1] = sums[count] + numbers
                parts.append(row)
        return totals

    def _is_sum(self, row: int, parts: Ints, nearly: bool) -> bool:
        if len(parts) == 1:  # a district with one town
            return nearly and all(not abs(v[row] - v[parts[0]]) > 0 for v in self.numbers.columns)
        needed = _ENOUGH + 2 + np.log10(len(self.is_data))  # every row was tried, with many groups
        if self.numbers.sum_or_mean_evidence(row, parts, means=False) >= needed:
            return True
        return nearly and self.numbers.near_sum_evidence(row, parts, 0.03) >= _ENOUGH + 1

    def find_at_ends(self) -> None:
        """Tries the last row, the first, and the last two; twice, as a mean may follow a sum."""
        for _ in range(2):
            rows = np.flatnonzero(self.is_data)
            tries = [(rows[-1:], rows[:-1]), (rows[:1], rows[1:])] if len(rows) > 3 else []
            tries += [(rows[-2:], rows[:-2])] if len(rows) > 5 else []
            found = ([*end] for end, rest in tries if all(self._adds_up(int(r), rest) for r in end))
            if not (summaries := next(found, None)):
                return
            self._remove([*map(int, summaries)])

    def find_total_below_others(self) -> None:
        """Finds a province's total below the country's, which nothing in the table adds up to."""
        rows = np.flatnonzero(self.is_data)
        for i in (1, 2) if len(rows) > 7 and self.names.columns else ():
            *above, total = rows[: i + 1].tolist()
            if not self.names.is_sample(total) and self._adds_up(total, rows[i + 1 :]):
                greater = [row for row in above if self.numbers.may_summarize(row, rows[i:])]
                self._remove([*greater, total])
                return

    def _adds_up(self, row: int, others: Ints) -> bool:
        """Whether a row whose name claims nothing is the sum or the mean of the others."""
        sample, several = self.names.is_sample(row), len(self.numbers.columns) > 1
        evidence = self.numbers.sum_or_mean_evidence(row, others, means=several and not sample)
        if self.names.columns and not sample:
            evidence = max(evidence, self.numbers.near_sum_evidence(row, others, 0.005) - 2)
        little_to_go_by = len(others) < 8 and not self.names.columns
        return evidence >= _ENOUGH * (2 if sample or little_to_go_by else 1)


def _may_hold_sums(x: np.ndarray) -> bool:
    """A quick check for two rows that each equal the sum of those just before them."""
    sums = np.cumsum(x, 0) - x
    for lead in range(min(x.shape[1], 3)):
        starts = sums[:-1, lead].searchsorted(sums[:, lead] - x[:, lead] * 1.001)
        hits = np.abs(sums - sums[starts] - x) < 0.001 * x
        several = starts < np.arange(len(x)) - 1
        if np.count_nonzero(several & (hits.sum(1) >= max(x.shape[1] / 2, 2))) > 1:
            return True
    return False
