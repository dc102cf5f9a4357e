"""Segmenting a folder. The window stays usable meanwhile."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QProgressBar,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from foveate_app import theme
from foveate_app.dialogs.choosers import choose_folder
from foveate_app.dialogs.messages import show_error
from foveate_app.document import Document
from foveate_app.tasks import Task, Tasks
from foveate_core.errors import FoveateError
from foveate_core.jobs.batch import Outcome, run_batch
from foveate_core.jobs.batch_plan import plan_batch
from foveate_core.work import Work

PURPOSE = (
    "Each image gets a segmentation that opens in Fiji, and a row for each class in summary.csv."
)

BEHIND = "Labels or settings have changed since the model was trained. Train again to use them."


class BatchDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document, tasks: Tasks) -> None:
        super().__init__(parent)
        self.setWindowTitle("Segment a folder")
        self._document, self._tasks = document, tasks
        self._task: Task | None = None
        self._done = self._total = 0
        self._suggestion = ""
        self.source = QLineEdit(placeholderText="Subfolders are included")
        self.target = QLineEdit()
        self.objects = QCheckBox("Also list every object with its area, in objects.csv")
        self.state, self.bar = (
            theme.text(PURPOSE, "paragraph"),
            QProgressBar(maximum=1000, textVisible=False),
        )
        self.failures = QListWidget()
        self.failures.setWordWrap(True)
        self.failures.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.behind = theme.text(BEHIND, "notice")
        self.start = QPushButton("Start", default=True)
        self.start.setProperty("primary", True)
        self.stop, self.reveal = (
            QPushButton(autoDefault=False),
            QPushButton("Open the results"),
        )
        self._inputs = QWidget()
        self._lay_out()
        self.source.textChanged.connect(self._suggest_target)
        self.target.textChanged.connect(self._refresh)
        self.start.clicked.connect(self._start)
        self.stop.clicked.connect(
            lambda: tasks.cancel(self._task) if self._is_running else self.hide()
        )
        self.reveal.clicked.connect(
            lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._out)))
        )
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._refresh)
        tasks.changed.connect(self._refresh)
        document.changed.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        grid, row, column = QGridLayout(self._inputs), QHBoxLayout(), QVBoxLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for index, (title, field) in enumerate(
            (("Images in", self.source), ("Save results in", self.target))
        ):
            browse = QPushButton("Choose…", autoDefault=False)
            browse.clicked.connect(lambda _=False, f=field, t=title: self._browse(f, t))
            field.setAccessibleName(title)
            for place, widget in enumerate((theme.text(title), field, browse)):
                grid.addWidget(widget, index, place)
        grid.addWidget(self.objects, 2, 1, 1, 2)
        row.addWidget(self.reveal)
        row.addStretch()
        row.addWidget(self.stop)
        row.addWidget(self.start)
        column.setContentsMargins(16, 16, 16, 16)
        column.setSpacing(12)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        for widget in (self.behind, self._inputs, self.state, self.bar, self.failures):
            column.addWidget(widget)
        column.addLayout(row)
        self._inputs.setMinimumWidth(620)
        self.bar.setFixedHeight(12)
        self.failures.hide()
        self.reveal.hide()

    @property
    def _is_running(self) -> bool:
        return self._task is not None and self._task.is_active

    @property
    def _out(self) -> Path:
        """A bare name is taken to lie beside the images."""
        return Path(self.source.text()).expanduser().parent / Path(self.target.text()).expanduser()

    def _browse(self, field: QLineEdit, title: str) -> None:
        if folder := choose_folder(self, title):
            field.setText(str(folder))

    def _suggest_target(self, source: str) -> None:
        if self.target.text() == self._suggestion:
            self._suggestion = f"{Path(source)} results" if source else ""
            self.target.setText(self._suggestion)
        self._refresh()

    def _start(self) -> None:
        project, with_objects = self._document.project, self.objects.isChecked()
        source, out = Path(self.source.text()).expanduser(), self._out

        def job(work: Work) -> None:
            if not source.exists():
                raise FoveateError(f'"{source}" does not exist. Choose the folder of images.')
            inputs = plan_batch([source], project.reading)
            self._total = len(inputs)
            run_batch(
                project,
                inputs,
                out,
                with_objects,
                [],
                lambda o: self._tasks.post(self._note, o),
                work,
            )

        self._done = self._total = 0
        self.failures.clear()
        self.failures.hide()
        self.reveal.hide()
        self._task = self._tasks.run("Segmenting a folder", job, self._finish, self._fail)
        self._timer.start()
        self._refresh()

    def _note(self, outcome: Outcome) -> None:
        self._done += 1
        if outcome.failure:
            self.failures.addItem(outcome.failure)
            self.failures.show()

    def _finish(self, _: None) -> None:
        failed = self.failures.count()
        words = f"Done: {theme.counted(self._done - failed, 'image')} segmented."
        self.state.setText(words + (f" {failed:,} failed:" if failed else ""))
        self.reveal.show()
        self.reveal.setFocus()
        self.show()

    def _fail(self, error: Exception) -> None:
        self.state.setText(PURPOSE)
        show_error(self if self.isVisible() else self.parentWidget() or self, error)

    def _refresh(self) -> None:
        task, is_running = self._task, self._is_running
        is_ready = self.source.text() and self.target.text() and self._document.project.model
        self.behind.setVisible(self._document.project.is_model_behind and not is_running)
        self._inputs.setEnabled(not is_running)
        self.start.setEnabled(bool(is_ready) and not (task and task.is_running))
        self.stop.setText("Cancel" if is_running else "Close")
        self.bar.setVisible(is_running)
        if task and is_running:
            self.bar.setValue(round(1000 * task.progress))
            self.state.setText(f"{self._done:,} of {theme.counted(self._total, 'image')} done.")
            return
        self._timer.stop()
        if task and task.is_cancelled:
            self.state.setText("Cancelled. Finished segmentations are kept; no table was written.")
