"""Messages for the user: notices and errors with their fixes, and tooltips on technical terms."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from engine.core.messages import Fix, Notice, Text, tr
from engine.judging.verdict import AMBIGUOUS_BELOW
from gui.platform.theme import colors, icon
from gui.state.session import Session
from gui.widgets import Fold, button, hbox, refill, scroll_area, selectable_label, tooltip, vbox

TERMS = {
    Text("membership"): Text(
        "How strongly a row belongs to a cluster, from 0 to 1. A row's memberships add up to 1."
    ),
    Text("between clusters"): Text(
        "A row whose highest membership is below {limit:g}, such as a mixture.",
        limit=AMBIGUOUS_BELOW,
    ),
    Text("fuzzifier"): Text("How soft the borders between clusters are. The usual value is 2."),
    Text("fuzzy c-means"): Text("The classic method. It makes round clusters of similar size."),
    Text("Gath-Geva"): Text("A method whose clusters may be long, tilted and of unequal size."),
    Text("Gustafson-Kessel"): Text("A method whose clusters may be long and tilted."),
    Text("valley"): Text("A stretch with few rows, between two groups."),
    Text("resample"): Text("A table drawn at random from your rows, to see what comes back."),
    Text("skewed"): Text("Most values are small, and a few are many times larger."),
    Text("centered log-ratio"): Text("A logarithm for parts that add up to a whole."),
    Text("censored"): Text("Beyond a detection limit, such as <0.01."),
    Text("silhouette"): Text(
        "How much nearer the rows are to their own cluster than to the next: 1 is far apart, and "
        "0 is no nearer."
    ),
    Text("ARI"): Text("How far two groupings agree: 1 is fully, and 0 is as by chance."),
    Text("NMI"): Text("How much one grouping tells of another, from 0 to 1."),
    Text("Jaccard"): Text("The share of their rows that two clusters have in common."),
    Text("Cramér's V"): Text("How closely a category follows the clusters, from 0 to 1."),
    Text("η²"): Text("The share of a column's variance that lies between the clusters."),
}
Action = tuple[object, Callable[[], object]]  # a button's text, and what it does
TALLEST_DECISIONS = 132  # pixels, which 8 notices always fill


def explanations(text: str) -> list[str]:
    """A definition of each term that occurs in a text of the present language."""
    return [
        tr("{name}: {value}", name=term, value=meaning)
        for term, meaning in TERMS.items()
        if re.search(rf"(?<![a-z]){re.escape(str(term))}s?(?![a-z])", text, re.IGNORECASE)
    ]


def show_explained(widget: QLabel, text: object) -> None:
    """Give a label a text, and the meaning of its terms as a tooltip."""
    found = explanations(str(text))
    widget.setText(str(text))
    widget.setToolTip(tooltip("\n".join(found)))
    widget.setCursor(Qt.CursorShape.WhatsThisCursor if found else Qt.CursorShape.ArrowCursor)


def fix_actions(fixes: Iterable[Fix | None], apply: Callable[[Fix], object]) -> list[Action]:
    return [(fix.label, partial(apply, fix)) for fix in fixes if fix]


class MessageBar(QFrame):
    """A sentence with its icon and buttons, which are below it unless the message is `wide`.

    `level` is info, success, warning or error.
    """

    def __init__(
        self, text: object, level: str, actions: Iterable[Action] = (), wide: bool = False
    ) -> None:
        super().__init__()
        self.setProperty("role", f"notice-{level}")
        color = {"warning": colors().warning, "error": colors().error, "success": colors().accent}
        sign = QLabel(pixmap=icon(level, color.get(level)).pixmap(16, 16))
        self.text, self.buttons = selectable_label(), []
        show_explained(self.text, text)
        body = hbox(self.text, spacing=8, grow=self.text) if wide else vbox(self.text, spacing=1)
        for caption, on_click in actions:
            # A long caption must leave room for a sentence beside it.
            short = self.fontMetrics().elidedText(str(caption), Qt.TextElideMode.ElideRight, 220)
            link = button(short if wide else caption, on_click, "link", caption)
            self.buttons.append(link)
            link.setMinimumWidth(20)
            body.addWidget(link, 0, Qt.AlignmentFlag.AlignLeft)
        margin = (8, 2, 4, 2) if level == "info" else (8, 4, 4, 4)
        self.row = hbox(sign, body, parent=self, margin=margin, spacing=7, grow=body)
        if not wide:
            self.row.setAlignment(sign, Qt.AlignmentFlag.AlignTop)


class NoticeList(QWidget):
    """A column of notices. It does not scroll, and is hidden while it is empty."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.notices, self.messages = session, list[Notice](), list[MessageBar]()
        self._column = vbox(parent=self, spacing=2)
        self.hide()

    def show_notices(self, notices: Iterable[Notice]) -> None:
        if (notices := list(notices)) != self.notices:
            self.notices = notices
            self.messages = [MessageBar(n.text, n.level, self._actions(n), True) for n in notices]
            refill(self._column, self.messages)
            self.setVisible(bool(notices))

    def _actions(self, notice: Notice) -> list[Action]:
        fixes = fix_actions([notice.fix], self.session.apply_fix)
        if not notice.cells:
            return fixes
        caption = tr("Go to the next cell") if len(notice.cells) > 1 else tr("Go to the cell")
        return [(caption, partial(self.session.cells_wanted.emit, notice.cells)), *fixes]


class Decisions(QWidget):
    """Lists what was guessed, filled or left out. Its fold shares a line with `beside`."""

    def __init__(self, session: Session, beside: QWidget) -> None:
        super().__init__()
        self.list = NoticeList(session)
        self.area = scroll_area(self.list)
        self.fold = Fold(unfolded=True, body=self.area)
        vbox(hbox(self.fold, None, beside), self.area, parent=self, spacing=0)
        self.fold.hide()

    def show_notices(self, notices: Sequence[Notice]) -> None:
        """Show the warnings first, and then what can be reversed."""
        self.list.show_notices(sorted(notices, key=lambda n: (n.level != "warning", n.fix is None)))
        self.fold.setText(tr("What was decided ({count})", count=len(notices)))
        self.fold.setVisible(bool(notices))
        self.resizeEvent(None)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        needed = sum(m.heightForWidth(self.width()) + 2 for m in self.list.messages[:8])
        self.area.setFixedHeight(min(needed, TALLEST_DECISIONS))
