"""The Results tab: what was found, whether to trust it, which rows need a look, and what next."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.clustering.model import UnusualRow
from engine.core.arrays import Ints
from engine.core.messages import Notice, Text, prose, tr
from engine.judging.verdict import on_borders
from engine.presentation.notices import left_out_notices
from engine.result import Result
from gui.panels.base import Panel
from gui.panels.notices import MessageBar, NoticeList
from gui.panels.results.cluster_cards import MOST_FACTS, ClusterCards
from gui.panels.results.verdict import VerdictCard
from gui.state.document import RowFilter
from gui.state.session import Session
from gui.widgets import button, frame, hbox, label, refill, scroll_area, vbox

SCROLL_BAR = 11  # pixels
FEW_CLUSTERS = 7  # keep a fact each, even if the page must then scroll
NAMED_ROWS = 3
# The notices about single rows. Those on unusual rows stand in the Data tab, with their buttons.
ON_UNUSUAL_ROWS = {"wild_cells", "rows_set_aside", "outliers"}
ON_ROWS = {*ON_UNUSUAL_ROWS, "charge_balance", "charge_balance_doubtful", "rows_unplaced"}
ON_ROWS |= {"further_source", "analysis_incomplete"}
NEXT_STEPS = {  # for each command, its button's text and tooltip
    "export": (Text("Export to Excel"), Text("Your rows, with their clusters and memberships.")),
    "export_map": (Text("Export for a GIS"), Text("The zones as polygons, in GeoJSON.")),
    "report": (Text("Save a report"), Text("A few pages, as PDF or Word.")),
    "assign": (Text("Assign new data"), Text("Place another file's rows in these clusters.")),
}


class ResultsPanel(Panel):
    """The clusters, the verdict and the rows to check, above the buttons for what comes next."""

    def __init__(self, session: Session) -> None:
        signals = session.result_changed, session.styles_changed, session.verdict_changed
        super().__init__(session, *signals)
        self.clusters, self.verdict = ClusterCards(session), VerdictCard(session)
        self.row_messages, self._row_messages_box = list[MessageBar](), vbox(spacing=2)
        self.row_notices, self.no_rows = NoticeList(session), label(role="muted")
        self.no_rows.setIndent(8)
        self.rows = frame(vbox(self._row_messages_box, self.row_notices, self.no_rows, spacing=2))
        trust = label(tr("Can I trust it?"), "heading"), self.verdict
        rows = label(tr("Rows that need a look"), "heading"), self.rows
        self.page = frame(vbox(self.clusters, 2, *trust, 2, *rows, None, margin=8, spacing=3))
        self.buttons = {
            command: button(text, partial(session.command_wanted.emit, command), tip=tip)
            for command, (text, tip) in NEXT_STEPS.items()
        }
        row = hbox(label(tr("What next"), "heading"), None, *self.buttons.values())
        self.area, self.offers = scroll_area(self.page), NoticeList(session)
        self.next_steps = frame(vbox(row, self.offers, margin=(8, 6, 8, 6), spacing=2), "footer")
        text = label(tr("The verdict and the clusters will appear here."), "muted", wrap=True)
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.run_button = button(tr("Find the clusters"), session.run, "primary")
        row = hbox(None, self.run_button, None)
        self.empty = frame(vbox(None, text, row, None, margin=20, spacing=12))
        vbox(self.area, self.next_steps, self.empty, parent=self, spacing=0)

    def refresh(self) -> None:
        result = self.session.result
        for part in (self.area, self.next_steps):
            part.setVisible(result is not None)
        self.empty.setVisible(result is None)
        if result is None:
            return
        # The Data tab lists what else was decided while reading and preparing.
        of_result = (*result.verdict.notices, *result.field_notices)
        notices = [n for n in result.notices if n.level == "warning" or n in of_result]
        notices = [n for n in notices if n not in result.offers]
        self.verdict.show_result(result, [n for n in notices if n.code not in ON_ROWS])
        self._show_rows_to_check(result, [n for n in notices if n.code in ON_ROWS])
        self.offers.show_notices(result.offers)
        self.buttons["export_map"].setVisible(bool(result.field_fit))
        self.buttons["assign"].setVisible(not result.field_fit)  # the row holds three
        self._fit_cards()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.isVisible():
            self._fit_cards()

    def _fit_cards(self) -> None:
        """Show as many facts of each cluster as leave the rest of the page in view."""
        if (result := self.session.result) is None:
            return
        room = self.height() - self.next_steps.sizeHint().height()
        fewest = int(result.clusters <= FEW_CLUSTERS)
        for count in reversed(range(fewest, MOST_FACTS + 1)):
            self.clusters.most_facts, self.clusters.room = count, self.width()
            self.clusters.show_result(result)
            for part in self.page.findChildren(QWidget):
                part.updateGeometry()  # or Qt would measure the old texts
            if self.page.heightForWidth(self.width() - SCROLL_BAR) <= room:
                break

    def _show_rows_to_check(self, result: Result, notices: list[Notice]) -> None:
        show = self.session.rows_wanted.emit
        self.row_messages = [
            MessageBar(text, level, [(tr("Show"), partial(show, rows))], wide=True)
            for text, level, rows in _rows_to_check(result)
        ]
        refill(self._row_messages_box, self.row_messages)
        if result.unusual.any():  # the first message has said it
            said = [n for n in result.prepared.notices if n.code in ON_UNUSUAL_ROWS]
            notices = [notice for notice in notices if notice not in said]
        self.row_notices.show_notices((*notices, *left_out_notices(result)))
        no_rows = tr("None: no row is unusual, or between clusters.")
        self.no_rows.setText(tr("None: no point is a spike.") if result.field_fit else no_rows)
        self.no_rows.setVisible(not (self.row_messages or self.row_notices.notices))


def _rows_to_check(result: Result) -> Iterator[tuple[object, str, Ints]]:
    """A sentence, a level and the rows, for those that are unusual, between clusters or in none."""
    if count := len(unusual := np.flatnonzero(result.unusual)):
        names = _named_with_causes(result.unusual_rows)
        text = Text("{count:row is|rows are} unusual: {names}.", count=count, names=names)
        yield text, "warning", unusual
    between = RowFilter("ambiguous").rows(result)
    if between is not None and len(between) and not result.field_fit:  # their verdict says it
        borders = on_borders(result.aim, len(between) / len(result.prepared.rows))
        yield prose([_on_rows_between(result, between), *borders]), "info", between
    if len(loose := result.prepared.rows[result.assignment.labels < 0]):
        yield Text("In no cluster: {count:row|rows}.", count=len(loose)), "info", loose


def _on_rows_between(result: Result, rows: Ints) -> str:
    """The sentence on the rows between clusters: a few by name, and many by their share."""
    count, share = len(rows), len(rows) / len(result.prepared.rows)
    if count <= 2 * NAMED_ROWS:
        names = [result.table.row_label(row) for row in rows.tolist()]
        return tr("{count:row lies|rows lie} between clusters: {names}.", count=count, names=names)
    if share < 0.01:
        return tr("{count:row lies|rows lie} between clusters.", count=count)
    return tr("{count:row lies|rows lie} between clusters ({share:.0%}).", count=count, share=share)


def _named_with_causes(rows: Sequence[UnusualRow]) -> object:
    """The first few rows with their causes. A cause that they share is given once."""
    first, more = rows[:NAMED_ROWS], len(rows) - NAMED_ROWS
    names = [row.text for row in first]
    if len({str(row.cause) for row in first}) == 1:
        names = [Text("{name} ({cause})", name=[row.name for row in first], cause=first[0].cause)]
    return Text("{items} and {more} more", items=names, more=more) if more > 0 else names
