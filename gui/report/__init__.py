"""The report, as PDF or Word, written from any thread, with or without a display."""

from pathlib import Path

from engine.core.messages import Text
from engine.core.progress import UNWATCHED, Progress
from engine.files.atomic import replacing
from engine.presentation.outline import SUFFIXES, WHOLE, Outline
from engine.result import Result
from gui.plots.offscreen import drawn
from gui.plots.print_style import PrintStyle
from gui.report.content import compose
from gui.report.pdf import as_pdf


def write_report(
    result: Result,
    path: str | Path,
    progress: Progress = UNWATCHED,
    outline: Outline = WHOLE,
    monochrome: bool = False,
) -> None:
    """In the current language."""
    stage, style = Text("Writing the report"), PrintStyle(monochrome=monochrome)
    with replacing(path, SUFFIXES, result.inputs) as temporary:
        render = as_pdf
        if Path(path).suffix.lower() == ".docx":
            from gui.report.word import as_word

            render = as_word
        passages = compose(result, outline, progress.part(0, 0.4, stage))
        temporary.write_bytes(drawn(render, passages, style, progress=progress.part(0.4, 1, stage)))
