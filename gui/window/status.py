"""The status bar: what the table holds, and the progress of work with its Cancel."""

import time

from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QStatusBar, QWidget

from engine.core.messages import Text, tr
from gui.state.session import Session
from gui.widgets import button, fill, label

STEPS = 1000
CLOCK_FROM = 3  # seconds


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self.session = session
        self.facts, self.stage = label(role="muted"), label()
        self.facts.setIndent(6)
        self.facts.setMinimumWidth(1)
        self.bar = QProgressBar(maximum=STEPS, textVisible=False)
        self.bar.setFixedWidth(220)
        self.cancel_button = button(tr("Cancel (Esc)"), session.cancel, "link")
        self.work = QWidget()
        fill(
            QHBoxLayout(self.work), self.stage, self.bar, self.cancel_button, spacing=10
        ).setContentsMargins(0, 0, 6, 0)
        self.addWidget(self.facts, 1)
        self.addPermanentWidget(self.work)
        self.setFixedHeight(self.work.sizeHint().height() + 6)
        for signal in (session.state_changed, session.selection_changed, session.filter_changed):
            signal.connect(self._show_facts)
        session.busy_changed.connect(self._show_busy)
        session.progressed.connect(self._show_progress)
        self._show_facts()
        self._show_busy()

    def _show_facts(self) -> None:
        session, table = self.session, self.session.table
        facts = []
        if table is not None:
            facts.append(tr("{count:row|rows}", count=len(table)))
        if result := session.result:
            facts.append(tr("{count:feature|features}", count=len(result.model.pipeline.columns)))
            facts.append(tr("{count:cluster|clusters}", count=result.clusters))
        if session.visible_rows is not None:
            facts.append(tr("{count:,} shown", count=len(session.visible_rows)))
        if len(session.selection):
            facts.append(tr("{count:,} selected", count=len(session.selection)))
        self.facts.setText("  ·  ".join(facts))

    def _show_busy(self) -> None:
        self.work.setVisible(self.session.busy)

    def _show_progress(self, share: float, stage: Text | None) -> None:
        """The seconds count on while a library works without telling how far it is."""
        job = self.session.jobs.current
        seconds = int(time.monotonic() - job.requested) if job else 0
        clock = tr("{seconds} s", seconds=seconds) if seconds >= CLOCK_FROM else ""
        self.stage.setText("  ·  ".join(filter(None, (str(stage or ""), clock))))
        self.bar.setMaximum(STEPS if share > 0 else 0)  # 0 makes it sweep to and fro
        self.bar.setValue(round(share * STEPS))
