"""Writing a result, or newly assigned rows, as a workbook or CSV. See docs/workbook.md."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ..analysis.indices import row_silhouettes
from ..clustering.model import Placement, Prediction
from ..clustering.styles import Style
from ..core.messages import Notice, Text, tr
from ..core.progress import UNWATCHED, Progress
from ..presentation.rows import (
    ResultColumn,
    distinct_titles,
    renaming_notices,
    result_columns,
    styles_of,
)
from ..result import Result
from .atomic import replacing
from .delimited import write_csv
from .geojson import GEOJSON, write_geojson
from .workbook.memberships import original_cells, prepared_columns
from .workbook.parts import require_sheet_size

SUFFIXES = (".xlsx", ".csv", GEOJSON)


def export(
    placement: Result | Prediction,
    path: str | Path,
    prepared_values: bool = False,
    progress: Progress = UNWATCHED,
    *,
    styles: Sequence[Style] = (),
) -> tuple[Notice, ...]:
    """Write rows with their clusters to a file, and return notices about it.

    New rows take the clusters' names and colors from `styles`. A result has its own.
    """
    path, styles = Path(path), styles_of(placement, styles)
    suffix, results = path.suffix.lower(), _results(placement, styles)
    if suffix == ".xlsx":  # before any slow work; `Summary` has a row for each value of a center
        rows = max(len(placement.table), placement.model.centers.size) + 1
        require_sheet_size(rows, len(_titles(placement, results)))
    with replacing(path, SUFFIXES, placement.inputs) as temporary:
        if isinstance(placement, Result):
            widths = row_silhouettes(placement, progress.part(0, 0.15, Text("Measuring the rows")))
            widths = placement.prepared.spread_out(widths)
            results = [replace(c, values=widths) if c.key == "silhouette" else c for c in results]
        notices: tuple[Notice, ...] = ()
        writing = progress.part(0.15, 1, Text("Writing the file"))
        if suffix == GEOJSON:
            notices = write_geojson(placement, results, styles, temporary, writing)
        elif suffix == ".csv":
            if prepared_values:
                titles = (tr("Prepared {name}", name=a) for a in placement.prepared.pipeline.axes)
                results += prepared_columns(placement, titles, _titles(placement, results))
            columns = [*map(original_cells, placement.table.columns), *(r.cells for r in results)]
            notices = write_csv(_titles(placement, results), columns, temporary, writing)
        else:
            from .workbook.sheets import write_results

            write_results(placement, results, styles, prepared_values, temporary, writing)
        progress.update(1)
        progress.check()  # the last chance to cancel
    return (*renaming_notices(results), *notices)


def _results(placement: Placement, styles: Sequence[Style]) -> list[ResultColumn]:
    """The result columns, with the silhouettes still blank, since they take time."""
    blank = np.full(len(placement.prepared.rows), np.nan) if isinstance(placement, Result) else None
    results, numbers = result_columns(placement, blank, styles), placement.table.source_rows
    if numbers[0] != 2 or numbers[-1] != len(numbers) + 1:  # not the sheet's own numbers
        title = tr("Source column") if placement.table.source.transposed else tr("Source row")
        (title,) = distinct_titles([title], _titles(placement, results))
        results.append(ResultColumn("source", title, numbers.astype(float), decimals=0))
    return results


def _titles(placement: Placement, results: Sequence[ResultColumn]) -> list[str]:
    return [column.title for column in placement.table.columns] + [r.title for r in results]
