"""The tables of a result, each under a heading that unfolds it."""

from collections.abc import Callable

from PySide6.QtWidgets import QVBoxLayout

from engine.core.formats import Format
from engine.core.messages import tr
from engine.presentation.listing import Listing
from engine.presentation.tables.categories import cross_listing
from engine.result import Result
from engine.table.table import Kind, Role
from gui.panels.base import Panel
from gui.panels.listing_view import ListingView
from gui.panels.setup.used import departures, spelled
from gui.state.session import Session
from gui.widgets import ComboBox, Fold, fill


class Section(Panel):
    """Its table is made only once it is unfolded."""

    def __init__(
        self,
        session: Session,
        title: str,
        make: Callable[[Result], Listing | None],
        unfolded: bool = False,
        applies: Callable[[Result], object] = lambda _: True,
        clickable: bool = False,
    ) -> None:
        super().__init__(session, session.result_changed, session.styles_changed)
        self.make, self.applies = make, applies
        self.fold = Fold(title, unfolded)
        self.fold.setStyleSheet("color: palette(text); font-weight: 600;")
        self.view = ListingView(self.fold, clickable)
        self.view.show_listing(None)
        fill(QVBoxLayout(self), self.view)
        self.fold.toggled.connect(self.invalidate)

    def refresh(self) -> None:
        result, make = self.session.result, self.make
        if result and self.fold.isChecked() and self.applies(result):
            self.compute(result.table, lambda _: (result, make(result)), self._show)
        else:
            self.view.show_listing(None)

    def current_row(self) -> int | None:
        return None

    def _show(self, made: tuple[Result, Listing | None]) -> None:
        result, listing = made
        if self.fold.isChecked():
            self.view.show_listing(listing, result.styles, self.current_row())


class CrossSection(Section):
    """The clusters against a column that the user picks."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Cross-table"), lambda _: None, applies=_has_categories)
        self.box = ComboBox()
        self.box.setMinimumContentsLength(16)
        self.box.setAccessibleName(tr("Column"))
        self.view.top.insertWidget(1, self.box)
        self.box.activated.connect(self.invalidate)

    def refresh(self) -> None:
        chosen, result = self.box.currentText(), self.session.result
        self.box.clear()
        self.box.addItems(_category_columns(result) if result else [])
        self.box.setCurrentText(chosen)
        self.box.setVisible(self.fold.isChecked())
        name = self.box.currentText()
        self.make = lambda result: cross_listing(result, name)
        super().refresh()


class RunsSection(Section):
    """The runs side by side. A click goes back to one."""

    def __init__(self, session: Session) -> None:
        def several(_: Result) -> bool:
            return len(session.runs) > 1

        def make(_: Result) -> Listing:
            return _runs_listing(session.runs)

        super().__init__(session, tr("Runs"), make, True, several, clickable=True)
        self.view.table.chosen.connect(session.show_run)

    def current_row(self) -> int | None:
        return self.session.state.current


def _category_columns(result: Result) -> list[str]:
    """The label first, and identifiers last."""
    columns = [c for c in result.table.columns if c.kind == Kind.TEXT or c.role == Role.LABEL]
    columns.sort(key=lambda column: (column.role != Role.LABEL, column.role == Role.ID))
    return [column.name for column in columns]


def _has_categories(result: Result) -> bool:
    return bool(_category_columns(result))


def _runs_listing(runs: tuple[Result, ...]) -> Listing:
    def transform(run: Result) -> object:
        return departures("transform", run.settings) or spelled("transform", run.settings.transform)

    columns: dict[tuple[str, Format], list[object]] = {
        ("#", "text"): [str(number) for number in range(1, len(runs) + 1)],
        (tr("Cluster count"), "integer"): [run.clusters for run in runs],
        ("m", "number"): [run.fuzzifier if run.fuzzifier > 1 else None for run in runs],
        (tr("Features"), "integer"): [len(run.model.pipeline.columns) for run in runs],
    }
    for title, cells in (  # only where the runs differ
        (tr("Method"), [run.method.label for run in runs]),
        (tr("Transform"), [transform(run) for run in runs]),
        (tr("Scaling"), [spelled("scale", run.settings.scale) for run in runs]),
    ):
        if len(set(map(str, cells))) > 1:
            columns[title, "text"] = list(cells)
    columns[tr("Silhouette"), "index"] = [run.indices["silhouette"] for run in runs]
    if any(run.agreement for run in runs):
        columns[tr("Accuracy"), "percent"] = [run.accuracy for run in runs]
    rows = zip(*columns.values(), strict=True)
    return Listing.of(tr("Runs"), list(columns), rows, tr("Click a run to go back to it."))
