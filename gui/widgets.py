"""Small widgets, layouts and dialogs. A widget's `role` picks its look in resources/window.qss."""

import html
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStyleOptionViewItem,
    QStylePainter,
    QToolButton,
    QWidget,
)

from engine.core.messages import tr
from engine.files.atomic import free_name
from gui.platform import preferences
from gui.platform.theme import icon

Widget = TypeVar("Widget", bound=QWidget)
Callback = Callable[[], object]
LayoutItem = QWidget | QLayout | int | None  # an int is a gap in pixels, and None a stretch
Index = QModelIndex | QPersistentModelIndex
DialogButton = QDialogButtonBox.StandardButton
ItemRole = Qt.ItemDataRole
DISPLAY = ItemRole.DisplayRole
ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
WRAPPED_TOOLTIP_FROM = 40  # characters in a line


def escape_mnemonic(text: object) -> str:
    """The text for a button or a menu, escaped so that `&` marks no shortcut."""
    return str(text).replace("&", "&&")


def tooltip(text: object) -> str:
    """The text as escaped HTML, since Qt would take text such as `<LOD` for a tag."""
    wrapping = "pre-wrap" if max(map(len, str(text).split("\n"))) > WRAPPED_TOOLTIP_FROM else "pre"
    return f"<p style='white-space: {wrapping}'>{html.escape(str(text))}</p>" if text else ""


def described(widget: Widget, name: object = "", tip: object = "") -> Widget:
    """Give a widget a name for screen readers and a tooltip, and return it."""
    widget.setAccessibleName(str(name))
    widget.setToolTip(tooltip(tip))
    return widget


def label(text: object = "", role: str = "", wrap: bool = False) -> QLabel:
    """A label of plain text, never markup. Roles: title, heading, muted, warning, error."""
    widget = QLabel(str(text), textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def selectable_label(role: str = "") -> QLabel:
    """A label for sentences, which wrap and can be copied."""
    widget = label(role=role, wrap=True)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    widget.setMinimumWidth(60)  # a long word must not widen the panel
    return widget


def button(text: object, on_click: Callback, role: str = "", tip: object = "") -> QPushButton:
    """A push button. Roles: primary, link, field, tile."""
    widget = described(QPushButton(escape_mnemonic(text), autoDefault=False), tip=tip)
    widget.setProperty("role", role)
    widget.clicked.connect(lambda: on_click())
    if role in ("link", "tile"):
        widget.setCursor(Qt.CursorShape.PointingHandCursor)
    return widget


def tool_button(
    text: object, on_click: Callback, icon_name: str = "", tip: object = ""
) -> QToolButton:
    """A flat button. If it has an icon, its text serves screen readers and as its tooltip."""
    widget = described(QToolButton(), tip=tip or text)
    widget.setText(escape_mnemonic(text))
    widget.clicked.connect(lambda: on_click())
    if icon_name:
        widget.setIcon(icon(icon_name))
    return widget


def check_box(text: object, checked: object, tip: object = "") -> QCheckBox:
    widget = described(QCheckBox(escape_mnemonic(text)), tip=tip)
    widget.setChecked(bool(checked))
    return widget


def check_state(checked: object) -> Qt.CheckState:
    return Qt.CheckState.Checked if checked else Qt.CheckState.Unchecked


def popup_menu(parent: QWidget) -> QMenu:
    menu = QMenu(parent, toolTipsVisible=True)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def add_item(
    menu: QMenu, text: object, on_click: Callback, checked: bool | None = None, tip: object = ""
) -> QAction:
    """Add an action to a menu. It is checkable unless `checked` is None."""
    action = menu.addAction(escape_mnemonic(text))
    action.triggered.connect(lambda: on_click())
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))
    action.setToolTip(tooltip(tip))
    return action


def fill(
    box: QBoxLayout,
    *items: LayoutItem,
    margin: int | tuple[int, int, int, int] = 0,  # left, top, right, bottom
    spacing: int = 6,
    grow: QWidget | QLayout | None = None,
) -> QBoxLayout:
    """Put items into a box layout. The item `grow` takes the spare room."""
    box.setContentsMargins(*((margin,) * 4 if isinstance(margin, int) else margin))
    box.setSpacing(spacing)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, int):
            box.addSpacing(item)
        elif isinstance(item, QLayout):
            box.addLayout(item, item is grow)
        else:
            box.addWidget(item, item is grow)
    return box


def hbox(*items: LayoutItem, parent: QWidget | None = None, **options: Any) -> QBoxLayout:
    """A row of items, with the options of `fill`. It becomes the layout of `parent`."""
    return fill(QBoxLayout(QBoxLayout.Direction.LeftToRight, parent), *items, **options)


def vbox(*items: LayoutItem, parent: QWidget | None = None, **options: Any) -> QBoxLayout:
    """A column of items, with the options of `fill`. It becomes the layout of `parent`."""
    return fill(QBoxLayout(QBoxLayout.Direction.TopToBottom, parent), *items, **options)


def frame(layout: QLayout, role: str = "") -> QFrame:
    """A widget that holds a layout. Roles: card, footer, and notice- with a level."""
    widget = QFrame()
    widget.setProperty("role", role)
    widget.setLayout(layout)
    return widget


