"""The bars around the window's pages: the toolbar, the message banners and the status bar."""

import time
from collections.abc import Iterable, Mapping, Sequence
from functools import partial, reduce

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QProgressBar, QStatusBar, QToolBar, QWidget

from engine.core.messages import Text, tr
from gui.panels.notices import Action, MessageBar
from gui.panels.setup.used import run_title
from gui.state.jobs import Job
from gui.state.session import Session
from gui.widgets import ComboBox, button, discard, frame, hbox, label, tool_button, tooltip, vbox

PROGRESS_STEPS = 1000
CLOCK_FROM = 3  # seconds of work, after which they are counted on screen


class ToolBar(QToolBar):
    """The commonest commands, the list of runs once there are two, and the menu of languages."""

    def __init__(self, session: Session, commands: Mapping[str, QAction], languages: QMenu) -> None:
        super().__init__(movable=False, iconSize=QSize(18, 18))
        self.session = session
        self.toggleViewAction().setVisible(False)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for name, text in (("open", tr("Open")), ("save", tr("Save"))):
            commands[name].setIconText(text)
            self.addAction(commands[name])
        self.addSeparator()
        for name in ("undo", "redo"):
            commands[name].setPriority(QAction.Priority.LowPriority)  # so that it has no text
            self.addAction(commands[name])
        self.addWidget(frame(hbox(None)))
        tip = tr("Go back to an earlier run and its settings.")
        self.history = ComboBox(tr("History of runs"), tip)
        self.history.setFixedWidth(330)
        self.history.activated.connect(session.show_run)
        self._history_action = self.addWidget(self.history)
        globe = tool_button(languages.title(), lambda: None, "language")
        globe.setMenu(languages)
        globe.setPopupMode(globe.ToolButtonPopupMode.InstantPopup)
        self.addWidget(globe)
        session.result_changed.connect(self._list_runs)
        self._list_runs()

    def _list_runs(self) -> None:
        runs, current = self.session.runs, self.session.state.current
        self.history.clear()
        for index, run in enumerate(runs):
            self.history.addItem(title := run_title(index + 1, run))
            self.history.setItemData(index, tooltip(title), Qt.ItemDataRole.ToolTipRole)
        self.history.setCurrentIndex(-1 if current is None else current)
        self._history_action.setVisible(len(runs) > 1)
        self.history.setEnabled(current is not None)


def joined(sentences: Iterable[Text]) -> Text:
    """The sentences as one `Text`, which can still be shown in another language."""
    return reduce(lambda a, b: Text("{first} {second}", first=a, second=b), sentences)


class Banners(QWidget):
    """Messages across the top of the window. A new one replaces that of the same topic."""

    def __init__(self) -> None:
        super().__init__()
        self.messages: dict[str, MessageBar] = {}
        self.posts: dict[str, tuple[object, str, Sequence[Action]]] = {}
        self._column = vbox(parent=self, margin=(8, 6, 8, 0), spacing=4)
        self.hide()

    def post(self, topic: str, text: object, level: str, actions: Sequence[Action] = ()) -> None:
        """Show a message. Pass `Text`s, so that `redraw` can show them in another language."""
        self.withdraw(topic)
        self.posts[topic] = text, level, actions
        self.messages[topic] = message = MessageBar(text, level, actions, wide=True)
        message.row.addWidget(tool_button(tr("Dismiss"), partial(self.withdraw, topic), "close"))
        message.row.setContentsMargins(10, 3, 4, 3)
        self._column.addWidget(message)
        self.show()

    def withdraw(self, topic: str) -> None:
        self.posts.pop(topic, None)
        discard(self.messages.pop(topic, None))
        self.setVisible(bool(self.messages))

    def redraw(self) -> None:
        for topic in list(self.messages):
            self.post(topic, *self.posts[topic])


class StatusBar(QStatusBar):
    """The size of the table and of the result, and the progress of a job with its Cancel."""

    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self.session = session
        self.facts, self.stage = label(role="muted"), label()
        self.facts.setIndent(6)
        self.facts.setMinimumWidth(1)
        self.bar = QProgressBar(maximum=PROGRESS_STEPS, textVisible=False)
        self.bar.setFixedWidth(220)
        cancel = button(tr("Cancel (Esc)"), session.jobs.cancel, "link")
        self.work = frame(hbox(self.stage, self.bar, cancel, margin=(0, 0, 6, 0), spacing=10))
        self.addWidget(self.facts, 1)
        self.addPermanentWidget(self.work)
        self.setFixedHeight(self.work.sizeHint().height() + 6)
        for signal in (session.state_changed, session.selection_changed, session.filter_changed):
            signal.connect(self._refresh)
        session.busy_changed.connect(self._refresh)
        session.jobs.progressed.connect(self._show_progress)
        self._refresh()

    def _refresh(self) -> None:
        session, facts = self.session, []
        if session.table is not None:
            facts.append(tr("{count:row|rows}", count=len(session.table)))
        if result := session.result:
            facts.append(tr("{count:feature|features}", count=len(result.model.pipeline.columns)))
            facts.append(tr("{count:cluster|clusters}", count=result.clusters))
        if session.visible_rows is not None:
            facts.append(tr("{count:,} shown", count=len(session.visible_rows)))
        if len(session.selection):
            facts.append(tr("{count:,} selected", count=len(session.selection)))
        self.facts.setText("  ·  ".join(facts))
        self.work.setVisible(session.busy)

    def _show_progress(self, job: Job) -> None:
        # The seconds count on while a library works without telling how far it is.
        seconds = int(time.monotonic() - job.requested)
        clock = tr("{seconds} s", seconds=seconds) if seconds >= CLOCK_FROM else ""
        self.stage.setText("  ·  ".join(filter(None, (str(job.stage or ""), clock))))
        self.bar.setMaximum(PROGRESS_STEPS if job.share > 0 else 0)  # 0 makes it sweep to and fro
        self.bar.setValue(round(job.share * PROGRESS_STEPS))
