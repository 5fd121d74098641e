"""What each sheet of the workbook says, in the current language."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ...clustering.model import Placement, Prediction
from ...clustering.styles import Style
from ...core.formats import Format
from ...core.messages import Notice, Text, prose, tr
from ...core.progress import Progress
from ...options import configure
from ...presentation.listing import Listing
from ...presentation.notices import QUESTIONS, merged_texts, printed_notices, with_row_names
from ...presentation.paragraph import methods_paragraph, sources
from ...presentation.registry import listings
from ...presentation.rows import ResultColumn
from ...presentation.spec import Page
from ...reading.read_options import READING
from ...result import NewRows, NewRowsAsResult, Result
from ...table.edits import COLUMNS
from ...table.table import Source
from .charts import Drawing
from .guide import guide
from .layout import BODY, HEADING, SMALL, TITLE, ListingPart, Paragraph, Part, listing_sheet, page
from .memberships import classifier_input, rows_sheet
from .parts import Worksheet

WARNING = "#9C3A00"


def renamed(results: Sequence[ResultColumn]) -> tuple[Notice, ...]:
    """Or the clusters of an earlier export might be taken for these."""
    usual, title = tr("Cluster"), results[0].title
    message = Text(
        "The table has a column “{usual}” of its own, so these clusters are in “{title}”.",
        usual=usual,
        title=title,
    )
    return () if title == usual else (Notice("result_renamed", message),)


def describe_sheets(
    placement: Result | Prediction,
    results: Sequence[ResultColumn],
    styles: Sequence[Style],
    prepared_values: bool,
    progress: Progress,
) -> list[Worksheet]:
    view = _as_result(placement, styles)
    own = placement.table.columns
    rows = [rows_sheet(tr("Memberships"), own, results, styles, progress.part(0, 0.2))]
    if prepared_values:
        name, columns = tr("Prepared values"), classifier_input(placement, results)
        rows.append(rows_sheet(name, *columns, styles, progress.part(0.2, 0.3)))
    sheets, about = rows[:1], {}
    pages: dict[Page, list[Part]] = defaultdict(list)
    for spec, listing in listings(
        view, lambda one: view is placement or one.for_new_rows, progress.part(0.3, 0.9)
    ):
        if isinstance(spec.sheet, Text):
            sheets.append(listing_sheet(listing, styles))
            about[listing.title] = prose(filter(None, (spec.sheet, listing.note)))
        else:
            pages[spec.sheet].append(ListingPart(listing))
    progress.update(0.9)
    names: dict[Page, str] = {"quality": tr("Quality"), "settings": tr("Settings")}
    sheets += [page(name, pages[key], styles) for key, name in names.items() if pages[key]]
    sheets += rows[1:]
    drawing = Drawing(placement, styles)
    charts = drawing.parts()
    said = (
        printed_notices(placement)
        if isinstance(placement, Result)
        else [
            with_row_names(notice, placement.table)
            for notice in placement.notices
            if notice.code not in QUESTIONS
        ]
    )
    notices = (*said, *renamed(results))
    if isinstance(placement, Result):
        parts = list(
            _overview(placement, [*pages["overview"][:1], *charts, *pages["overview"][1:]], notices)
        )
    else:
        parts = list(_new_rows_overview(view, charts, notices))
    parts.append(ListingPart(guide(sheets, results, about), headed=False))
    overview = page(tr("Overview"), parts, styles)
    return [overview, *sheets, drawing.sheet()]


def _as_result(placement: Placement, styles: Sequence[Style]) -> Result:
    if isinstance(placement, Result):
        return placement
    of_another_table = [*(option.name for option in (*READING, *COLUMNS)), "set_aside", "sample"]
    settings = configure(placement.model.settings, **dict.fromkeys(of_another_table))
    model = replace(placement.model, settings=settings)
    fitted = placement.fitted if isinstance(placement, NewRows) else None
    return NewRowsAsResult(
        placement.prepared, model, placement.assignment, (), tuple(styles), fitted=fitted
    )


def _overview(result: Result, parts: Sequence[Part], notices: Sequence[Notice]) -> Iterator[Part]:
    yield Paragraph(tr("Clustering results"), TITLE)
    yield _subtitle(result)
    yield Paragraph(tr("Verdict"), HEADING)
    yield Paragraph(result.verdict.text)
    yield from _warnings(notices)
    yield from parts
    yield from _remarks(notices)
    yield Paragraph(tr("What was done"), HEADING, starts_page=True)
    yield Paragraph(methods_paragraph(result))
    yield from (Paragraph(source, SMALL) for source in sources(result))


def _new_rows_overview(
    view: Result, charts: Sequence[Part], notices: Sequence[Notice]
) -> Iterator[Part]:
    yield Paragraph(tr("New rows, assigned to saved clusters"), TITLE)
    yield _subtitle(view)
    yield Paragraph(
        tr(
            "The rows were prepared with the saved scaling and placed in the saved clusters. "
            "Nothing was fitted again."
        )
    )
    yield from _warnings(notices)
    columns: list[tuple[str, Format]] = [
        (tr("Cluster"), "text"),
        (tr("Rows"), "integer"),
        (tr("Share"), "percent"),
    ]
    rows = zip(view.names, view.sizes, view.sizes / len(view.prepared.rows), strict=True)
    yield ListingPart(Listing.of(tr("Clusters"), columns, rows, clusters=range(view.clusters)))
    yield from charts
    yield from _remarks(notices)


def _subtitle(result: Result) -> Paragraph:
    counts = tr(
        "{rows:row|rows}, {features:feature|features}, {clusters:cluster|clusters}",
        rows=len(result.prepared.rows),
        features=len(result.model.pipeline.columns),
        clusters=result.clusters,
    )
    parts = (_origin(result.table.source), counts, str(result.method.label))
    return Paragraph("  ·  ".join(filter(None, parts)), replace(SMALL, size=11))


def _origin(source: Source) -> str:
    if len(source.sheets) > 1:
        return tr("{file}, sheet “{sheet}”", file=source.name, sheet=source.sheet)
    return source.name


def _warnings(notices: Sequence[Notice]) -> Iterator[Paragraph]:
    look = replace(BODY, color=WARNING)
    for notice in notices:
        if notice.level == "warning":
            yield Paragraph(tr("Warning: {text}", text=notice.message), look)


def _remarks(notices: Sequence[Notice]) -> Iterator[Paragraph]:
    if texts := merged_texts(notice for notice in notices if notice.level != "warning"):
        yield Paragraph(tr("Notices"), HEADING)
        yield from (Paragraph("• " + text) for text in texts)
