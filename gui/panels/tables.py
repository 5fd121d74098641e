"""The Tables tab: the profile of the clusters, or any other listing of the result."""

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.core.messages import tr
from engine.core.progress import Progress
from engine.presentation.listing import Listing
from engine.presentation.registry import LISTINGS
from engine.presentation.tables.profile import profile_listing, profile_views
from engine.result import Result
from gui.panels.base import Panel
from gui.panels.listing_view import ListingView
from gui.state.session import Session
from gui.widgets import ComboBox, fill

MOST_COLUMNS = 4


class TablesPanel(Panel):
    """A list of the result's tables. Only the chosen one is computed."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, session.result_changed, session.styles_changed)
        self.specs = {str(each.heading): each for each in LISTINGS if each.heading}
        self.chooser, self.views = ComboBox(), ComboBox()
        self.chooser.setAccessibleName(tr("Table"))
        self.views.setAccessibleName(tr("What the profile shows"))
        for box in (self.chooser, self.views):
            box.setMinimumContentsLength(20)
            box.activated.connect(self.invalidate)
        fill(QHBoxLayout(heading := QWidget()), self.chooser, self.views)
        self.view = ListingView(heading, fills=True)
        fill(QVBoxLayout(self), self.view, margin=8)

    def refresh(self) -> None:
        self.view.show_listing(None)
        self.view.setVisible((result := self.session.result) is not None)
        if result is None:
            return
        _offer(self.chooser, [name for name, each in self.specs.items() if each.applies(result)])
        spec = self.specs[self.chooser.currentText()]
        views = {str(name): view for name, view in profile_views(result).items()}
        _offer(self.views, list(views))
        view = views[self.views.currentText()] if spec.make is profile_listing else None
        self.views.setVisible(view is not None and len(views) > 1)

        def work(progress: Progress) -> tuple[Result, Listing | None]:
            return result, view(result) if view else spec.listing(result, MOST_COLUMNS, progress)

        self.compute(result.table, work, self._show)

    def _show(self, made: tuple[Result, Listing | None]) -> None:
        result, listing = made
        self.view.show_listing(listing, result.styles)


def _offer(box: ComboBox, names: list[str]) -> None:
    """Fill a list with names, keeping the choice if it is among them."""
    chosen = box.currentText()
    box.clear()
    box.addItems(names)
    box.setCurrentText(chosen)
