"""What the short report and the full report say, as a list of blocks."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date

from msgspec.structs import replace

from engine.analysis.description import joined_with_and
from engine.core.messages import LONGEST_LIST, Text, prose, tr
from engine.core.progress import UNWATCHED, Progress
from engine.presentation import notices
from engine.presentation.listing import Listing
from engine.presentation.outline import CHAPTERS, SHORT_REPORT, Outline
from engine.presentation.paragraph import methods_paragraph, sources
from engine.presentation.registry import LISTINGS, is_in_short_report
from engine.presentation.spec import PAGE_COLUMNS, ListingSpec
from engine.presentation.tables.members import between_listing
from engine.result import Result
from gui.plots.catalog import best_plot
from gui.plots.figure import PlotData
from gui.report.blocks import MOST_ROWS, Block, Heading, Paragraph, TableBlock, Title, numbered
from gui.report.figures import figure_blocks

SHORT_ROWS = 35  # of a table in the short report


def compose(
    result: Result,
    outline: Outline = SHORT_REPORT,
    progress: Progress = UNWATCHED,
    in_full: bool = False,  # keeps all the rows of the short report's tables
    monochrome: bool = False,
) -> list[Block]:
    blocks: list[Block] = [_title(result, outline)]
    if not outline.sections:
        blocks = [replace(block, on_first_page=True) for block in (*blocks, *_first_page(result))]
        blocks += _short_body(PlotData.of(result, progress), MOST_ROWS if in_full else SHORT_ROWS)
    drawn: set[str] = set()
    for name, part in progress.each(outline.chapters):
        blocks += _section(CHAPTERS[name], _chapter(name, PlotData.of(result, part), drawn))
    for k, block in enumerate(blocks):
        if monochrome and isinstance(block, TableBlock):
            blocks[k] = replace(block, listing=block.listing.unshaded())
    return numbered(blocks)


def _section(heading: str | Text, blocks: Iterable[Block]) -> list[Block]:
    """The blocks under a heading, which is left out if there are none."""
    content = list(blocks)
    return content and [Heading(str(heading)), *content]


def _listings(
    result: Result, wanted: Callable[[ListingSpec], object]
) -> Iterator[tuple[ListingSpec, Listing]]:
    for spec in filter(wanted, LISTINGS):
        if listing := spec.listing(result, PAGE_COLUMNS):
            yield spec, listing


def _title(result: Result, outline: Outline) -> Title:
    source = result.table.source
    sheet = tr("{file}, sheet “{sheet}”", file=source.name, sheet=source.sheet)
    details = sheet if len(source.sheets) > 1 else source.name, date.today().isoformat()
    title = outline.title.strip() or tr("Clustering report")
    return Title(title, outline.author.strip(), "  ·  ".join(filter(None, details)))


def _first_page(result: Result) -> Iterator[Block]:
    """A page that stands alone: what was found, how far to trust it, and which rows need a look."""
    yield Heading(tr("What was found"))
    left_out = (notice.text for notice in notices.left_out_notices(result))
    yield Paragraph(prose([_features_sentence(result), *left_out]))
    wanted = _listings(result, lambda spec: spec.on_first_page and is_in_short_report(spec, result))
    for k, (_, listing) in enumerate(wanted):
        yield TableBlock(listing, result.styles, captioned=k > 0)
    yield Heading(tr("How far it can be trusted, and which rows need a look"))
    yield from _verdict(result, short=True)
    if not result.field_fit and (listing := between_listing(result)).rows:  # a map needs the room
        yield TableBlock(listing, result.styles, captioned=False)


def _features_sentence(result: Result) -> str:
    names = result.model.pipeline.columns
    if len(names) <= LONGEST_LIST:
        return tr("The rows were grouped by {names}.", names=joined_with_and([*names]))
    if result.settings.scale == "row":
        ends = {"first": names[0], "last": names[-1]}
        return tr("The rows were grouped by their shape, from {first} to {last}.", **ends)
    ranked = (line.column.name for line in result.description.profile if line.clustered)
    values = {"count": len(names), "best": joined_with_and([*dict.fromkeys(ranked)][:3])}
    return tr("The rows were grouped by {count} features, and differ most in {best}.", **values)


def _short_body(data: PlotData, most_rows: int) -> Iterator[Block]:
    """The plot that shows the result best, the main tables, and what was done."""
    result, best, notes = data.result, best_plot(data).key, []
    if best == "scatter":
        best = next(filter(None, (field.figure(result) for field in result.fields)), best)
    yield from figure_blocks(best, data)
    for spec, listing in _listings(result, lambda spec: is_in_short_report(spec, result)):
        if spec.note_only:
            notes.append(Paragraph(listing.note, "•"))
        elif not spec.on_first_page:
            order = 2 if best in spec.figures else 0  # a table that the main figure shows can go
            yield TableBlock(listing, result.styles, most_rows=most_rows, drop_order=order)
        for k, key in enumerate(spec.figures):
            if key != best:
                yield from (replace(one, drop_order=max(k, 1)) for one in figure_blocks(key, data))
    yield from _section(tr("Notes"), [*notes, *_minor_notices(result, short=True)])
    yield from _section(CHAPTERS["methods"], _methods(result, short=True))


def _chapter(name: str, data: PlotData, drawn: set[str]) -> Iterator[Block]:
    """A chapter of the full report. It adds the keys of its figures to `drawn`, and skips those."""
    result = data.result
    if write := {"verdict": _verdict, "notices": _minor_notices, "methods": _methods}.get(name):
        yield from write(result)
    for spec, listing in _listings(result, lambda spec: spec.chapter == name):
        for key in (key for key in spec.figures if key not in drawn):
            drawn.add(key)
            yield from figure_blocks(key, data)
        yield Paragraph(listing.note) if spec.note_only else TableBlock(listing, result.styles)


def _verdict(result: Result, short: bool = False) -> Iterator[Block]:
    yield Paragraph(result.verdict.text)
    for notice in notices.printed_notices(result, short):
        if notice.level == "warning":
            yield Paragraph(tr("Warning: {text}", text=notice.message))
        elif notice.code in notices.SHOWN_WITH_VERDICT:
            yield Paragraph(notice.text)


def _minor_notices(result: Result, short: bool = False) -> Iterator[Block]:
    """The notices that neither the verdict nor the first page has."""
    said = notices.left_out_notices(result) if short else []
    minor = (n for n in notices.printed_notices(result, short) if n.level != "warning")
    unsaid = (n for n in minor if n.code not in notices.SHOWN_WITH_VERDICT and n not in said)
    return (Paragraph(text, "•") for text in notices.merged_texts(unsaid))


def _methods(result: Result, short: bool = False) -> Iterator[Block]:
    yield Paragraph(methods_paragraph(result, short))
    for field in result.fields:
        yield from (Paragraph(str(text), formula=math) for text, math in field.formulas(result))
    cited = (Paragraph(source, f"[{k}]") for k, source in enumerate(sources(result), 1))
    yield from _section(tr("Sources"), cited)
