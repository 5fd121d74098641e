"""The results for each row, as columns to stand beside the table's own."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import numpy as np
from msgspec.structs import replace

from ..analysis.indices import top_two
from ..clustering.model import Placement, Prediction
from ..clustering.styles import Style, cluster_name, default_style
from ..core.arrays import Bools, Floats, Objects
from ..core.frozen import Frozen
from ..core.messages import Notice, Text, tr
from ..field import all_fields
from ..preparation.prepared import Prepared
from ..result import Result


class ResultColumn(Frozen, eq=False):
    """A column of results, with a value for each of the table's rows and NaN for a blank."""

    key: str  # the same in every language, such as "cluster", "membership" or "note"
    title: str
    values: Floats  # a number, or an index into `texts`; either way fit to sort by
    decimals: int = 3
    texts: tuple[str, ...] = ()
    cluster: int | None = None  # the one that the whole column is about, from 0

    def cell(self, row: int) -> str | float | None:
        value = float(self.values[row])
        if np.isnan(value):
            return None
        return self.texts[int(value)] if self.texts else value

    def text(self, row: int) -> str:
        cell = self.cell(row)
        return f"{cell:.{self.decimals}f}" if isinstance(cell, float) else cell or ""

    @property
    def cells(self) -> Floats | Objects:
        """The numbers, or the texts with None for a blank."""
        if not self.texts:
            return self.values
        return np.array([*self.texts, None], object)[np.nan_to_num(self.values, nan=-1).astype(int)]


def result_columns(
    placement: Placement, silhouettes: Floats | None = None, styles: Sequence[Style] = ()
) -> list[ResultColumn]:
    """Make `Cluster`, the memberships, and the further result columns, in the current language.

    `silhouettes` are slow to compute, so they are shown only if given. `styles` are for new rows,
    which have none of their own. No title repeats one of the table's.
    """
    styles = styles_of(placement, styles)
    numbers = _numbers(placement.labels)
    columns = [ResultColumn("cluster", tr("Cluster"), numbers, 0)]
    for cluster, values in enumerate(placement.memberships.T):
        title = tr("Membership {number}", number=cluster + 1)
        columns.append(ResultColumn("membership", title, values, cluster=cluster))
    if any(style.name for style in styles):
        names = tuple(map(cluster_name, count(), styles))
        columns.append(ResultColumn("name", tr("Cluster name"), numbers - 1, texts=names))
    columns += _certainty(placement, silhouettes)
    columns += _special_columns(placement)
    columns += filter(None, (_unusual(placement), _filled(placement.prepared), _notes(placement)))
    titles = distinct_titles((c.title for c in columns), (c.title for c in placement.table.columns))
    return [replace(column, title=title) for column, title in zip(columns, titles, strict=True)]


def renaming_notices(results: Sequence[ResultColumn]) -> tuple[Notice, ...]:
    """Say if `Cluster` got another title, lest an earlier export's clusters be taken for these."""
    usual, title = tr("Cluster"), results[0].title
    message = Text(
        "The table has a column “{usual}” of its own, so these clusters are in “{title}”.",
        usual=usual,
        title=title,
    )
    return () if title == usual else (Notice("result_renamed", message),)


def styles_of(placement: Placement, given: Sequence[Style] = ()) -> Sequence[Style]:
    if isinstance(placement, Result):
        return given or placement.styles
    return given or tuple(map(default_style, range(placement.clusters)))


def distinct_titles(titles: Iterable[str], taken: Iterable[str]) -> list[str]:
    """Add " (2)" or a later number where a title is taken. Like Excel, this ignores case."""
    used, distinct = {title.casefold() for title in taken}, []
    for title in titles:
        candidates = (f"{title} ({number})" if number > 1 else title for number in count(1))
        distinct.append(next(c for c in candidates if c.casefold() not in used))
        used.add(distinct[-1].casefold())
    return distinct


def _numbers(labels: np.ndarray) -> Floats:
    return np.where(labels < 0, np.nan, labels + 1.0)


