"""A card for each cluster, with its size and main facts, on which it is renamed or recolored."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QGridLayout, QLineEdit, QWidget

from engine.clustering.styles import PALETTE, Style
from engine.core.formats import format_number
from engine.core.messages import tr
from engine.result import Result
from gui import widgets
from gui.panels.marker import marker_icon
from gui.state.session import Session
from gui.widgets import add_item, button, hbox, label, tooltip, vbox

FIRST_CARDS, MORE_CARDS = 10, 25  # shown at first, and added by each click on “Show more”
LONGEST_NAME = 80
MOST_FACTS = 4
MARGINS = 70  # pixels beside and between two columns of facts


class ClusterCard(QWidget):
    """A cluster's color, name, size and facts. Enter in the empty name takes the suggested one."""

    def __init__(self, session: Session, cluster: int) -> None:
        super().__init__()
        self.session, self.cluster, self._suggestion = session, cluster, ""
        self.color = widgets.tool_button(tr("Change the color"), self._offer_colors)
        self.number, self.rows = label(role="heading"), label(role="muted")
        self.name = QLineEdit(maxLength=LONGEST_NAME)
        self.name.setProperty("role", "name")
        tip = tr("Type a name, or press Enter for the suggested one.")
        widgets.described(self.name, tr("Cluster name"), tip)
        self.facts = [widgets.selectable_label() for _ in range(MOST_FACTS)]
        self._grid = grid = QGridLayout()
        grid.setContentsMargins(23, 0, 0, 0)
        grid.setVerticalSpacing(0)
        grid.setHorizontalSpacing(14)
        grid.setColumnStretch(0, 1)
        self.color.setStyleSheet("padding: 0 1px;")
        top = hbox(self.color, self.number, self.name, self.rows, spacing=2)
        vbox(top, grid, parent=self, spacing=0)
        self.name.returnPressed.connect(self._take_suggestion)
        self.name.editingFinished.connect(self._rename)

    def show_result(self, result: Result, most_facts: int, across: int) -> None:
        summary, style = result.description.clusters[self.cluster], result.styles[self.cluster]
        self.color.setIcon(marker_icon(style))
        self.number.setText(str(self.cluster + 1) if style.name else result.names[self.cluster])
        self._suggestion = result.description.suggested_names[self.cluster][:LONGEST_NAME]
        self.name.setPlaceholderText(self._suggestion or tr("Type a name"))
        if not self.name.isModified():
            self.name.setText(style.name)
            self.name.setCursorPosition(0)
        size = tr("{count:row|rows} ({share:.0%})", count=summary.size, share=summary.share)
        if result.field_fit:
            area = result.field_fit.areas[self.cluster]
            share = area / result.field_fit.areas.sum()
            size = tr("{area} ha ({share:.0%})", area=format_number(area), share=share)
        self.rows.setText(size)
        names = [*map(result.table.distinct_name, summary.typical)]
        typical = tr("Typical rows: {names}", names=names)
        self.rows.setToolTip(tooltip(typical) if summary.size else "")
        self.number.setToolTip(tooltip("\n".join(map(str, summary.facts))))
        facts = summary.facts[:most_facts]
        self._grid.setColumnStretch(1, across - 1)
        for place, widget in enumerate(self.facts):
            self._grid.removeWidget(widget)
            self._grid.addWidget(widget, *divmod(place, across))
            widget.setText(str(facts[place]) if place < len(facts) else "")
            widget.setVisible(place < len(facts))

    def recolor(self, color: QColor | str) -> None:
        self.session.restyle(self.cluster, color=QColor(color).name().upper())

    def _take_suggestion(self) -> None:
        if not (self.name.text() or self.name.isModified()):
            self.session.restyle(self.cluster, name=self._suggestion)

    def _rename(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self.session.restyle(self.cluster, name=self.name.text().strip())

    def _offer_colors(self) -> None:
        assert self.session.result
        menu, style = widgets.popup_menu(self), self.session.result.styles[self.cluster]
        names = (
            *(tr("Blue"), tr("Orange"), tr("Green"), tr("Pink"), tr("Sky blue")),
            *(tr("Vermilion"), tr("Violet"), tr("Olive"), tr("Wine red"), tr("Teal")),
        )
        for name, color in zip(names, PALETTE, strict=True):
            action = add_item(menu, name, partial(self.recolor, color))
            action.setIcon(marker_icon(replace(style, color=color)))
        menu.addSeparator()
        add_item(menu, tr("Another color…"), partial(self._ask_for_color, style))
        menu.popup(self.color.mapToGlobal(self.color.rect().bottomLeft()))

    def _ask_for_color(self, style: Style) -> None:
        if (color := QColorDialog.getColor(QColor(style.color), self)).isValid():
            self.recolor(color)


class ClusterCards(QWidget):
    """The cards of all clusters. They are reused, so that an edited one keeps the focus."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.cards, self._most = session, list[ClusterCard](), FIRST_CARDS
        self.most_facts, self.room = MOST_FACTS, 0  # for each cluster, and the width for them
        self.more = button("", self._show_more, "link")
        self.adopt = button(tr("Use the suggested names"), self._adopt_names, "link")
        self._column = vbox(spacing=2)
        card = widgets.frame(vbox(self._column, self.more, margin=6, spacing=3), "card")
        top = hbox(label(tr("What was found"), "heading"), None, self.adopt)
        vbox(top, card, parent=self, spacing=1)

    def show_result(self, result: Result) -> None:
        count = min(result.clusters, self._most)
        for cluster in range(len(self.cards), count):
            self.cards.append(ClusterCard(self.session, cluster))
            self._column.addWidget(self.cards[-1])
        summaries = result.description.clusters[:count]
        facts = [str(fact) for summary in summaries for fact in summary.facts[: self.most_facts]]
        widest = max(map(self.fontMetrics().horizontalAdvance, facts), default=0)
        across = 2 if 2 * widest + MARGINS <= self.room else 1  # so that no fact wraps
        for card in self.cards:
            card.setVisible(card.cluster < count)
            if card.cluster < count:
                card.show_result(result, self.most_facts, across)
        self.more.setText(tr("Show more clusters ({count} left)", count=result.clusters - count))
        self.more.setVisible(count < result.clusters)
        self.adopt.setVisible(_with_suggested_names(result) != result.styles)

    def _show_more(self) -> None:
        self._most += MORE_CARDS
        if result := self.session.result:
            self.show_result(result)

    def _adopt_names(self) -> None:
        if result := self.session.result:
            styles = _with_suggested_names(result)
            self.session.commit(self.session.state.with_amended(result, styles=styles))


def _with_suggested_names(result: Result) -> tuple[Style, ...]:
    """The styles, with the suggested name for each cluster that has none."""
    pairs = zip(result.styles, result.description.suggested_names, strict=True)
    return tuple(replace(style, name=style.name or name[:LONGEST_NAME]) for style, name in pairs)
