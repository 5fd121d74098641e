"""The grid's cells and headers, painted directly.

Qt's own delegate asks the model about every role of every cell, and its header asks about every
row once all are selected.
"""

from collections.abc import Iterable

from PySide6.QtCore import QPoint, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFont,
    QFontMetrics,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
)
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from engine.table.table import Role
from gui.panels.grid.fields import CellFlag, GridField, ResultField
from gui.panels.grid.model import GridModel, Sorting
from gui.panels.marker import marker_icon
from gui.platform.theme import colors, faded
from gui.widgets import LEFT, RIGHT, Index

# In pixels: the padding of text, and the room for a cluster's marker, for the sign of a filter,
# and for the margins and the arrow of a role's badge.
PADDING, MARKER_ROOM, FUNNEL_ROOM, BADGE_ROOM = 6, 14, 17, 22
CORNER = (0, 0), (6, 0), (0, 6)
ARROW_DOWN, ARROW_UP = ((-4, -2), (4, -2), (0, 2)), ((-4, 2), (4, 2), (0, -2))
FUNNEL = (-5, 0), (5, 0), (1, 5), (1, 10), (-1, 9), (-1, 5)


def flag_color(flag: CellFlag) -> str:
    fixed = {CellFlag.GAP: "#E0685A", CellFlag.FILLED: "#E6A417", CellFlag.CENSORED: "#9B6FD6"}
    return fixed.get(flag, colors().success if flag == CellFlag.CORRECTED else colors().error)


def paint_divider(painter: QPainter, frozen: QRect) -> None:
    """Draw the line at which the other columns slide under the frozen one."""
    x = frozen.left() or frozen.right()
    painter.fillRect(x, frozen.top(), 1, frozen.height(), QColor(colors().muted))


class CellDelegate(QStyledItemDelegate):
    """Paints a cell: its selection, membership, flag or cluster marker, and its text."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        grid, theme, rect = index.model(), colors(), option.rect
        assert isinstance(grid, GridModel)
        row_id, field = grid.at(index)
        left_out, inner = grid.content.why_left_out(row_id), rect.adjusted(PADDING, 0, -PADDING, 0)
        if left_out:
            painter.fillRect(rect, QColor(theme.window))
        if row_id >= 0:
            if grid.selected[row_id]:
                painter.fillRect(rect, QColor(theme.accent_tint))
            if flag := field.flag(row_id):
                painter.fillRect(rect, faded(flag_color(flag), 0.2))
                _paint_polygon(painter, CORNER, rect.left(), rect.top(), flag_color(flag))
            if isinstance(field, ResultField) and field.cell(row_id) is not None:
                value = float(field.result.values[row_id])
                if field.color:
                    painter.fillRect(rect, faded(field.color, 0.5 * value))
                if field.markers:
                    marker = marker_icon(field.markers[int(value)])
                    marker.paint(painter, inner.left() - 2, inner.center().y() - 5, 12, 12)
                    inner.adjust(MARKER_ROOM, 0, 0, 0)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, faded(theme.accent, 0.16))
        color = theme.foreground if field.used and not left_out else theme.muted
        _paint_text(painter, inner, grid.content.text(row_id, field), color, field.numeric)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(theme.accent))
            painter.drawRect(rect.adjusted(0, 0, -1, -1))


class RowHeader(QHeaderView):
    """Each row's number in the source: struck through if it is left out, and tinted if unusual."""

    def __init__(self, model: GridModel) -> None:
        super().__init__(Qt.Orientation.Vertical, sectionsClickable=True, minimumSectionSize=1)
        self.grid = model
        self.setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        numbers = self.grid.content.table.source_rows
        digits = max(len(str(numbers[-1] + 9)) if len(numbers) else 0, 2)  # totals may follow
        return QSize(self.fontMetrics().horizontalAdvance("0" * digits) + 2 * PADDING + 2, 0)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        content, theme, row_id = self.grid.content, colors(), int(self.grid.row_ids[section])
        left_out = content.why_left_out(row_id) is not None
        unusual = not left_out and content.row_remarks(row_id)
        background, color = theme.warning_tint if unusual else theme.window, theme.muted
        if row_id >= 0 and self.grid.selected[row_id]:
            background, color = theme.accent, theme.on_accent
        _paint_section(painter, rect, background)
        font = self.font()
        font.setStrikeOut(left_out)
        painter.setFont(font)
        number = str(content.source_row(row_id))
        _paint_text(painter, rect.adjusted(0, 0, -PADDING, 0), number, color, right=True)