def _certainty(placement: Placement, silhouettes: Floats | None) -> Iterator[ResultColumn]:
    spread_out = placement.prepared.spread_out
    if placement.model.fit.fuzzifier > 1 and placement.clusters > 1:
        top, second, runner_up = top_two(placement.assignment.memberships)
        yield ResultColumn("top", tr("Top membership"), spread_out(top))
        yield ResultColumn("second", tr("Second cluster"), spread_out(_numbers(runner_up)), 0)
        confusion = spread_out(1 - (top - second))  # Burrough's: 1 for a row shared equally by two
        yield ResultColumn("confusion", tr("Confusion index"), confusion)
    if silhouettes is not None:
        yield ResultColumn("silhouette", tr("Silhouette"), spread_out(silhouettes))


def _special_columns(placement: Placement) -> Iterator[ResultColumn]:
    for field in all_fields():
        yield from (ResultColumn(*column) for column in field.columns(placement))
    if (typicalities := placement.typicalities) is not None:
        for cluster, values in enumerate(typicalities.T):
            title = tr("Typicality {number}", number=cluster + 1)
            yield ResultColumn("typicality", title, values, cluster=cluster)
    if (scores := placement.outlier_scores) is not None:
        yield ResultColumn("outlier_score", tr("Outlier score"), scores)
    if (corrected := placement.assignment.corrected) is not None:
        yield _flags("corrected", tr("Corrected by neighbors"), corrected, placement.prepared)
    if isinstance(placement, Prediction):
        yield _flags("far", tr("Far from every cluster"), placement.far, placement.prepared)


def _flags(key: str, title: str, flags: Bools, prepared: Prepared) -> ResultColumn:
    values = prepared.spread_out(flags.astype(float))
    return ResultColumn(key, title, values, texts=(tr("No"), tr("Yes")))


def _unusual(placement: Placement) -> ResultColumn | None:
    """The column that says why a row is unusual. The most extreme row sorts first."""
    if not (unusual := placement.unusual_rows):
        return None
    codes = np.full(len(placement.table), np.nan)
    codes[[each.row for each in unusual]] = range(len(unusual))
    causes = tuple(str(each.cause) for each in unusual)
    return ResultColumn("unusual", tr("Unusual"), codes, texts=causes)


def _filled(prepared: Prepared) -> ResultColumn | None:
    """The column of filled values, such as "pH = 7.2; Na = 31". Rows filled alike share a text."""
    if not prepared.filled:
        return None
    codes, texts, separator = np.zeros(len(prepared.table), int), [""], tr("; ")
    for name, (rows, fills) in prepared.filled.items():  # each extends the texts of its rows
        values, which = np.unique(fills, return_inverse=True)
        pairs, new = np.unique(codes[rows] * len(values) + which, return_inverse=True)
        codes[rows] = len(texts) + new
        entries = [f"{name} = {value:.6g}" for value in values.tolist()]
        for pair in pairs.tolist():
            before, entry = divmod(pair, len(values))
            texts.append(texts[before] + separator + entries[entry] if before else entries[entry])
    used, codes = np.unique(np.append(codes, 0), return_inverse=True)
    kept = tuple(texts[code] for code in used[1:].tolist())
    return ResultColumn("filled", tr("Filled values"), _numbers(codes[:-1] - 1) - 1, texts=kept)


def _notes(placement: Placement) -> ResultColumn | None:
    prepared = placement.prepared
    notes = {
        tr("Not clustered: {reason}", reason=why.label): rows
        for why, rows in prepared.left_out.items()
    }
    if prepared.aside is not None:
        notes[tr("Set aside as an outlier")] = prepared.rows[prepared.aside]
    if len(noise := prepared.rows[placement.assignment.labels < 0]):
        notes[tr("Noise: in no cluster")] = noise
    if not notes:
        return None
    codes = np.full(len(prepared.table), np.nan)
    for code, rows in enumerate(notes.values()):
        codes[rows] = code
    return ResultColumn("note", tr("Remark"), codes, texts=tuple(notes))
