"""What the short report and the whole one say."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date

from msgspec.structs import replace

from engine.analysis.description import joined_with_and
from engine.core.messages import LONGEST_LIST, Text, prose, tr
from engine.core.progress import UNWATCHED, Progress
from engine.presentation.listing import Listing
from engine.presentation.notices import (
    SHOWN_WITH_VERDICT,
    left_out_notices,
    merged_texts,
    printed_notices,
)
from engine.presentation.outline import CHAPTERS, SHORT_REPORT, Outline
from engine.presentation.paragraph import methods_paragraph, sources
from engine.presentation.registry import LISTINGS, is_in_short_report
from engine.presentation.spec import PAGE_COLUMNS, ListingSpec
from engine.presentation.tables.members import between_listing
from engine.result import Result
from gui.plots.catalog import best_plot
from gui.plots.figure import Subject
from gui.report.figures import illustrations
from gui.report.passages import (
    FORMULAS,
    MOST_ROWS,
    Equation,
    Passage,
    Prose,
    SectionTitle,
    Tabulation,
    Title,
    numbered,
)

SHORT_ROWS = 35  # of a table in the short report


def compose(
    result: Result,
    outline: Outline = SHORT_REPORT,
    progress: Progress = UNWATCHED,
    in_full: bool = False,
) -> list[Passage]:
    """`in_full` keeps all the rows of the short report's tables."""
    passages: list[Passage] = [_title(result, outline)]
    if not outline.sections:
        passages += (replace(passage, front=True) for passage in _first_page(result))
        passages += _short(Subject.of(result, progress), MOST_ROWS if in_full else SHORT_ROWS)
    shown: set[str] = set()
    for name, part in progress.each(outline.chapters):
        passages += _section(CHAPTERS[name], _chapter(name, Subject.of(result, part), shown))
    return numbered(passages)


def _section(title: str | Text, passages: Iterable[Passage]) -> list[Passage]:
    """Nothing, if it would be empty."""
    content = list(passages)
    return content and [SectionTitle(str(title)), *content]


def _listings(
    result: Result, wanted: Callable[[ListingSpec], object]
) -> Iterator[tuple[ListingSpec, Listing]]:
    for spec in filter(wanted, LISTINGS):
        if listing := spec.listing(result, PAGE_COLUMNS):
            yield spec, listing


def _title(result: Result, outline: Outline) -> Title:
    source = result.table.source
    data = Text("{file}, sheet “{sheet}”", file=source.name, sheet=source.sheet)
    origin = str(data) if len(source.sheets) > 1 else source.name, date.today().isoformat()
    details = "  ·  ".join(filter(None, origin))
    title = outline.title.strip() or tr("Clustering report")
    return Title(title, outline.author.strip(), details, front=not outline.sections)


def _first_page(result: Result) -> Iterator[Passage]:
    """It stands alone: what was found, how far to trust it, and which rows need a look."""
    yield SectionTitle(tr("What was found"))
    yield Prose(prose([_grouped_by(result), *(notice.text for notice in left_out_notices(result))]))
    wanted = _listings(result, lambda one: one.on_first_page and is_in_short_report(one, result))
    for place, (_, listing) in enumerate(wanted):
        yield Tabulation(listing, result.styles, captioned=place > 0)
    yield SectionTitle(tr("How far it can be trusted, and which rows need a look"))
    yield from _verdict(result, short=True)
    if not result.field_fit and (listing := between_listing(result)).rows:  # a map needs the room
        yield Tabulation(listing, result.styles, captioned=False)


def _grouped_by(result: Result) -> str:
    names = result.model.pipeline.columns
    if len(names) <= LONGEST_LIST:
        return tr("The rows were grouped by {names}.", names=joined_with_and([*names]))
    if result.settings.scale == "row":
        ends = {"first": names[0], "last": names[-1]}
        return tr("The rows were grouped by their shape, from {first} to {last}.", **ends)
    telling = (line.column.name for line in result.description.profile if line.clustered)
    return tr(
        "The rows were grouped by {count} features, and differ most in {best}.",
        count=len(names),
        best=joined_with_and([*dict.fromkeys(telling)][:3]),
    )


def _short(subject: Subject, most_rows: int) -> Iterator[Passage]:
    """The plot that shows the result best, the main tables, and what was done."""
    result, best = subject.result, best_plot(subject).key
    if best == "scatter":
        best = next(filter(None, (field.figure(result) for field in result.fields)), best)
    yield from illustrations(best, subject)
    notes = []
    for spec, listing in _listings(result, lambda one: is_in_short_report(one, result)):
        if spec.note_only:
            notes.append(Prose(listing.note, "•"))
        elif not spec.on_first_page:
            pictured = 2 * (best in spec.figures)
            yield Tabulation(listing, result.styles, most_rows=most_rows, spare=pictured)
        for place, key in enumerate(spec.figures):
            further = illustrations(key, subject) if key != best else ()
            yield from (replace(figure, spare=max(place, 1)) for figure in further)
    yield from _section(tr("Notes"), [*notes, *_remarks(result, short=True)])
    yield from _section(CHAPTERS["methods"], _methods(result, short=True))


def _chapter(name: str, subject: Subject, shown: set[str]) -> Iterator[Passage]:
    """`shown` are the keys of the figures so far, and grows."""
    result = subject.result
    if write := {"verdict": _verdict, "notices": _remarks, "methods": _methods}.get(name):
        yield from write(result)

    for spec, listing in _listings(result, lambda one: one.chapter == name):
        for key in (key for key in spec.figures if key not in shown):
            shown.add(key)
            yield from illustrations(key, subject)
        yield Prose(listing.note) if spec.note_only else Tabulation(listing, result.styles)


def _verdict(result: Result, short: bool = False) -> Iterator[Passage]:
    yield Prose(result.verdict.text)
    for notice in printed_notices(result, short):
        if notice.level == "warning":
            yield Prose(tr("Warning: {text}", text=notice.message))
        elif notice.code in SHOWN_WITH_VERDICT:
            yield Prose(notice.text)


def _remarks(result: Result, short: bool = False) -> Iterator[Passage]:
    remarks = [notice for notice in printed_notices(result, short) if notice.level != "warning"]
    said = left_out_notices(result) if short else []
    kept = (
        notice for notice in remarks if notice.code not in SHOWN_WITH_VERDICT and notice not in said
    )
    return (Prose(text, "•") for text in merged_texts(kept))


def _methods(result: Result, short: bool = False) -> Iterator[Passage]:
    yield Prose(methods_paragraph(result, short))
    for lead, formula in (pair for field in result.fields for pair in field.formulas(result)):
        yield Prose(str(lead), spare=FORMULAS)
        yield from [Equation(formula, spare=FORMULAS)] * bool(formula)
    cited = (Prose(source, f"[{k}]") for k, source in enumerate(sources(result), 1))
    yield from _section(tr("Sources"), cited)
