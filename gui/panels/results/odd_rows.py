"""The rows that need a look: unusual, between clusters, in none, or left out."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.clustering.unusual import UnusualRow
from engine.core.arrays import Ints
from engine.core.messages import Notice, Text, prose, tr
from engine.judging.verdict import on_borders
from engine.presentation.notices import left_out_notices
from engine.result import Result
from gui.panels.notices import MessageBar, NoticeList
from gui.state.row_filter import RowFilter
from gui.state.session import Session
from gui.widgets import clear, fill, label

NAMED_ROWS = 3
# The notices about single rows. Those on unusual rows stand in the Data tab, with their buttons.
ON_UNUSUAL_ROWS = {"wild_cells", "rows_set_aside", "outliers"}
ON_ROWS = {*ON_UNUSUAL_ROWS, "charge_balance", "charge_balance_doubtful", "rows_unplaced"}
ON_ROWS |= {"further_source", "analysis_incomplete"}


class OddRows(QWidget):
    rows_wanted = Signal(object)  # the table's rows, to be shown

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.notices, self.messages = NoticeList(session), list[MessageBar]()
        self.nothing = label(role="muted")
        self.nothing.setIndent(8)
        self._column = fill(QVBoxLayout(), spacing=2)
        fill(QVBoxLayout(self), self._column, self.notices, self.nothing, spacing=2)

    def show_result(self, result: Result, notices: list[Notice]) -> None:
        clear(self._column)
        self.messages = list(self._messages(result))
        for message in self.messages:
            self._column.addWidget(message)
            message.show()  # at once, so that it can be measured
        told = [n for n in result.prepared.notices if n.code in ON_UNUSUAL_ROWS]
        untold = (n for n in notices if not (n in told and result.unusual.any()))
        self.notices.show_notices((*untold, *left_out_notices(result)))
        self.nothing.setText(
            tr("None: no point is a spike.")
            if result.field_fit
            else tr("None: no row is unusual, or between clusters.")
        )
        self.nothing.setVisible(not (self.messages or self.notices.notices))

    def _messages(self, result: Result) -> Iterator[MessageBar]:
        if len(unusual := np.flatnonzero(result.unusual)):
            text = Text(
                "{count:row is|rows are} unusual: {names}.",
                count=len(unusual),
                names=_named(result.unusual_rows),
            )
            yield self._message(text, unusual, "warning")
        between = RowFilter("ambiguous").rows(result)
        if between is not None and len(between) and not result.field_fit:  # their verdict says it
            borders = on_borders(result.aim, len(between) / len(result.prepared.rows))
            yield self._message(prose([_on_rows_between(result, between), *borders]), between)
        if len(loose := result.prepared.rows[result.assignment.labels < 0]):
            yield self._message(Text("In no cluster: {count:row|rows}.", count=len(loose)), loose)

    def _message(self, text: Text | str, rows: Ints, level: str = "info") -> MessageBar:
        return MessageBar(text, level, [(tr("Show"), partial(self.rows_wanted.emit, rows))], True)


def _on_rows_between(result: Result, rows: Ints) -> Text:
    """A few by name, and many by their share."""
    count, share = len(rows), len(rows) / len(result.prepared.rows)
    if count <= 2 * NAMED_ROWS:
        names = [result.table.row_label(row) for row in rows.tolist()]
        return Text(
            "{count:row lies|rows lie} between clusters: {names}.", count=count, names=names
        )
    if share < 0.01:
        return Text("{count:row lies|rows lie} between clusters.", count=count)
    return Text(
        "{count:row lies|rows lie} between clusters ({share:.0%}).", count=count, share=share
    )


def _named(rows: Sequence[UnusualRow]) -> object:
    """The first few rows with their causes. A cause that they share is given once."""
    first, more = rows[:NAMED_ROWS], len(rows) - NAMED_ROWS
    names = [row.text for row in first]
    if len({str(row.cause) for row in first}) == 1:
        names = [Text("{name} ({cause})", name=[row.name for row in first], cause=first[0].cause)]
    return Text("{items} and {more} more", items=names, more=more) if more > 0 else names
