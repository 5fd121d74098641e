"""The clusters in words, renamed and recolored in place."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from engine.clustering.styles import PALETTE
from engine.core.messages import tr
from engine.presentation.tables.clusters import clusters_listing
from engine.result import Result
from gui.panels.clipboard import copy_listing
from gui.panels.listing_view import copy_button
from gui.panels.marker import marker_icon
from gui.platform.theme import colors
from gui.state.session import Session
from gui.widgets import add_item, button, fill, label, popup_menu, tool_button, tooltip

FIRST_CARDS, MORE_CARDS = 8, 25
LONGEST_NAME = 80


class ClusterCard(QFrame):
    def __init__(self, session: Session, cluster: int) -> None:
        super().__init__()
        self.session, self.cluster = session, cluster
        self.setProperty("role", "card")
        self.color = tool_button(tr("Change the color"))
        self.name = QLineEdit(maxLength=LONGEST_NAME)
        self.name.setAccessibleName(tr("Cluster name"))
        self.name.setToolTip(tooltip(tr("Click to give this cluster a name.")))
        self.name.setStyleSheet(
            "QLineEdit { font-weight: 600; border-color: transparent; }"
            f"QLineEdit:hover {{ border-color: {colors().border}; }}"
            f"QLineEdit:focus {{ border-color: {colors().accent}; }}"
        )
        self.rows = button("", self._select_members, "link")
        self.rows.setToolTip(tooltip(tr("Select these rows in the table and the plots.")))
        self.words, self.details = label(wrap=True), label(role="muted", wrap=True)
        for text in (self.words, self.details):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            text.setMinimumWidth(60)  # a long name must not widen the panel
        texts = fill(QVBoxLayout(), self.words, self.details, spacing=2)
        texts.setContentsMargins(38, 0, 4, 4)
        top = fill(QHBoxLayout(), self.color, self.name, self.rows, spacing=0)
        fill(QVBoxLayout(self), top, texts, margin=4, spacing=0)
        self.color.clicked.connect(self._offer_colors)
        self.name.editingFinished.connect(self._rename)

    def show_result(self, result: Result) -> None:
        portrait = result.description.clusters[self.cluster]
        self.color.setIcon(marker_icon(result.styles[self.cluster]))
        self.name.setText(result.names[self.cluster])
        self.name.setCursorPosition(0)
        self.rows.setText(
            tr("{count:row|rows} ({share:.0%})", count=portrait.size, share=portrait.share)
        )
        self.words.setText(str(portrait.words))
        details = [tr("Typical rows: {names}", names=portrait.typical_names)]
        if result.fuzzifier > 1:
            mean = tr("Mean membership {value:.2f}", value=portrait.mean_membership)
            details.append(f"·  {mean}".replace(" ", "\N{NO-BREAK SPACE}"))
        self.details.setText("  ".join(details))
        self.details.setVisible(portrait.size > 0)

    def recolor(self, color: QColor | str) -> None:
        self.session.restyle(self.cluster, color=QColor(color).name().upper())

    def _rename(self) -> None:
        result = self.session.result
        if result and self.name.isModified():
            self.name.setModified(False)
            name = self.name.text().strip()
            usual = tr("Cluster {number}", number=self.cluster + 1)
            self.name.setText(name or usual)
            self.session.restyle(self.cluster, name="" if name == usual else name)

    def _select_members(self) -> None:
        if result := self.session.result:
            self.session.select(result.prepared.rows[result.assignment.labels == self.cluster])

    def _offer_colors(self) -> None:
        assert self.session.result
        menu, style = popup_menu(self), self.session.result.styles[self.cluster]
        names = (
            *(tr("Blue"), tr("Orange"), tr("Green"), tr("Pink"), tr("Sky blue")),
            *(tr("Vermilion"), tr("Violet"), tr("Olive"), tr("Wine red"), tr("Teal")),
        )
        for name, color in zip(names, PALETTE, strict=True):
            add_item(menu, name, partial(self.recolor, color)).setIcon(
                marker_icon(replace(style, color=color))
            )
        menu.addSeparator()
        add_item(menu, tr("Another color…"), self._ask_for_color)
        menu.popup(self.color.mapToGlobal(self.color.rect().bottomLeft()))

    def _ask_for_color(self) -> None:
        if result := self.session.result:
            dialog = QColorDialog(QColor(result.styles[self.cluster].color), self)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.colorSelected.connect(self.recolor)
            dialog.open()


class ClusterCards(QWidget):
    """Cards are reused, so that the one being edited keeps the keyboard."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.cards, self._most = session, list[ClusterCard](), FIRST_CARDS
        self.more = button("", self._show_more, "link")
        self.copy_button = copy_button(self._copy)
        self._column = fill(QVBoxLayout(), spacing=5)
        hint = label(tr("Click a name or a color to change it."), "muted")
        hint.setMinimumWidth(1)
        top = fill(
            QHBoxLayout(),
            label(tr("Clusters"), "heading"),
            hint,
            None,
            self.copy_button,
            spacing=10,
        )
        fill(QVBoxLayout(self), top, self._column, self.more, spacing=3)

    def show_result(self, result: Result) -> None:
        count = min(result.clusters, self._most)
        for cluster in range(len(self.cards), count):
            self.cards.append(ClusterCard(self.session, cluster))
            self._column.addWidget(self.cards[-1])
        for card in self.cards:
            card.setVisible(card.cluster < count)
            if card.cluster < count:
                card.show_result(result)
        self.more.setText(tr("Show more clusters ({count} left)", count=result.clusters - count))
        self.more.setVisible(count < result.clusters)

    def _show_more(self) -> None:
        self._most += MORE_CARDS
        if result := self.session.result:
            self.show_result(result)

    def _copy(self) -> None:
        if result := self.session.result:
            copy_listing(clusters_listing(result))
