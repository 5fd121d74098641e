"""The PDF report: what it holds, and writing it from any thread, with or without a display."""

import sys
import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from engine.core.about import VERSION
from engine.core.child_process import run_isolated
from engine.core.messages import InputError, Text, language, tr
from engine.core.progress import UNWATCHED, Progress
from engine.files.atomic import replacing
from engine.presentation import listings
from engine.presentation.listing import Listing
from engine.presentation.paragraph import methods_paragraph, sources
from engine.result import Result
from gui.panels.results.centers import upright_centers
from gui.platform import theme
from gui.plots.figure import Plot, Subject
from gui.plots.result.cluster_boxes import CLUSTER_BOXES, features_per_page
from gui.plots.result.convergence import CONVERGENCE
from gui.plots.result.heat_map import HEAT_MAP
from gui.plots.result.map import MAP
from gui.plots.result.profiles import MOST_FEATURES, PROFILES
from gui.plots.result.scatter import SCATTER
from gui.plots.result.silhouette import SILHOUETTE
from gui.plots.result.ternary import TERNARY
from gui.plots.result.weights import WEIGHTS
from gui.plots.studies.comparison import ComparisonFigure
from gui.plots.studies.fuzziness import FuzzinessFigure
from gui.plots.studies.noise import NoiseFigure
from gui.plots.studies.scan import ScanFigure
from gui.plots.table.correlation import CORRELATION
from gui.report.pages import Illustration, Pages, Passage, Prose, SectionTitle
from gui.report.tables import Tabulation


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
    parts = (_opening, _clusters, _quality, _studies, _methods, _appendix)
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
        features=len(result.features),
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


def _clusters(subject: Subject) -> Iterator[Passage]:
    result = subject.result
    yield SectionTitle(tr("Clusters"))
    yield from _tables(result, listings.clusters_listing(result))
    yield from _plot(subject, SCATTER, tr("The rows, and the numbered centers of the clusters"))
    yield from _plot(subject, MAP)
    yield from _plot(subject, PROFILES, most=MOST_FEATURES)
    yield from _tables(result, upright_centers(result, 6), listings.traits_listing(result))
    yield from _plot(subject, CLUSTER_BOXES, most=features_per_page(result.clusters))
    yield from _tables(result, listings.ranking_listing(result))
    yield from _plot(subject, WEIGHTS)
    yield from _tables(result, listings.weights_listing(result))


def _quality(subject: Subject) -> Iterator[Passage]:
    result = subject.result
    yield SectionTitle(tr("Quality"))
    yield from _tables(result, listings.indices_listing(result), listings.confusion_listing(result))
    for plot in (SILHOUETTE, TERNARY if TERNARY.applies(subject) else HEAT_MAP):
        yield from _plot(subject, plot)
    if result.iterations > 1:
        yield from _plot(subject, CONVERGENCE)


def _studies(subject: Subject) -> Iterator[Passage]:
    result = subject.result
    scan, comparison = result.scan, result.comparison
    if any((scan, result.fuzziness, result.stability, comparison, result.noise_test)):
        yield SectionTitle(tr("Studies"))
    if scan:
        yield Illustration(ScanFigure(scan, None), tr("The indices for each number of clusters"))
        yield from _tables(result, listings.scan_listing(scan))
    if result.fuzziness:
        yield Illustration(FuzzinessFigure(result.fuzziness), tr("The effect of the fuzzifier"))
        yield Prose(str(result.fuzziness.reason))
    yield from _tables(result, listings.stability_listing(result))
    if comparison:
        yield Illustration(ComparisonFigure(comparison), tr("Comparison"))
        tables = listings.comparison_listing(comparison), listings.agreement_listing(comparison)
        yield from _tables(result, *tables)
    if result.noise_test:
        yield Illustration(NoiseFigure(result.noise_test), tr("Noise test"))
        yield from _tables(result, listings.noise_listing(result))


def _methods(subject: Subject) -> Iterator[Passage]:
    result = subject.result
    if notices := [notice for notice in result.notices if notice.level != "warning"]:
        yield SectionTitle(tr("Notices"))
        yield from (Prose(notice.text, bullet="•") for notice in notices)
    yield SectionTitle(tr("Methods"))
    yield Prose(methods_paragraph(result))
    yield SectionTitle(tr("Sources"))
    yield from (Prose(source, bullet=f"{k}.") for k, source in enumerate(sources(result), 1))


def _appendix(subject: Subject) -> Iterator[Passage]:
    result = subject.result
    yield SectionTitle(tr("Appendix"))
    yield from _tables(result, listings.summary_listing(result), listings.intervals_listing(result))
    yield from _plot(subject, CORRELATION)
    yield from _tables(result, listings.scaling_listing(result), listings.settings_listing(result))


def _tables(result: Result, *tables: Listing | None) -> Iterable[Passage]:
    return (Tabulation(table, result.styles) for table in tables if table and table.rows)


def _plot(subject: Subject, plot: Plot, caption: str = "", most: int = 0) -> Iterator[Passage]:
    """If it applies. With `most`, it shows no more features than that."""
    if not plot.applies(subject):
        return
    caption, chosen = caption or str(plot.title), {}
    if 0 < most < len(subject.result.features):
        chosen["page"] = sorted(subject.result.description.ranking[:most].tolist())
        caption = tr("{plot}, for the features that separate best", plot=caption)
    yield Illustration(replace(plot.figure(subject, **chosen), links=()), caption)
