"""What all studies share: a sentence, a start button, progress, and room for the outcome."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QHBoxLayout,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from engine import options
from engine.core.messages import Fix, Text, tr
from engine.result import Result
from gui.panels.base import Panel
from gui.plots.canvas import Canvas
from gui.state.jobs import Job, Work
from gui.state.session import Session
from gui.widgets import button, escape_mnemonic, fill, label, scroll_area, tooltip

STEPS = 1000


class StudyPage(Panel):
    """A study is of the present settings, so these are run first if need be."""

    field: str  # of `Result`, where the outcome is kept

    def __init__(self, session: Session, purpose: str, caption: str) -> None:
        super().__init__(session, session.result_changed, session.styles_changed)
        self._job: Job | None = None
        self._shown: Any = None
        self._waiting = False  # for the run that the study needs
        self.start_button = button(caption, self.start, "primary")
        self.cancel_button = button(tr("Cancel"), session.cancel)
        self.cancel_button.setMinimumHeight(self.start_button.sizeHint().height())
        self.bar = QProgressBar(maximum=STEPS, textVisible=False)
        self.choices = fill(QVBoxLayout())
        self.controls = fill(QHBoxLayout(), self.start_button, self.cancel_button, spacing=8)
        self.controls.addWidget(self.bar, 100)
        self.controls.addStretch(1)
        self.outcome = QWidget()
        self.column = fill(QVBoxLayout(self.outcome), spacing=8)
        page = QWidget()
        intro = label(purpose, "muted", wrap=True)
        parts = (intro, self.choices, self.controls, self.outcome)
        fill(QVBoxLayout(page), *parts, None, margin=8, spacing=8)
        self.area = scroll_area(page)
        fill(QVBoxLayout(self), self.area)
        session.result_changed.connect(self._continue)
        session.jobs.changed.connect(self._show_work)
        session.jobs.progressed.connect(self._show_progress)
        self._show_work()

    @property
    def working(self) -> bool:
        return self._job is not None

    def work(self, result: Result) -> Work:
        """Made in the GUI thread, from the page's controls."""
        raise NotImplementedError

    def show_study(self, study: Any, result: Result) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        result = self.session.result
        study = getattr(result, self.field, None)
        self.outcome.setVisible(study is not None)
        if result and study is not None:
            self.show_study(study, result)
            for canvas in self.findChildren(Canvas):
                canvas.inputs, canvas.start_job = result.inputs, self.session.start
            if study is not self._shown and self.working and self.choices.count():
                QTimer.singleShot(50, self, self._scroll_past_choices)  # once it is laid out
        self._shown = study

    def start(self) -> None:
        session = self.session
        if session.result and not session.out_of_date:
            session.study(self.field, self.work(session.result))
        else:
            session.run()
            self._waiting = session.busy
        self._watch()

    def adopt(self, fix: Fix, *kept: str) -> None:
        """Show one of the study's entries, with this study and the `kept` ones still at hand."""
        session, result = self.session, self.session.result
        assert result
        studies = {field: getattr(result, field) for field in (self.field, *kept)}
        if self.field != "scan":  # these studies vary what the run came to, not what was asked
            settled = {k: v for k, v in result.settings.items() if v != result.asked[k]}
            fix = replace(
                fix, changes={"transform": result.settings.transform, **settled, **fix.changes}
            )
        wanted = options.changed(options.apply_fix(session.settings, fix))
        for index, run in enumerate(session.runs):
            same_study = getattr(run, self.field) is studies[self.field]
            if same_study and options.changed(run.asked) == wanted:
                session.cancel()
                session.show_run(index)
                return
        session.apply_fix(fix, keep=studies)
        self._watch()

    def _continue(self) -> None:
        if self._waiting and self._job and self._job.wanted and not self.session.out_of_date:
            self._waiting = False
            self.start()

    def _scroll_past_choices(self) -> None:
        self.area.verticalScrollBar().setValue(self.start_button.y() - 4)

    def _watch(self) -> None:
        self._job = next(reversed(self.session.jobs.jobs), None)
        self.bar.setValue(0)
        self._show_work()

    def _show_work(self) -> None:
        working = self._job in self.session.jobs.jobs
        if not working:
            self._job, self._waiting = None, False
        if working != self.start_button.isHidden():
            had_focus = self.start_button.hasFocus() or self.cancel_button.hasFocus()
            shown = self.cancel_button if working else self.start_button
            shown.show()
            if had_focus:
                shown.setFocus()
        self.start_button.setVisible(not working)
        self.cancel_button.setVisible(working)
        self.bar.setVisible(working)

    def _show_progress(self) -> None:
        if self._job:
            self.bar.setValue(round(STEPS * self._job.share))


class Checklist(QWidget):
    """Choices in two columns, at least one of which stays checked."""

    def __init__(
        self, choices: Mapping[str, tuple[Text, object]], checked: tuple[str, ...]
    ) -> None:
        """Each choice has a label and a tooltip."""
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        grid, height = QGridLayout(self), (len(choices) + 1) // 2
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for place, (name, (text, tip)) in enumerate(choices.items()):
            self.boxes[name] = box = QCheckBox(escape_mnemonic(text))
            box.setChecked(name in checked)
            box.setToolTip(tooltip(tip))
            box.setMinimumWidth(100)
            box.clicked.connect(self._keep_one)
            grid.addWidget(box, place % height, place // height, Qt.AlignmentFlag.AlignVCenter)

    @property
    def checked(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]

    def _keep_one(self) -> None:
        if not self.checked and isinstance(box := self.sender(), QCheckBox):
            box.setChecked(True)
