"""The PDF report: what it holds, and writing it from any thread, with or without a display."""

import sys
import threading
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from engine.core.about import VERSION
from engine.core.child_process import run_isolated
from engine.core.messages import InputError, Text, language, tr
from engine.core.progress import UNWATCHED, Progress
from engine.files.atomic import replacing
from engine.presentation.paragraph import methods_paragraph, sources
from engine.presentation.registry import Chapter, listings
from engine.result import Result
from gui.platform import theme
from gui.plots.figure import Subject
from gui.report.figures import figures_before
from gui.report.pages import Pages, Passage, Prose, SectionTitle
from gui.report.tables import Tabulation

MOST_COLUMNS = 6  # of a table that can be turned


def write_report(result: Result, path: str | Path, progress: Progress = UNWATCHED) -> None:
    """In the current language. Called from a worker thread, it draws in a child process."""
    with replacing(path, [".pdf"], result.inputs) as temporary:
        passages = compose(result, progress.part(0, 0.4, Text("Writing the report")))
        name, drawing = result.table.source.name, progress.part(0.4, 1, Text("Writing the report"))
        if threading.current_thread() is threading.main_thread():
            temporary.write_bytes(render(passages, name, drawing))
        else:
            temporary.write_bytes(run_isolated(render, passages, name, progress=drawing))


def compose(result: Result, progress: Progress = UNWATCHED) -> list[Passage]:
    """All that the report says, as plain values."""
    passages: list[Passage] = []
    parts: tuple[Callable[[Subject], Iterator[Passage]], ...] = (
        _opening,
        partial(_chapter, "clusters", Text("Clusters")),
        partial(_chapter, "quality", Text("Quality")),
        partial(_chapter, "studies", Text("Studies")),
        _methods,
        partial(_chapter, "appendix", Text("Appendix")),
    )
    for part, stretch in progress.each(parts):
        for passage in part(Subject.of(result, stretch)):
            stretch.check()
            passages.append(passage)
    return passages


def render(passages: list[Passage], source: str, progress: Progress = UNWATCHED) -> bytes:
    _require_application()
    pages = Pages()
    for passage in passages:
        progress.check()
        passage.lay_out(pages)
    return pages.as_pdf(tr("Clustering report"), source, progress)


def _require_application() -> None:
    if QApplication.instance() is None:
        # Windows and macOS need no display, and only their own platforms find their fonts.
        native = sys.platform in ("win32", "darwin")
        theme.use_fonts(
            QApplication(["fuzzydesk", *([] if native else ["-platform", "offscreen"])])
        )
    chinese = QFontDatabase.WritingSystem.SimplifiedChinese
    if language() == "zh" and not QFontDatabase.families(chinese):
        message = Text(
            "This computer has no Chinese font. Install one, such as Noto Sans CJK SC, or write "
            "the report in English."
        )
        raise InputError(message)


def _opening(subject: Subject) -> Iterator[Passage]:
    result = subject.result
    source = result.table.source
    origin = [source.name, source.sheet, date.today().isoformat(), f"FuzzyDesk {VERSION}"]
    size = tr(
        "{method}: {rows:row|rows}, {features:feature|features}, {clusters:cluster|clusters}",
        method=result.method.label,
        rows=len(result.prepared.rows),
        features=len(result.model.pipeline.columns),
        clusters=result.clusters,
    )
    yield SectionTitle(tr("Clustering report"), is_title=True)
    yield Prose("  ·  ".join(filter(None, origin)), muted=True)
    yield Prose(size, muted=True)
    yield SectionTitle(tr("Verdict"))
    yield Prose(result.verdict.text)
    for notice in result.notices:
        if notice.level == "warning":
            yield Prose(notice.text, bullet="!", warning=True)


def _chapter(chapter: Chapter, title: Text, subject: Subject) -> Iterator[Passage]:
    result = subject.result
    found = listings(result, lambda exhibit: exhibit.chapter == chapter, MOST_COLUMNS)
    for place, (exhibit, listing) in enumerate(found):
        if not place:
            yield SectionTitle(str(title))
        yield from figures_before(exhibit.key, subject)
        yield Prose(listing.note) if exhibit.lengthy else Tabulation(listing, result.styles)


def _methods(subject: Subject) -> Iterator[Passage]:
    result = subject.result
    if notices := [notice for notice in result.notices if notice.level != "warning"]:
        yield SectionTitle(tr("Notices"))
        yield from (Prose(notice.text, bullet="•") for notice in notices)
    yield SectionTitle(tr("Methods"))
    yield Prose(methods_paragraph(result))
    yield SectionTitle(tr("Sources"))
    yield from (Prose(source, bullet=f"{k}.") for k, source in enumerate(sources(result), 1))
