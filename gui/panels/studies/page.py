"""What all studies share: a sentence, a start button, progress, and room for the outcome."""

from collections.abc import Collection, Mapping
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QGridLayout, QProgressBar, QWidget

from engine import options
from engine.core.messages import Fix, Text, tr
from engine.result import Result
from gui.panels.base import Panel
from gui.plots.canvas import Canvas
from gui.state.jobs import Job, Work
from gui.state.session import Session
from gui.widgets import button, check_box, frame, hbox, label, scroll_area, vbox

PROGRESS_STEPS = 1000


class StudyPage(Panel):
    """The page of one study, which first runs the present settings if need be.

    A subclass adds its widgets to the layouts `choices`, `controls` and `column`.
    """

    def __init__(self, session: Session, name: str, purpose: str, caption: str) -> None:
        super().__init__(session, session.result_changed, session.styles_changed)
        self.name = name  # of the attribute of `Result` that keeps the outcome
        self.job: Job | None = None  # the one that this page has started
        self.shown: Any = None  # the study
        self._waiting = False  # for the run that the study needs
        self.start_button = button(caption, self.start, "primary")
        self.cancel_button = button(tr("Cancel"), session.jobs.cancel)
        self.cancel_button.setMinimumHeight(self.start_button.sizeHint().height())
        self.bar = QProgressBar(maximum=PROGRESS_STEPS, textVisible=False)
        self.controls = hbox(self.start_button, self.cancel_button, self.bar, None, spacing=8)
        self.controls.setStretchFactor(self.bar, 100)
        self.choices, self.column = vbox(), vbox(spacing=8)
        self.outcome = frame(self.column)
        parts = label(purpose, "muted", wrap=True), self.choices, self.controls, self.outcome
        self.area = scroll_area(frame(vbox(*parts, None, margin=8, spacing=8)))
        vbox(self.area, parent=self)
        session.result_changed.connect(self._start_after_run)
        session.jobs.changed.connect(self._show_job)
        session.jobs.progressed.connect(self._show_job)
        self._show_job()

    def work(self, result: Result) -> Work:
        """The study's work, with the values that the page's controls have now."""
        raise NotImplementedError

    def show_study(self, study: Any, result: Result) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        result = self.session.result
        study = getattr(result, self.name, None)
        self.outcome.setVisible(study is not None)
        if result and study is not None:
            self.show_study(study, result)
            for canvas in self.findChildren(Canvas):
                canvas.inputs, canvas.start_job = result.inputs, self.session.start
            if study is not self.shown and self.job and self.choices.count():
                QTimer.singleShot(50, self, self._scroll_past_choices)  # once it is laid out
        self.shown = study

    def start(self) -> None:
        session = self.session
        if session.result and not session.out_of_date:
            session.study(self.name, self.work(session.result))
        else:
            session.run()
            self._waiting = session.busy
        self._follow_newest_job()

    def adopt(self, fix: Fix, *kept: str) -> None:
        """Show the run for one of the study's entries. It gets this study and the `kept` ones."""
        session, result = self.session, self.session.result
        assert result
        studies = {name: getattr(result, name) for name in (self.name, *kept)}
        if self.name != "scan":  # the other studies keep what the run chose automatically
            settled = {k: v for k, v in result.settings.items() if v != result.asked[k]}
            changes = {"transform": result.settings.transform, **settled, **fix.changes}
            fix = replace(fix, changes=changes)
        wanted = options.changed(options.apply_fix(session.settings, fix))
        for index, run in enumerate(session.runs):
            same_study = getattr(run, self.name) is studies[self.name]
            if same_study and options.changed(run.asked) == wanted:
                session.jobs.cancel()
                session.show_run(index)
                return
        session.apply_fix(fix, keep=studies)
        self._follow_newest_job()

    def _start_after_run(self) -> None:
        if self._waiting and self.job and self.job.wanted and not self.session.out_of_date:
            self._waiting = False
            self.start()

    def _scroll_past_choices(self) -> None:
        self.area.verticalScrollBar().setValue(self.start_button.y() - 4)

    def _follow_newest_job(self) -> None:
        self.job = next(reversed(self.session.jobs.jobs), None)
        self._show_job()

    def _show_job(self) -> None:
        if self.job not in self.session.jobs.jobs:
            self.job, self._waiting = None, False
        buttons = self.start_button, self.cancel_button
        shown, hidden = reversed(buttons) if self.job else buttons
        shown.show()
        if hidden.hasFocus():
            shown.setFocus()
        hidden.hide()
        self.bar.setVisible(self.job is not None)
        self.bar.setValue(round(PROGRESS_STEPS * self.job.share) if self.job else 0)


class Checklist(QWidget):
    """Check boxes in two columns, each with a label and a tooltip. At least one stays checked."""

    def __init__(self, choices: Mapping[str, tuple[Text, Text]], checked: Collection[str]) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        grid, height = QGridLayout(self), (len(choices) + 1) // 2
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for place, (name, (text, tip)) in enumerate(choices.items()):
            self.boxes[name] = box = check_box(text, name in checked, tip)
            box.setMinimumWidth(100)
            box.clicked.connect(self._keep_one)
            grid.addWidget(box, place % height, place // height, Qt.AlignmentFlag.AlignVCenter)

    @property
    def checked(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]

    def _keep_one(self) -> None:
        if not self.checked and isinstance(box := self.sender(), QCheckBox):
            box.setChecked(True)
