"""The Studies tab: how many clusters, how fuzzy, how stable, and which method."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QSpinBox, QStackedWidget, QWidget

from engine.analysis.indices import INDEX_GUIDE
from engine.clustering.general_options import MOST_CLUSTERS
from engine.clustering.methods import METHODS
from engine.core.messages import Fix, Text, tr
from engine.core.progress import Progress
from engine.preparation.steps.scaling import SCALE
from engine.presentation.tables import studies
from engine.result import Result
from engine.selection.candidate import Baseline
from engine.selection.scan import Scan, scan_clusters
from engine.studies.comparison import Comparison, compare
from engine.studies.fuzziness import FuzzinessMap, map_fuzziness
from engine.studies.noise import RIVALS, NoiseTest, noise_test, usual_methods
from engine.studies.stability import Stability
from gui.panels.notices import MessageBar
from gui.panels.studies.page import Checklist, StudyPage
from gui.panels.tables import ListingView
from gui.plots.canvas import Canvas
from gui.plots.studies import (
    DEFAULT_INDEX,
    ComparisonFigure,
    FuzzinessFigure,
    NoiseFigure,
    ScanFigure,
)
from gui.state.jobs import Work
from gui.state.session import Session
from gui.widgets import ComboBox, Segments, described, fill, hbox, label, refill, vbox


class ScanPage(StudyPage):
    """Tries each number of clusters in a range."""

    def __init__(self, session: Session) -> None:
        purpose = tr("Tells how many clusters the data supports. Click any number to see it.")
        super().__init__(session, "scan", purpose, tr("Scan"))
        self.first = described(QSpinBox(minimum=2, maximum=MOST_CLUSTERS), tr("Fewest clusters"))
        self.last = described(QSpinBox(minimum=2, maximum=MOST_CLUSTERS), tr("Most clusters"))
        self.last.setValue(10)
        span = hbox(label(tr("Number of clusters")), self.first, label("–"), self.last)
        self.controls.insertLayout(0, span)
        self.advice, self.plot = vbox(), Canvas(tr("Number of clusters"), 400)
        self.table = ListingView(on_click=self._choose_row)
        fill(self.column, self.advice, self.plot, self.table, spacing=8)
        self.plot.clicked.connect(self.choose)

    def work(self, result: Result) -> Work:
        first, last = sorted((self.first.value(), self.last.value()))

        def scan(progress: Progress) -> Scan:
            baseline = Baseline.like(result).changed(progress, **result.asked)
            return scan_clusters(baseline, progress, range(first, last + 1))

        return scan

    def show_study(self, scan: Scan, result: Result) -> None:
        counts = _counts(scan)
        if scan is not self.shown and counts and not self.job:
            self.first.setValue(counts[0])
            self.last.setValue(counts[-1])
        best, second = scan.best if scan.recommended > 1 else None, scan.runner_up
        offered = {
            tr("Show {count} clusters (recommended)", count=best): best,
            tr("Show {count} clusters (runner-up)", count=second): second,
        }
        others = {text: c for text, c in offered.items() if c and c != result.clusters}
        actions = [(text, partial(self.choose, count)) for text, count in others.items()]
        refill(self.advice, [MessageBar(scan.reason, "success" if best else "warning", actions)])
        self.plot.show_figure(ScanFigure(scan, result.clusters))
        listing = studies.scan_listing(scan)
        note = listing.note.removeprefix(str(scan.reason)).strip()
        current = counts.index(result.clusters) if result.clusters in counts else None
        self.table.show_listing(replace(listing, note=note), current=current)

    def choose(self, clusters: int) -> None:
        result, unsettled = self.session.result, self.session.busy or self.session.out_of_date
        if result and result.scan and clusters >= 2 and (unsettled or clusters != result.clusters):
            self.adopt(_as_studied(result.scan.adopt(clusters), result), "fuzziness")

    def _choose_row(self, row: int) -> None:
        self.choose(_counts(self.shown)[row])


class FuzzinessPage(StudyPage):
    """Tries pairs of a number of clusters and a fuzzifier."""

    def __init__(self, session: Session) -> None:
        purpose = tr("Tells whether the fuzzifier m matters here. Click any cell to see it.")
        super().__init__(session, "fuzziness", purpose, tr("Try the combinations"))
        self.advice, self.plot = vbox(), Canvas(tr("Fuzzifier"), 400)
        self.index = ComboBox(tr("Index"), tr("The index in the upper map."))
        for key, guide in INDEX_GUIDE.items():
            self.index.addItem(str(guide.label), key)
        self.index.setCurrentIndex(self.index.findData(DEFAULT_INDEX))
        self.index.currentIndexChanged.connect(self.invalidate)
        self.table = ListingView(on_click=self._choose_row)
        fill(self.column, self.advice, self.index, self.plot, self.table, spacing=8)
        self.plot.clicked.connect(self.choose)

    def work(self, result: Result) -> Work:
        return partial(map_fuzziness, result)

    def show_study(self, grid: FuzzinessMap, result: Result) -> None:
        refill(self.advice, [MessageBar(grid.reason, "success")])
        self.plot.show_figure(FuzzinessFigure(grid, self.index.currentData()))
        listing = studies.fuzziness_listing(result)
        assert listing
        cells, now = [row[:2] for row in listing.rows], (result.clusters, result.fuzzifier)
        note = listing.note.removeprefix(str(grid.reason)).strip()
        current = cells.index(now) if now in cells else None
        self.table.show_listing(replace(listing, note=note), current=current)

    def choose(self, cell: tuple[int, float]) -> None:
        if (result := self.session.result) and result.fuzziness:
            self.adopt(_as_studied(result.fuzziness.adopt(*cell), result), "scan")

    def _choose_row(self, row: int) -> None:
        self.choose(self.table.listing.rows[row][:2])  # type: ignore[arg-type]


class StabilityPage(StudyPage):
    """Clusters resamples of the rows."""

    def __init__(self, session: Session) -> None:
        purpose = tr("Tells whether you would find the same clusters with other samples.")
        super().__init__(session, "stability", purpose, tr("Test the stability"))
        self.table, self.intervals = ListingView(), ListingView()
        fill(self.column, self.table, self.intervals, spacing=8)

    def work(self, result: Result) -> Work:
        return result.test_stability

    def show_study(self, stability: Stability, result: Result) -> None:
        self.table.show_listing(studies.stability_listing(result), result.styles)
        self.intervals.show_listing(studies.intervals_listing(result), result.styles)


class ComparisonPage(StudyPage):
    """Compares methods, or scalings."""

    def __init__(self, session: Session) -> None:
        purpose = tr("Tells which method or scaling suits this table. Click one to adopt it.")
        super().__init__(session, "comparison", purpose, tr("Compare"))
        scalings = {name: (text, text) for name, text in SCALE.choices.items()}
        self.lists = {"method": _methods(*METHODS), "scale": Checklist(scalings, scalings)}
        self.kind = Segments(
            self._show_kind,
            ("method", tr("Methods"), tr("Compare methods, with the present scaling.")),
            ("scale", tr("Scalings"), tr("Compare scalings, with the present method.")),
        )
        fill(self.choices, hbox(self.kind, None), *self.lists.values())
        self.table, self.plot = ListingView(on_click=self.choose), Canvas(tr("Comparison"))
        self.agreement = ListingView()
        fill(self.column, self.table, self.plot, self.agreement, spacing=8)
        self.plot.clicked.connect(self.choose)
        self._show_kind()

    def work(self, result: Result) -> Work:
        assert self.session.source_table is not None
        variants = [{self.kind.current: name} for name in self.lists[self.kind.current].checked]
        return partial(compare, self.session.source_table, result.settings, variants)

    def show_study(self, comparison: Comparison, result: Result) -> None:
        adopted = [e.variant.items() <= dict(result.settings).items() for e in comparison.entries]
        current = adopted.index(True) if any(adopted) else None
        self.table.show_listing(studies.comparison_listing(comparison), current=current)
        figure = ComparisonFigure(comparison, result)
        self.plot.setMinimumHeight(round(figure.height()))
        self.plot.show_figure(figure)
        self.agreement.show_listing(studies.agreement_listing(result))

    def choose(self, place: int) -> None:
        if (result := self.session.result) and result.comparison:
            entry = result.comparison.entries[place]
            if entry.failure is None:
                self.adopt(entry.fix)

    def _show_kind(self) -> None:
        for name, checklist in self.lists.items():
            checklist.setVisible(name == self.kind.current)


class NoisePage(StudyPage):
    """Compares methods as random rows are added."""

    def __init__(self, session: Session) -> None:
        purpose = tr("Tells how well each method keeps its clusters when random rows are added.")
        super().__init__(session, "noise_test", purpose, tr("Add noise and test"))
        self.methods = _methods(*(usual_methods(session.result) if session.result else RIVALS))
        self.choices.addWidget(self.methods)
        self.plot, self.table = Canvas(tr("Noise test"), 300), ListingView()
        fill(self.column, self.plot, self.table, spacing=8)

    def work(self, result: Result) -> Work:
        return partial(noise_test, result, self.methods.checked)

    def show_study(self, test: NoiseTest, result: Result) -> None:
        self.plot.show_figure(NoiseFigure(test))
        self.table.show_listing(studies.noise_listing(result))


PAGES = {  # for each study, its page and its button's text and tooltip
    "scan": (ScanPage, Text("How many clusters"), Text("How many clusters are there?")),
    "fuzziness": (FuzzinessPage, Text("How soft"), Text("How soft should the borders be?")),
    "stability": (StabilityPage, Text("Stability"), Text("Can the clusters be trusted?")),
    "comparison": (ComparisonPage, Text("Compare"), Text("Which method or scaling fits?")),
    "noise_test": (NoisePage, Text("Noise test"), Text("Which method withstands stray rows?")),
}


class StudiesPanel(QWidget):
    """A row of buttons above the page of the chosen study."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self._pages = session, dict[str, StudyPage]()
        buttons = [(name, text, tip) for name, (_, text, tip) in PAGES.items()]
        self.switch = Segments(self.open, *buttons)
        self.stack = QStackedWidget()
        vbox(hbox(self.switch, None, margin=(6, 6, 0, 4)), self.stack, parent=self, spacing=0)

    def showEvent(self, event: object) -> None:
        self.open()

    def open(self, name: str = "") -> StudyPage:
        """Show a study's page, or that of the button that is down. It is built when needed."""
        name = name or self.switch.current
        if name not in self._pages:
            self._pages[name] = PAGES[name][0](self.session)
            self.stack.addWidget(self._pages[name])
        self.switch.buttons[name].setChecked(True)
        self.stack.setCurrentWidget(self._pages[name])
        return self._pages[name]


def _as_studied(fix: Fix, result: Result) -> Fix:
    """The fix with the outliers still set aside, and with FCM if the method takes no count."""
    changes, prepared = dict(fix.changes), result.prepared
    if prepared.aside is not None:
        aside = prepared.row_numbers(prepared.aside)
        changes["set_aside"] = (*changes.get("set_aside", ()), *aside)
    if "clusters" in result.method.without:
        changes["method"] = "fcm"
    return replace(fix, changes=changes)


def _counts(scan: Scan) -> list[int]:
    return [int(entry["clusters"]) for entry in scan.entries]


def _methods(*checked: str) -> Checklist:
    return Checklist({name: (m.label, m.advice) for name, m in METHODS.items()}, checked)
