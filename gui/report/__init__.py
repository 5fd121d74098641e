"""The report, as PDF or Word, written from any thread, with or without a display.

`content` composes it as `blocks`, this module shortens it to fit, and `pdf` or `word` typesets it.
"""

import math
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from engine.core.messages import Text, language
from engine.core.progress import UNWATCHED, Progress
from engine.files.atomic import replacing
from engine.plugins import has_purpose
from engine.presentation.outline import SHORT_REPORT, SUFFIXES, Outline
from engine.result import Result
from gui.plots.drawing.print_style import PrintStyle
from gui.plots.export import run_with_qt
from gui.report.blocks import Block, FigureBlock, TableBlock, body_start, numbered
from gui.report.content import compose
from gui.report.pdf import BODY, as_pdf, lay_out

MOST_PAGES = 5
# The share of the pages that is kept in reserve, since Word sets its own, and Chinese loosely.
WORD_SLACK = {"en": 0.03, "zh": 0.12}
ENOUGH_ROWS, FEWEST_ROWS = 15, 3  # to which tables are cut at first, and at last
LOWEST_FIGURE = 0.8  # on the first page, as a share of its own height
CAPTION_HEIGHT = 55  # pixels
Shorten = Callable[[list[Block]], list[Block] | None]  # by one step; None if nothing more can go


def write_report(
    result: Result,
    path: str | Path,
    progress: Progress = UNWATCHED,
    outline: Outline = SHORT_REPORT,
    monochrome: bool = False,
) -> None:
    """Write the report in the current language, in the format of the path's suffix."""
    stage, style = Text("Writing the report"), PrintStyle(monochrome=monochrome)
    with replacing(path, SUFFIXES, result.inputs) as temporary:
        word = Path(path).suffix.lower() == ".docx"
        in_full = has_purpose(result.settings, "scored")  # a ranking goes into a thesis, all of it
        blocks = compose(result, outline, progress.part(0, 0.4, stage), in_full, monochrome)
        values = blocks, style, word, in_full
        temporary.write_bytes(run_with_qt(_typeset, *values, progress=progress.part(0.4, 1, stage)))
        progress.check()


def _typeset(
    blocks: list[Block], style: PrintStyle, word: bool, in_full: bool, progress: Progress
) -> bytes:
    if blocks[0].on_first_page:  # as only in the short report
        slack = WORD_SLACK[language()] if word else 0
        most_pages = math.inf if in_full else MOST_PAGES
        blocks = fitted(blocks, most_pages, slack, style, progress.silent())
    if not word:
        return as_pdf(blocks, style, progress)
    from gui.report.word import as_word

    if in_full:  # the text flows on, with no page that stands alone
        blocks = [replace(block, on_first_page=False) for block in blocks]
    return as_word(blocks, style, progress)


def fitted(
    blocks: list[Block], most_pages: float, slack: float, style: PrintStyle, progress: Progress
) -> list[Block]:
    """Fit the first page, and then the whole. `slack` is the share of the pages kept in reserve."""

    def room_after(blocks: list[Block], pages: float) -> float:
        return (pages * (1 - slack) - lay_out(blocks, style, progress).length) * BODY.height()

    def fit(blocks: list[Block], pages: float, shorten: Shorten) -> list[Block]:
        while room_after(blocks, pages) < 0 and (shorter := shorten(blocks)):
            blocks = shorter
        return blocks

    end = body_start(blocks)
    first, (figure, table, *rest) = fit(blocks[:end], 1, _shorter_first_page), blocks[end:]
    # The main figure or else the main table fills the first page, if it fits there.
    room, body = room_after(first, 1) - CAPTION_HEIGHT, [figure, table, *rest]
    if isinstance(figure, FigureBlock) and room > LOWEST_FIGURE * figure.printout(style).height:
        body[0] = replace(figure, on_first_page=True, tallest=room)
    elif isinstance(table, TableBlock):
        moved = replace(table, on_first_page=True)
        if room_after([*first, moved], 1) > 0:
            body[:2] = moved, figure
    return numbered(fit([*first, *body], most_pages, _shorter_body))


def _shorter_first_page(blocks: list[Block]) -> list[Block] | None:
    """Drop a fact from each cluster, or rows from the later tables, and only then clusters."""
    clusters, *later = (block for block in blocks if isinstance(block, TableBlock))
    cuttable = [table for table in later if table.n_rows > FEWEST_ROWS]
    if clusters.most_lines > (2 if cuttable else 1):
        shorter = replace(clusters, most_lines=clusters.most_lines - 1)
        return [shorter if block is clusters else block for block in blocks]
    table = cuttable[-1] if cuttable else clusters
    return _with_fewer_rows(blocks, table, FEWEST_ROWS) if table.n_rows > FEWEST_ROWS else None


def _shorter_body(blocks: list[Block]) -> list[Block] | None:
    """Drop what is missed least: by `drop_order`, rows of tables, and the last table or figure."""
    body = [block for block in blocks if not block.on_first_page]
    order = max(block.drop_order for block in body)
    tables = [b for b in body if isinstance(b, TableBlock) and b.n_rows > FEWEST_ROWS]
    long = [table for table in tables if table.n_rows > ENOUGH_ROWS]
    if order > (1 if long else 0):
        droppable = [block for block in body if block.drop_order == order]
    elif tables:
        largest = max(long or tables, key=lambda table: table.n_rows * len(table.listing.headers))
        return _with_fewer_rows(blocks, largest, ENOUGH_ROWS if long else FEWEST_ROWS)
    else:
        droppable = [block for block in body if isinstance(block, TableBlock | FigureBlock)]
    return [block for block in blocks if block is not droppable[-1]] if droppable else None


def _with_fewer_rows(blocks: list[Block], table: TableBlock, fewest: int) -> list[Block]:
    shorter = replace(table, most_rows=max(table.n_rows * 3 // 4, fewest))
    return [shorter if block is table else block for block in blocks]