def scroll_area(widget: QWidget) -> QScrollArea:
    """An area in which a widget scrolls up and down."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(widget)
    return area


def discard(*widgets: QWidget | None) -> None:
    """Hide widgets at once, and delete them when the present event is over."""
    for widget in filter(None, widgets):
        widget.hide()
        widget.deleteLater()


def refill(layout: QLayout, widgets: Iterable[QWidget] = ()) -> None:
    """Replace the widgets of a layout."""
    while item := layout.takeAt(0):
        discard(item.widget())
    for widget in widgets:
        layout.addWidget(widget)
        widget.show()  # at once, so that it can be measured


class Dialog(QDialog):
    """A dialog that is deleted when it closes. A subclass lays out its two `buttons`."""

    def __init__(self, parent: QWidget, title: object, ok: DialogButton = DialogButton.Ok) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(str(title))
        self.buttons = QDialogButtonBox(ok | DialogButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.ok = self.buttons.button(ok)


class TableModel(QAbstractTableModel):
    """A flat table model, whose subclass calls `reset` when its cells have moved."""

    shape = 0, 0  # rows and columns

    def reset(self, rows: int, columns: int) -> None:
        self.beginResetModel()
        self.shape = rows, columns
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.shape[1]


class _ComboItemDelegate(QStyledItemDelegate):
    """Gives a combo box's items more height, and draws its separators as lines."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        height = 9 if _is_separator(index) else option.fontMetrics.height() + 8
        return QSize(super().sizeHint(option, index).width(), height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if _is_separator(index):
            painter.fillRect(option.rect.adjusted(4, 4, -4, -4), option.palette.mid())
        else:
            super().paint(painter, option, index)


def _is_separator(index: Index) -> bool:
    return index.data(ItemRole.AccessibleDescriptionRole) == "separator"


class ComboBox(QComboBox):
    """A drop-down list that may be as narrow as `letters`, and ignores the mouse wheel."""

    def __init__(self, name: object = "", tip: object = "", letters: int = 6) -> None:
        super().__init__(minimumContentsLength=letters, maxVisibleItems=20)
        described(self, name, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setItemDelegate(_ComboItemDelegate(self))

    def set_items(self, texts: Iterable[str], current: str | None = None) -> None:
        """Replace the items, and show `current`, or else the same text as before, or the first."""
        current = current or self.currentText()
        self.clear()
        self.addItems(list(texts))
        self.setCurrentText(current)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint as Qt does, but end a text that does not fit with an ellipsis."""
        self.initStyleOption(option := QStyleOptionComboBox())
        if not self.isEditable():
            room = self.width() - 33  # less the padding and the arrow
            room -= 0 if option.currentIcon.isNull() else option.iconSize.width()
            elide = self.fontMetrics().elidedText
            option.currentText = elide(self.currentText(), Qt.TextElideMode.ElideRight, room)
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 700))
        super().showPopup()


class Segments(QWidget):
    """A row of buttons, one of which is down. Each choice is a name, a text and a tooltip."""

    def __init__(self, on_click: Callback, *choices: tuple[str, object, object]) -> None:
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        for name, text, tip in choices:
            self.buttons[name] = each = tool_button(text, on_click, tip=tip)
            each.setCheckable(True)
            each.setAutoExclusive(True)
        hbox(*self.buttons.values(), parent=self, spacing=2)
        self.buttons[choices[0][0]].setChecked(True)

    @property
    def current(self) -> str:
        return next(name for name, each in self.buttons.items() if each.isChecked())


class Fold(QToolButton):
    """A heading with an arrow, which shows or hides its `body` when it is clicked."""

    def __init__(self, text: object = "", *, body: QWidget, unfolded: bool = False) -> None:
        super().__init__()
        self.setText(escape_mnemonic(text))
        self.setCheckable(True)
        self.setChecked(unfolded)
        self.setProperty("role", "fold")
        self.setIconSize(QSize(13, 13))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggled.connect(self._turn_arrow)
        self._turn_arrow()
        self.toggled.connect(body.setVisible)
        if not unfolded:
            body.hide()

    def _turn_arrow(self) -> None:
        self.setIcon(icon("unfolded" if self.isChecked() else "folded"))


def file_to_open(parent: QWidget, title: str, kind: str, *suffixes: str) -> Path | None:
    """Ask for a file to open. `kind` describes the files with these suffixes."""
    filters = f"{kind} (*{' *'.join(suffixes)});;{tr('All files')} (*)"
    name, _ = QFileDialog.getOpenFileName(parent, title, str(preferences.last_folder()), filters)
    return Path(name) if name else None


def file_to_write(parent: QWidget, title: str, path: Path, kinds: Mapping) -> Path | None:
    """Ask where to save, suggesting `path`. `kinds` maps a suffix to its description."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    first = next((text for text, suffix in filters.items() if suffix == path.suffix), "")
    name, picked = QFileDialog.getSaveFileName(parent, title, str(path), ";;".join(filters), first)
    if not name or Path(name).suffix.lower() in kinds:
        return Path(name) if name else None
    # The dialog has not asked about replacing a file of this longer name.
    return free_name(name + filters.get(picked, path.suffix))
