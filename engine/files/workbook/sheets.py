"""What each sheet of the workbook says, in the current language."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from ...clustering.model import Prediction
from ...clustering.styles import Style
from ...core.messages import Notice, Text, prose, tr
from ...core.progress import Progress
from ...options import configure
from ...presentation.listing import Listing
from ...presentation.notices import merged_texts, printed_notices
from ...presentation.paragraph import methods_paragraph, sources
from ...presentation.registry import listings
from ...presentation.rows import ResultColumn, renaming_notices
from ...presentation.tables.clusters import with_sizes
from ...reading.read_options import READING
from ...result import NewRows, NewRowsAsResult, Result
from ...table.edits import COLUMNS
from .charts import chart_rows
from .drawing import ChartData
from .layout import BODY, HEADING, SMALL, TITLE, listing_sheet, page, paragraph
from .memberships import classifier_input, rows_sheet
from .parts import Band, Worksheet
from .writing import write_workbook

WARNING = replace(BODY, color="#9C3A00")
# What the key to the workbook says of sheets, and of result columns.
_SHEETS = {
    Text("Memberships"): Text("Every row of the table as it was, followed by its results."),
    Text("Quality"): Text("How good the clusters are, and how to read each measure."),
    Text("Settings"): Text("The source file and every setting, so that the work can be repeated."),
    Text("Prepared values"): Text(
        "The values as they were clustered, with the memberships: input for a classifier."
    ),
}
_COLUMNS = {
    "membership": Text("How much the row belongs to that cluster, from 0 to 1."),
    "second": Text("The cluster with the row's second-highest membership."),
    "confusion": Text("Near 0, the row is clearly in one cluster. Near 1, it lies between two."),
    "silhouette": Text(
        "Near 1, the row sits well inside its cluster. Below 0, it is closer to another."
    ),
    "typicality": Text(
        "How typical the row is of that cluster, from 0 to 1. An outlier is typical of none."
    ),
    "outlier_score": Text("The higher it is, the less the row fits any cluster."),
    "corrected": Text("Whether the row's neighbors changed its memberships."),
    "far": Text("If so, the row is unlike every cluster, and its memberships mean little."),
    "unusual": Text(
        "The cells that lie far from the rest of their column, or that the whole row is far from "
        "every cluster. Check them: they may be mistakes, or the rows that matter most."
    ),
    "filled": Text("The values that stood in for the row's gaps."),
    "source": Text("Where the row is in the source file. Notices cite this number."),
}


def write_results(
    placement: Result | Prediction,
    results: Sequence[ResultColumn],
    styles: Sequence[Style],
    prepared_values: bool,
    path: Path,
    progress: Progress,
) -> None:
    """Write the workbook: an overview, the rows with their `results`, and the listings."""
    result = placement if isinstance(placement, Result) else _as_result(placement, styles)
    new, quiet = result is not placement, progress.silent()
    main = rows_sheet(tr("Memberships"), placement.table.columns, results, styles, quiet)

    def other_sheets() -> list[Worksheet]:
        sheets, about = [], {str(name): str(text) for name, text in _SHEETS.items()}
        pages: dict[str, list[Listing]] = defaultdict(list)
        for spec, listing in listings(result, lambda spec: spec.for_new_rows or not new, quiet):
            if isinstance(spec.sheet, Text):
                sheets.append(listing_sheet(listing, styles))
                about[listing.title] = prose(filter(None, (spec.sheet, listing.note)))
            else:
                pages[spec.sheet].append(listing)
        names = {"quality": tr("Quality"), "settings": tr("Settings")}
        sheets += [page(name, pages[key], styles) for key, name in names.items() if pages[key]]
        if prepared_values:
            inputs = classifier_input(placement, results)
            sheets.append(rows_sheet(tr("Prepared values"), *inputs, styles, quiet))
        first, *others = [_sizes_listing(result)] if new else pages["overview"]
        body: list[Band | Listing] = [first, *chart_rows(result, data := ChartData()), *others]
        notices = [*printed_notices(placement), *renaming_notices(results)]
        parts = [*_overview(result, notices, body), _key([main, *sheets], results, about)]
        return [page(tr("Overview"), parts, styles), *sheets, data.sheet()]

    write_workbook(main, other_sheets, path, progress)


def _as_result(new: Prediction, styles: Sequence[Style]) -> Result:
    of_another_table = [*(option.name for option in (*READING, *COLUMNS)), "set_aside", "sample"]
    settings = configure(new.model.settings, **dict.fromkeys(of_another_table))
    model = replace(new.model, settings=settings)
    fitted = new.fitted if isinstance(new, NewRows) else None
    return NewRowsAsResult(new.prepared, model, new.assignment, (), tuple(styles), fitted=fitted)


def _overview(
    result: Result, notices: Sequence[Notice], body: Sequence[Band | Listing]
) -> Iterator[Band | Listing]:
    """The first sheet's text around its `body`."""
    if new := isinstance(result, NewRowsAsResult):
        explanation = tr(
            "The rows were prepared with the saved scaling and placed in the saved clusters. "
            "Nothing was fitted again."
        )
        yield paragraph(tr("New rows, assigned to saved clusters"), TITLE)
        yield from (_subtitle(result), paragraph(explanation))
    else:
        yield from (paragraph(tr("Clustering results"), TITLE), _subtitle(result))
        yield from (paragraph(tr("Verdict"), HEADING), paragraph(result.verdict.text))
    for warning in (notice for notice in notices if notice.level == "warning"):
        yield paragraph(tr("Warning: {text}", text=warning.message), WARNING)
    yield from body
    if texts := merged_texts(notice for notice in notices if notice.level != "warning"):
        yield paragraph(tr("Notices"), HEADING)
        yield from (paragraph("• " + text) for text in texts)
    if not new:
        yield paragraph(tr("What was done"), HEADING, starts_page=True)
        yield paragraph(methods_paragraph(result))
        yield from (paragraph(source, SMALL) for source in sources(result))


def _subtitle(result: Result) -> Band:
    counts = tr(
        "{rows:row|rows}, {features:feature|features}, {clusters:cluster|clusters}",
        rows=len(result.prepared.rows),
        features=len(result.model.pipeline.columns),
        clusters=result.clusters,
    )
    source = result.table.source
    with_sheet = tr("{file}, sheet “{sheet}”", file=source.name, sheet=source.sheet)
    parts = with_sheet if len(source.sheets) > 1 else source.name, counts, str(result.method.label)
    return paragraph("  ·  ".join(filter(None, parts)), replace(SMALL, size=BODY.size))


def _sizes_listing(result: Result) -> Listing:
    shares = result.sizes / len(result.prepared.rows)
    return with_sizes(result, tr("Clusters"), [(tr("Share"), "percent", shares)])


def _key(
    sheets: Sequence[Worksheet], results: Sequence[ResultColumn], about: Mapping[str, str]
) -> Listing:
    """A key to the workbook for a reader who has never seen the program. It has no headers."""
    rows = [(sheet.name, about[sheet.name]) for sheet in sheets]
    first = {column.key: column.title for column in reversed(results)}
    rows[1:1] = [("· " + first[key], str(text)) for key, text in _COLUMNS.items() if key in first]
    return Listing.of(tr("What is in this workbook"), [("", "text"), ("", "text")], rows)
