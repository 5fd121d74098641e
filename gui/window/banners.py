"""Messages across the top of the window, one for each topic."""

from collections.abc import Iterable, Sequence
from functools import partial, reduce

from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.core.messages import Text, tr
from gui.panels.notices import MessageBar, Offer
from gui.widgets import fill, tool_button


def joined(sentences: Iterable[Text]) -> Text:
    return reduce(lambda a, b: Text("{first} {second}", first=a, second=b), sentences)


class Banners(QWidget):
    """Give it `Text`s, so that `redraw` can show them in another language."""

    def __init__(self) -> None:
        super().__init__()
        self.messages: dict[str, MessageBar] = {}
        self._posts: dict[str, tuple[object, str, Sequence[Offer]]] = {}
        self._column = fill(QVBoxLayout(self), margin=6, spacing=4)
        self._column.setContentsMargins(8, 6, 8, 0)
        self.hide()

    def post(self, topic: str, text: object, level: str, choices: Sequence[Offer] = ()) -> None:
        self.withdraw(topic)
        self._posts[topic] = text, level, choices
        self.messages[topic] = message = MessageBar(text, level, choices, wide=True)
        dismiss = tool_button(tr("Dismiss"), partial(self.withdraw, topic), "close")
        message.row.addWidget(dismiss)
        message.row.setContentsMargins(10, 3, 4, 3)
        self._column.addWidget(message)
        self.show()

    def withdraw(self, topic: str) -> None:
        if self._posts.pop(topic, None):
            message = self.messages.pop(topic)
            message.hide()
            message.deleteLater()
        self.setVisible(bool(self._posts))

    def redraw(self) -> None:
        for topic, post in list(self._posts.items()):
            self.post(topic, *post)
