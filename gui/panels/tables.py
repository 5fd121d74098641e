"""The Tables tab: the profile of the clusters, or any other listing of the result."""

from functools import partial

from engine.core.messages import tr
from engine.core.progress import Progress
from engine.presentation.listing import Listing
from engine.presentation.registry import LISTINGS
from engine.presentation.tables.profile import profile_listing, profile_views
from gui.panels.base import Panel
from gui.panels.listing_view import ListingView
from gui.state.session import Session
from gui.widgets import ComboBox, frame, hbox, vbox

MOST_COLUMNS = 4


class TablesPanel(Panel):
    """A list of the result's tables. Only the chosen one is computed."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, session.result_changed, session.styles_changed)
        self.specs = {str(each.heading): each for each in LISTINGS if each.heading}
        self.chooser = ComboBox(tr("Table"), letters=20)
        self.views = ComboBox(tr("What the profile shows"), letters=20)
        for box in (self.chooser, self.views):
            box.activated.connect(self.invalidate)
        self.view = ListingView(frame(hbox(self.chooser, self.views)))
        vbox(self.view, parent=self, margin=8)

    def refresh(self) -> None:
        self.view.show_listing(None)
        self.view.setVisible((result := self.session.result) is not None)
        if result is None:
            return
        self.chooser.set_items(name for name, each in self.specs.items() if each.applies(result))
        spec = self.specs[self.chooser.currentText()]
        views = {str(name): view for name, view in profile_views(result).items()}
        self.views.set_items(views)
        view = views[self.views.currentText()] if spec.make is profile_listing else None
        self.views.setVisible(view is not None and len(views) > 1)

        def work(progress: Progress) -> Listing | None:
            return view(result) if view else spec.listing(result, MOST_COLUMNS, progress)

        self.compute(result.table, work, partial(self.view.show_listing, styles=result.styles))