class ColumnHeader(QHeaderView):
    """Each field's name, unit and role. A click on the role opens its menu; one above it sorts."""

    sort_requested = Signal(object)  # a Sorting, or None for the source's order
    menu_requested = Signal(int, QPoint)

    def __init__(self, model: GridModel) -> None:
        super().__init__(Qt.Orientation.Horizontal, minimumSectionSize=30, defaultSectionSize=88)
        self.grid, self.has_units = model, False
        self._pressed: QPoint | None = None
        self.name_font, self.small_font = QFont(self.font()), QFont(self.font())
        self.name_font.setWeight(QFont.Weight.DemiBold)
        self.small_font.setPointSizeF(max(self.font().pointSizeF() - 1, 8))
        self._line = self.fontMetrics().height()

    def sizeHint(self) -> QSize:
        return QSize(0, (2 + self.has_units) * self._line + 11)

    def width_for(self, field: GridField) -> int:
        name = QFontMetrics(self.name_font).horizontalAdvance(field.name)
        name += FUNNEL_ROOM * (field.key in self.grid.filtered)
        small = QFontMetrics(self.small_font).horizontalAdvance
        caption = small(field.caption) + (BADGE_ROOM - 4 if field.column else 0)
        return max(name, small(field.unit), caption) + 2 * PADDING + 2

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        field, theme, sorting = self.grid.content.fields[section], colors(), self.grid.sorting
        _paint_section(painter, rect, theme.window)
        top = QRect(rect.left() + PADDING, rect.top() + 3, rect.width() - 2 * PADDING, self._line)
        if sorting and sorting.key == field.key:
            painter.fillRect(rect.left(), rect.top(), rect.width(), 2, QColor(theme.accent))
            arrow = ARROW_DOWN if sorting.descending else ARROW_UP
            _paint_polygon(painter, arrow, rect.right() - 6, rect.top() + 8, theme.accent)
        if field.key in self.grid.filtered:
            top.adjust(0, 0, -FUNNEL_ROOM, 0)
            _paint_polygon(painter, FUNNEL, rect.right() - 17, rect.top() + 6, theme.accent)
        painter.setFont(self.name_font)
        _paint_text(painter, top, field.name, theme.foreground if field.used else theme.muted)
        painter.setFont(self.small_font)
        below = top.translated(0, self._line)
        _paint_text(painter, below, field.unit if field.column else field.caption, theme.muted)
        if field.column and field.caption:
            self._paint_role(painter, rect, field, field.column.role)

    def frozen(self) -> tuple[int, int] | None:
        """The identifier's column and its left edge, while it is held in view at a side."""
        column, room = self.grid.content.id_column, self.viewport().width()
        if column is None or 2 * (width := self.sectionSize(column)) > room:
            return None
        left = self.sectionViewportPosition(column)
        return None if 0 <= left <= room - width else (column, 0 if left < 0 else room - width)

    def column_at(self, x: int) -> int:
        if (frozen := self.frozen()) and 0 <= x - frozen[1] < self.sectionSize(frozen[0]):
            return frozen[0]
        return self.logicalIndexAt(x)

    def left_of(self, column: int) -> int:
        frozen = self.frozen()
        return frozen[1] if frozen and frozen[0] == column else self.sectionViewportPosition(column)

    def open_menu(self, column: int) -> None:
        if column >= 0:
            corner = QPoint(max(self.left_of(column), 0), self.height())
            self.menu_requested.emit(column, self.mapToGlobal(corner))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.open_menu(self.column_at(event.x()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if frozen := self.frozen():
            with QPainter(self.viewport()) as painter:
                rect = QRect(frozen[1], 0, self.sectionSize(frozen[0]), self.height())
                self.paintSection(painter, rect, frozen[0])
                paint_divider(painter, rect)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        resizing = self.testAttribute(Qt.WidgetAttribute.WA_SetCursor)
        is_click = event.button() == Qt.MouseButton.LeftButton and not resizing
        self._pressed = event.position().toPoint() if is_click else None
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.testAttribute(Qt.WidgetAttribute.WA_SetCursor):  # on the edge of a column
            super().mouseDoubleClickEvent(event)
        else:
            self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point, self._pressed = self._pressed, None
        if point is None or (section := self.column_at(point.x())) < 0:
            return
        field, now = self.grid.content.fields[section], self.grid.sorting
        on_role = point.y() >= self.height() - self._line - 7
        if event.modifiers() != Qt.KeyboardModifier.NoModifier:
            self.sectionPressed.emit(section)  # upon which the view marks the column
        elif on_role and field.column:
            self.open_menu(section)
        elif now is None or now.key != field.key:
            self.sort_requested.emit(Sorting(field.key))
        else:  # from ascending to descending, and from there to the source's order
            self.sort_requested.emit(None if now.descending else Sorting(field.key, True))

    def _paint_role(self, painter: QPainter, rect: QRect, field: GridField, role: Role) -> None:
        theme, height = colors(), self._line + 1
        by_role = {Role.FEATURE: theme.accent if field.used else theme.warning}
        by_role |= dict.fromkeys((Role.LABEL, Role.CATEGORY), theme.success)
        by_role |= {Role.ID: theme.foreground, Role.WEIGHT: theme.warning}
        color = by_role.get(role, theme.muted)
        width = painter.fontMetrics().horizontalAdvance(field.caption) + BADGE_ROOM
        badge = QRect(0, 0, min(width, rect.width() - 8), height)
        badge.moveTo(rect.left() + 4, rect.bottom() - height - 3)
        outline = QPainterPath()
        outline.addRoundedRect(badge, 4, 4)
        _paint_path(painter, outline, faded(color, 0.13 if field.used else 0.07))
        _paint_text(painter, badge.adjusted(5, 0, 6 - BADGE_ROOM, 0), field.caption, color)
        if self.grid.content.editable:
            _paint_polygon(painter, ARROW_DOWN, badge.right() - 7, badge.center().y() + 1, color)


def _paint_section(painter: QPainter, rect: QRect, color: str) -> None:
    painter.fillRect(rect, QColor(color))
    painter.setPen(QColor(colors().border))
    painter.drawPolyline([rect.topRight(), rect.bottomRight(), rect.bottomLeft()])


def _paint_text(painter: QPainter, rect: QRect, text: str, color: str, right: bool = False) -> None:
    painter.setPen(QColor(color))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
    painter.drawText(rect, RIGHT if right else LEFT, shown)


def _paint_polygon(painter: QPainter, corners: Iterable, x: int, y: int, color: str) -> None:
    path = QPainterPath()
    path.addPolygon([QPointF(x + across, y + down) for across, down in corners])
    _paint_path(painter, path, QColor(color))


def _paint_path(painter: QPainter, path: QPainterPath, color: QColor) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillPath(path, color)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
