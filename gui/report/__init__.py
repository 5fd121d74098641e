"""The report, as PDF or Word, written from any thread, with or without a display."""

import math
from pathlib import Path

from msgspec.structs import replace

from engine.core.messages import Text, language
from engine.core.progress import UNWATCHED, Progress
from engine.files.atomic import replacing
from engine.plugins import has_trait
from engine.presentation.outline import SHORT_REPORT, SUFFIXES, Outline
from engine.result import Result
from gui.plots.offscreen import drawn
from gui.plots.print_style import PrintStyle
from gui.report.content import compose
from gui.report.fitting import fitted
from gui.report.passages import Passage, Tabulation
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
    """In the current language."""
    stage, style = Text("Writing the report"), PrintStyle(monochrome=monochrome)
    with replacing(path, SUFFIXES, result.inputs) as temporary:
        word = Path(path).suffix.lower() == ".docx"
        thesis = word and has_trait(result.settings, "scored")  # a ranking is printed in full
        passages = compose(result, outline, progress.part(0, 0.4, stage), in_full=thesis)
        if monochrome:
            passages = [p.unshaded() if isinstance(p, Tabulation) else p for p in passages]
        values = passages, style, word, math.inf if thesis else MOST_PAGES
        temporary.write_bytes(drawn(_render, *values, progress=progress.part(0.4, 1, stage)))
        progress.check()


def _render(
    passages: list[Passage], style: PrintStyle, word: bool, most_pages: float, progress: Progress
) -> bytes:
    if passages[0].front:
        slack = WORD_SLACK[language()] if word else 0
        passages = fitted(passages, most_pages, slack, style, progress.silent())
    if not word:
        return as_pdf(passages, style, progress)
    from gui.report.word import as_word

    if most_pages == math.inf:  # a thesis flows on, and needs no page that stands alone
        passages = [replace(passage, front=False) for passage in passages]
    return as_word(passages, style, progress)
