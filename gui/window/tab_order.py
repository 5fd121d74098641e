"""Tab goes in reading order. Qt's own order is that in which the widgets were made."""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget


def move_focus(window: QWidget, forward: bool) -> bool:
    """To the next stop. False if the focus is at none of them."""
    stops, focus = list(tab_stops(window)), window.focusWidget()
    if focus not in stops:
        return False
    reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
    stops[(stops.index(focus) + (1 if forward else -1)) % len(stops)].setFocus(reason)
    return True


def tab_stops(parent: QWidget) -> Iterator[QWidget]:
    shown = [c for c in parent.children() if isinstance(c, QWidget) and c.isVisible()]
    for child in sorted(shown, key=cmp_to_key(_reading_order)):
        if child.isEnabled() and not child.isWindow():
            tabbable = child.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
            is_stop = tabbable and not isinstance(child, QTabWidget)
            yield from [child] if is_stop else tab_stops(child)


def _reading_order(first: QWidget, second: QWidget) -> int:
    a, b = first.geometry(), second.geometry()
    side_by_side = a.top() < b.bottom() and b.top() < a.bottom() and not a.intersects(b)
    return a.left() - b.left() if side_by_side else a.top() - b.top()
