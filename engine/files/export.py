"""Writing a result, or newly assigned rows, as a workbook or CSV. See docs/workbook.md."""

from collections.abc import Sequence
from pathlib import Path

from ..analysis.indices import row_silhouettes
from ..clustering.model import Placement, Prediction
from ..clustering.styles import Style
from ..core.messages import InputError, Notice, Text, tr
from ..core.progress import UNWATCHED, Progress
from ..presentation.rows import (
    ResultColumn,
    distinct_titles,
    result_columns,
    styles_of,
    table_titles,
)
from ..result import Result
from .atomic import replacing
from .delimited import write_csv
from .workbook.memberships import own_cells, prepared_columns, source_rows
from .workbook.parts import MOST_COLUMNS, MOST_ROWS, Worksheet
from .workbook.sheets import CHARTS_LEFT_OUT, describe_sheets, renamed

SUFFIXES = (".xlsx", ".csv")
MOST_FORMATTED_CELLS = 300_000


def export(
    placement: Result | Prediction,
    path: str | Path,
    prepared_values: bool = False,
    progress: Progress = UNWATCHED,
    *,
    isolate: bool = False,
    styles: Sequence[Style] = (),
) -> tuple[Notice, ...]:
    """Returns what the user should know.

    `isolate` writes a large workbook in a child process, so that other threads keep running.
    `styles` give new rows the names and colors of their clusters.
    """
    path = Path(path)
    is_csv, styles = path.suffix.lower() == ".csv", styles_of(placement, styles)
    if not is_csv:
        _require_room(len(placement.table) + 1, len(placement.table.columns) + placement.clusters)
    with replacing(path, SUFFIXES, placement.inputs) as temporary:
        results = _results(placement, styles, progress.part(0, 0.15, Text("Measuring the rows")))
        if is_csv:
            writing = progress.part(0.15, 1, Text("Writing the file"))
            notices = _export_csv(placement, results, prepared_values, temporary, writing)
        else:
            large = _cells(placement, results, prepared_values) > MOST_FORMATTED_CELLS
            describing = progress.part(0.15, 0.25, Text("Summarizing the clusters"))
            sheets = describe_sheets(placement, results, styles, prepared_values, large, describing)
            writing = progress.part(0.25, 1, Text("Writing the file"))
            _write_workbook(sheets, large, isolate, temporary, writing)
            notices = (CHARTS_LEFT_OUT,) if large else ()
        progress.update(1)
        progress.check()  # the last chance to cancel
    return (*renamed(results), *notices)


def _results(
    placement: Placement, styles: Sequence[Style], progress: Progress
) -> list[ResultColumn]:
    silhouettes = row_silhouettes(placement, progress) if isinstance(placement, Result) else None
    results = result_columns(placement, silhouettes, styles)
    return results + source_rows(placement, _titles(placement, results))


def _titles(placement: Placement, results: Sequence[ResultColumn]) -> list[str]:
    return table_titles(placement) + [column.title for column in results]


def _cells(placement: Placement, results: Sequence[ResultColumn], prepared_values: bool) -> int:
    prepared = prepared_values * (placement.prepared.x.shape[1] + placement.clusters)
    summary = 12 * placement.model.centers.size
    return len(placement.table) * (len(_titles(placement, results)) + prepared) + summary


def _export_csv(
    placement: Placement,
    results: list[ResultColumn],
    prepared_values: bool,
    path: Path,
    progress: Progress,
) -> tuple[Notice, ...]:
    if prepared_values:
        titles = (tr("Prepared {name}", name=axis) for axis in placement.prepared.pipeline.axes)
        taken = _titles(placement, results)
        results = results + prepared_columns(placement, distinct_titles(titles, taken))
    columns = [*map(own_cells, placement.table.columns), *(result.cells for result in results)]
    return write_csv(_titles(placement, results), columns, path, progress)


def _require_room(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        message = Text(
            "The result is too large for an Excel sheet, which holds {rows:,} rows and "
            "{columns:,} columns. Export it as CSV, with a name that ends in .csv.",
            rows=MOST_ROWS,
            columns=MOST_COLUMNS,
        )
        raise InputError(message, "output")


def _write_workbook(
    sheets: Sequence[Worksheet], large: bool, isolate: bool, path: Path, progress: Progress
) -> None:
    for sheet in sheets:
        _require_room(sheet.rows, len(sheet.widths))
    if not large:
        from .workbook.formatted import write_formatted

        write_formatted(sheets, path, progress)
    elif isolate:
        from ..core.child_process import run_isolated

        run_isolated(_write_streamed, sheets, path, progress=progress)
    else:
        _write_streamed(sheets, path, progress)


def _write_streamed(sheets: Sequence[Worksheet], path: Path, progress: Progress) -> None:
    """Only the process that writes has to import pandas."""
    from .workbook.streamed import write_streamed

    write_streamed(sheets, path, progress)
