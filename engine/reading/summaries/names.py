"""What a row's name says of it: whether it calls itself a total, a limit or a group of places."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum

from ...table.table import Column, Kind, Role
from ...table.vocabulary import key, known, tokens
from ..layout.row_facts import name_pattern
from ..units import name_key

MOST_SEARCHED = 5000  # in longer tables, rows in the middle must be named in the usual spelling
_END_ROWS = 20  # at either end, these may all be summaries
_NUMBERED = re.compile(r"(?![qQ][13]$)[A-Za-z]{0,2}[-_]?\d+")  # such as W31, but not a quartile
_YEAR = re.compile(r"\s*(19|20)\d\d\s*年?\s*")


class Claim(Enum):
    """What a row's name says that the row is."""

    SUBTOTAL = "a summary, wherever it stands"
    TOTAL = "a summary, if it stands at an end"
    DOUBTFUL = "a summary, or a name such as Max"
    LIMIT = "a limit or a standard"
    NONE = "an ordinary name"
    NAMELESS = "no name, where the other rows have one"


class RowNames:
    """The names of a table's rows, which are the cells of its first few columns of text."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.count = len(columns[0].values)
        texts = [c for c in columns if c.cells is not None and c.role != Role.FEATURE][:6]
        texts += [c for c in columns[:1] if c.cells is not None and c.role == Role.FEATURE]
        self.columns = sorted(texts, key=lambda column: column.position)
        self.counts = {c: Counter(c.typed_cells()[:MOST_SEARCHED].tolist()) for c in self.columns}
        self._ids = [c for c in columns if c.role in (Role.ID, Role.LABEL) or c.kind == Kind.TEXT]
        self._patterns = {c: name_pattern(c.text(self.count // 2)) for c in self.columns}
        # Among names such as W31 or 7, a word stands out.
        self.are_numbered = bool(self.columns) and "0" in self._patterns[self.columns[0]]

    def of(self, row: int) -> list[tuple[Column, str]]:
        cells = ((column, column.cell(row)) for column in self.columns)
        return [(column, cell) for column, cell in cells if isinstance(cell, str) and cell.strip()]

    def is_sample(self, row: int) -> bool:
        """Whether the row has a category, or a name such as W31, like the other rows."""
        return any(
            self.counts[column][name] > 1 or "0" in name_pattern(name) == self._patterns[column]
            for column, name in self.of(row)
        )

    def claims(self) -> dict[int, Claim]:
        """The rows whose names say that they may be no samples."""
        ends = {*range(self.count)[:_END_ROWS], *range(self.count)[-_END_ROWS:]}
        claims = dict.fromkeys(self._nameless(ends), Claim.NAMELESS)
        rows = sorted(ends.union(*map(self._claiming_rows, self.columns)))[:MOST_SEARCHED]
        claims |= {row: claim for row in rows if (claim := self._claim(row))}
        aggregates = *self._years_above_regions(), *self._groups_of_places()
        return claims | dict.fromkeys(aggregates, Claim.SUBTOTAL)

    def _claim(self, row: int) -> Claim | None:
        """What the first of the row's names claims. A name that recurs claims less."""
        names = self.of(row)
        for column, name in names[:2]:
            if not (claim := _claim_of(name)):
                continue
            # A category, such as Total beside Dissolved, recurs in rows that are otherwise named.
            recurs = self.counts[column][name] > 1
            category = len(names) > 1 and column.role != Role.ID and column.kind == Kind.TEXT
            common = self.counts[column][name] > max(self.count / 4, 2)  # such as N for north
            if claim == Claim.SUBTOTAL:
                return claim
            if not ((category and recurs) or (common and claim == Claim.DOUBTFUL)):
                later = category and column is not names[0][0]
                return Claim.DOUBTFUL if recurs or later else claim
        return None

    def _claiming_rows(self, column: Column) -> list[int]:
        cells = column.typed_cells().tolist()
        if self.count > MOST_SEARCHED:
            words = (*known.subtotals.exact, "total")
            names = {form for w in words for form in (w, w.title(), w.upper())}.intersection(cells)
        else:
            names = {n for n in self.counts[column] if isinstance(n, str) and _claim_of(n)}
        return [row for row, cell in enumerate(cells) if cell in names] if names else []

    def _nameless(self, ends: set[int]) -> list[int]:
        """The rows without a name, unless that is true of nearly half of them."""
        rows = blank = sorted(ends) if self.count > MOST_SEARCHED else [*range(self.count)]
        numbered = [c for c in self._ids[:1] if c.role == Role.ID and c.kind == Kind.NUMBER]
        for column in numbered or self._ids[:6]:
            blank = [row for row in blank if column.cell(row) is None]
        return blank if len(blank) < 0.45 * len(rows) else []

    def _years_above_regions(self) -> range:
        """The first rows, if years name them: yearbooks put the whole country's figures there."""
        if not self.columns or self.columns[0].kind != Kind.TEXT:
            return range(0)
        others = (r for r in range(self.count) if not _YEAR.fullmatch(self.columns[0].text(r)))
        count = next(others, 0)
        return range(count if count > 1 else 0)

    def _groups_of_places(self) -> list[int]:
        """The rows such as EU-27, where countries name the rows. Continents count only then."""
        most = max(map(len, [*self.counts.values()][:3]), default=0)
        for column in self.columns[:3] if most <= 1000 else ():
            names = {n: key(re.sub(r"\(.*", "", str(n))) for n in self.counts[column]}
            if len(names) < 0.9 * most or sum(word in known.places for word in names.values()) < 3:
                continue
            groups = {name for name, word in names.items() if word in known.aggregates}
            groups |= {name for name, word in names.items() if groups and word in known.continents}
            if 0 < len(groups) < 0.4 * len(names):
                return [row for row in range(self.count) if column.cell(row) in groups]
        return []


def _claim_of(name: str) -> Claim | None:
    if len(name) > 50 or _NUMBERED.fullmatch(name):
        return None
    word = name_key(name.strip())
    if word in known.subtotals:
        return Claim.SUBTOTAL
    if word in known.totals:
        return Claim.TOTAL
    if word in known.limits:
        return Claim.LIMIT if len(word) > 2 else Claim.DOUBTFUL
    parts = tokens(name)
    if parts and all(part in known.totals or part in known.doubtful_totals for part in parts):
        return Claim.TOTAL if known.totals.among(parts) else Claim.DOUBTFUL
    hinted = word in known.doubtful_totals or known.total_words.among((*parts[:1], *parts[-1:]))
    return Claim.DOUBTFUL if hinted else None
