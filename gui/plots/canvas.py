"""The widget that shows a figure, and lets the user point, select, zoom, copy and save."""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace
from PySide6 import QtGui
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtWidgets import QMenu, QMessageBox, QRubberBand, QToolTip, QWidget

from engine.core.arrays import Bools
from engine.core.messages import InputError, Text, tr
from engine.table.table import Source
from gui.platform import preferences
from gui.plots.drawing import Axes, Hotspot, Surface, palette
from gui.plots.drawing.artists import paint_clipped
from gui.plots.drawing.print_style import DEFAULT_STYLE, PrintStyle
from gui.plots.export import MEDIA_TYPES, Printout
from gui.plots.figure import Figure, Placeholder
from gui.plots.print_dialog import FORMATS, LABELS_HELP, PrintDialog
from gui.state.document import NO_ROWS
from gui.state.jobs import Job
from gui.state.session import WRITE
from gui.widgets import add_item, file_to_write, popup_menu, tooltip

NOTHING = Placeholder(Text("Nothing to show yet."))
QUICK_DOTS = 4_000_000  # a larger PNG is saved in the background
DRAG_FROM, PAN_STEP = 4, 40  # pixels
ZOOM_STEP, WHEEL_NOTCH = 1.25, 120  # a factor, and Qt's angle for one notch of the wheel
LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
ZOOM_KEYS: dict[int, int] = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}
PAN_KEYS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (1, 0),
    Qt.Key.Key_Right: (-1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class Canvas(QWidget):
    """Shows one figure. Its accessible name is also the name of a saved file."""

    picked = Signal(object, bool)  # the table's rows, and whether they add to the selection
    clicked = Signal(object, bool)  # a hotspot's choice, and the same
    slid = Signal(object)  # the changes of settings that a slider asks for

    def __init__(self, name: str = "", minimum_height: int = 200) -> None:
        super().__init__(accessibleName=name or tr("Plot"), mouseTracking=True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, minimum_height)
        self.figure: Figure = NOTHING
        self.surface = Surface(0, 0)
        self.selected: Bools | None = None  # for each row of the table
        self.labeled = False  # whether points get their names
        self.outdated = False  # another figure is on its way, so this one is not laid out again
        self.inputs: tuple[Source, ...] = ()  # files that a saved figure must not replace
        self.start_job: Callable[[Job], None] | None = None
        # The tooltip for a row of the table, or with True for one of the new rows.
        self.row_text: Callable[[int, bool], str] = lambda row, new: ""
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self._pressed: QPointF | None = None
        self._last, self._dragging = QPointF(), False
        self._selected_at_press: Bools | None = None
        self._pixmap = QtGui.QPixmap()
        self._pixmap_shows: object = None

    @property
    def axes(self) -> list[Axes]:
        return self.surface.axes

    def show_figure(self, figure: Figure, keep_zoom: bool = False) -> None:
        limits = [axes.limits for axes in self.axes] if keep_zoom else []
        self.figure, self.outdated = figure, False
        surface = Surface(self.width(), self.height())
        self.surface = figure.having(labeled=self.labeled).render(surface, limits)
        self.show_selection(self.selected)

    def show_selection(self, selected: Bools | None) -> None:
        self.selected, styles = selected, palette.adapted(self.figure.styles)
        for axes in self.axes:
            axes.overlay = []
            if axes.link and selected is not None and (items := selected[axes.link.rows]).any():
                axes.overlay = axes.link.highlight(items, styles)
        self.update()

    def text_at(self, pixel: QPointF) -> str:
        for new in (True, False):
            if (row := self._row_at(pixel, new)) is not None:
                return self.row_text(row, new)
        return spot.text if (spot := self._hotspot_at(pixel)) else ""

    def as_print(self, style: PrintStyle, labeled: bool) -> Printout:
        limits = [axes.limits for axes in self.axes]
        return Printout.styled(self.figure.having(labeled=labeled), style, limits)

    def copy(self, kind: str = "png") -> None:
        """Put the figure on the clipboard, in the style of the last one that was saved."""
        style = PrintStyle.recalled()
        dpi = min(style.dpi, DEFAULT_STYLE.dpi)
        self.as_print(replace(style, dpi=dpi), self.labeled).copy(kind)

    def reset_zoom(self) -> None:
        for axes in self.axes:
            axes.set_limits()
        self.update()

    def fill_menu(self, menu: QMenu) -> None:
        for kind in MEDIA_TYPES:
            add_item(menu, tr("Copy as {format}", format=kind.upper()), partial(self.copy, kind))
        menu.addAction(tr("Save plot…"), self.ask_to_save)
        menu.addSeparator()
        if self.figure.point_names:
            add_item(menu, tr("Label the points"), self._toggle_labels, self.labeled, LABELS_HELP)
        if any(axes.zoomable for axes in self.axes):
            menu.addAction(tr("Reset zoom"), self.reset_zoom)

    def _toggle_labels(self) -> None:
        self.labeled = not self.labeled
        self.show_figure(self.figure, keep_zoom=True)

    def ask_to_save(self) -> None:
        labeled = self.labeled if self.figure.point_names else None
        dialog = PrintDialog(self, tr("Save plot"), self.as_print, labeled)
        dialog.chosen.connect(self._save)
        dialog.open()

    def _save(self, style: PrintStyle, labeled: bool, kind: str) -> None:
        printout, kinds = self.as_print(style, labeled), {f".{k}": str(FORMATS[k]) for k in FORMATS}
        suggestion = preferences.last_folder() / f"{self.accessibleName()}.{kind}"
        if not (path := file_to_write(self, tr("Save plot"), suggestion, kinds)):
            return
        save = partial(printout.save, path, self.inputs)
        if self.start_job and path.suffix.lower() == ".png" and printout.dot_count > QUICK_DOTS:
            stage = Text("Writing {name}", name=path.name)
            self.start_job(Job(save, lambda _: None, self._show_error, stage, WRITE))
            return
        try:
            save()
        except InputError as error:
            self._show_error(error)

    def _show_error(self, error: InputError) -> None:
        QMessageBox.warning(self, tr("Save plot"), tooltip(str(error)))

    def paintEvent(self, event: QEvent) -> None:
        # The figure is kept as a pixmap, so that a new selection does not paint all rows again.
        ratio, views = self.devicePixelRatio(), [axes.view for axes in self.axes]
        if (shows := (self.surface, self.size() * ratio, views)) != self._pixmap_shows:
            self._pixmap, self._pixmap_shows = QtGui.QPixmap(self.size() * ratio), shows
            self._pixmap.setDevicePixelRatio(ratio)
            self._pixmap.fill(palette.to_qcolor(palette.BACKGROUND))
            with QtGui.QPainter(self._pixmap) as painter:
                self.surface.paint(painter)
        with QtGui.QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._pixmap)
            for axes in self.axes:
                paint_clipped(axes.overlay, painter, axes.view)

    def resizeEvent(self, event: QEvent) -> None:
        if self.isVisible() and not self.outdated and self.surface.rect != QRectF(self.rect()):
            self.show_figure(self.figure, keep_zoom=True)

    def showEvent(self, event: QEvent) -> None:
        self.resizeEvent(event)

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        self._pressed = self._last = event.position()
        self._dragging, self._selected_at_press = False, self.selected

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        pixel = event.position()
        if self._pressed is None:
            text = self.text_at(pixel)
            QToolTip.showText(event.globalPosition().toPoint(), text and tooltip(text), self)
            return
        self._dragging |= (pixel - self._pressed).manhattanLength() > DRAG_FROM
        axes, left = self._axes_at(self._pressed), event.buttons() & LEFT
        if axes and axes.slider and left:
            axes.overlay = axes.slider.preview(axes.view.data_point(pixel).x())
        elif axes and axes.link and left and self._dragging:
            self._band.setGeometry(QRectF(self._pressed, pixel).normalized().toRect())
            self._band.show()
        elif axes and axes.zoomable and self._dragging:
            axes.pan(pixel - self._last)
        self._last = pixel
        self.update()

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent) -> None:
        start, end, self._pressed = self._pressed, event.position(), None
        self._band.hide()
        if start is None:
            return
        axes, left = self._axes_at(start), event.button() == LEFT
        adding = bool(event.modifiers() & ADDING)
        if event.button() == RIGHT and not self._dragging:
            self._show_menu(event.globalPosition().toPoint())
        elif left and axes and axes.slider:
            self.show_selection(self.selected)  # takes the slider's preview away
            self.slid.emit(axes.slider.changes(axes.view.data_point(end).x()))
        elif left and not self._dragging:
            self._click(start, adding)
        elif left and axes and (link := axes.link):
            area = axes.view.data_rect(QRectF(start, end))
            self.picked.emit(link.rows[link.inside(area)], adding)

    def mouseDoubleClickEvent(self, event: QtGui.QMouseEvent) -> None:
        """Reset the zoom, and restore the selection that the first click changed."""
        axes, before = self._axes_at(event.position()), self._selected_at_press
        if axes and axes.zoomable:
            self.reset_zoom()
            self.picked.emit(NO_ROWS if before is None else np.flatnonzero(before), False)

    def wheelEvent(self, event: QtGui.QWheelEvent) -> None:
        if (axes := self._axes_at(event.position())) and axes.zoomable:
            axes.zoom(ZOOM_STEP ** (event.angleDelta().y() / WHEEL_NOTCH), event.position())
            self.update()
        else:
            event.ignore()

    def keyPressEvent(self, event: QtGui.QKeyEvent) -> None:
        axes = next((axes for axes in self.axes if axes.zoomable), None)
        if event.matches(QtGui.QKeySequence.StandardKey.Copy):
            self.copy()
        elif axes and event.key() in ZOOM_KEYS:
            axes.zoom(ZOOM_STEP ** ZOOM_KEYS[event.key()], axes.rect.center())
        elif axes and event.key() in PAN_KEYS:
            axes.pan(QPointF(*PAN_KEYS[event.key()]) * PAN_STEP)
        elif axes and event.key() == Qt.Key.Key_Home:
            self.reset_zoom()
        else:
            event.ignore()
        self.update()

    def contextMenuEvent(self, event: QtGui.QContextMenuEvent) -> None:
        # The mouse's menu waits for the button's release, since dragging with that button pans.
        if event.reason() != event.Reason.Mouse:
            self._show_menu(event.globalPos())

    def _show_menu(self, position: QPoint) -> None:
        self.fill_menu(menu := popup_menu(self))
        menu.popup(position)

    def _click(self, pixel: QPointF, adding: bool) -> None:
        axes, spot = self._axes_at(pixel), self._hotspot_at(pixel)
        if (row := self._row_at(pixel)) is not None:
            self.picked.emit(np.array([row]), adding)
        elif spot and spot.choice is not None:
            self.clicked.emit(spot.choice, adding)
        elif axes and (link := axes.link):
            self.picked.emit(link.rows[link.inside(spot.area)] if spot else NO_ROWS, adding)

    def _axes_at(self, pixel: QPointF) -> Axes | None:
        return next((axes for axes in self.axes if axes.rect.contains(pixel)), None)

    def _row_at(self, pixel: QPointF, new: bool = False) -> int | None:
        if (axes := self._axes_at(pixel)) and (link := axes.new_link if new else axes.link):
            return link.row_at(axes.view, pixel)
        return None

    def _hotspot_at(self, pixel: QPointF) -> Hotspot | None:
        if axes := self._axes_at(pixel):
            return axes.hotspot_at(pixel)
        return next((s for s in self.surface.legend_hotspots if s.area.contains(pixel)), None)
