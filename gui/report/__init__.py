"""The report, as PDF or Word, written from any thread, with or without a display.

`content` composes it as `blocks`, `fitting` shortens it, and `pdf` or `word` typesets it.
"""

import math
from pathlib import Path

from msgspec.structs import replace

from engine.core.messages import Text, language
from engine.core.progress import UNWATCHED, Progress
from engine.files.atomic import replacing
from engine.plugins import has_trait
from engine.presentation.outline import SHORT_REPORT, SUFFIXES, Outline
from engine.result import Result
from gui.plots.drawing.print_style import PrintStyle
from gui.plots.export import run_with_qt
from gui.report.blocks import Block
from gui.report.content import compose
from gui.report.fitting import fitted
from gui.report.pdf import as_pdf

MOST_PAGES = 5
# The share of the pages that is kept in reserve, since Word sets its own, and Chinese loosely.
WORD_SLACK = {"en": 0.03, "zh": 0.12}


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
        in_full = has_trait(result.settings, "scored")  # a ranking goes into a thesis, all of it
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
