"""The status bar: what is under the pointer, and the progress of long work."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QToolButton

from foveate_app import theme
from foveate_app.canvas.canvas import Canvas
from foveate_app.document import Document
from foveate_app.tasks import Task, Tasks


class Status(QStatusBar):
    def __init__(self, document: Document, tasks: Tasks, canvas: Canvas) -> None:
        super().__init__()
        self._document, self._tasks, self._layers = document, tasks, canvas.layers
        self._facts, self._title = theme.text(), theme.text()
        self._facts.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._facts.setContentsMargins(8, 0, 0, 0)
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.bar.setFixedSize(180, 12)
        self.cancel = QToolButton()
        self.cancel.setText("Cancel")
        self.cancel.clicked.connect(lambda: tasks.cancel(self._task))
        self.setMinimumHeight(self.cancel.sizeHint().height() + 8)
        self.addWidget(self._facts, 1)
        for widget in (self._title, self.bar, self.cancel):
            self.addPermanentWidget(widget)
        self._timer = QTimer(self, interval=80)
        self._timer.timeout.connect(self._show_progress)
        tasks.changed.connect(self._timer.start)  # so a task that is over at once never flashes
        canvas.pointed.connect(self._describe)
        document.changed.connect(self._describe)
        document.said.connect(lambda words: self.showMessage(f"  {words}", 6000))
        self._show_progress()

    @property
    def _task(self) -> Task | None:
        return next((each for each in self._tasks.running if each.title and each.is_active), None)

    def _show_progress(self) -> None:
        task = self._task
        for widget in (self._title, self.bar, self.cancel):
            widget.setVisible(task is not None)
        if task:
            self._title.setText(f"{task.title}…")
            self.bar.setValue(round(1000 * task.progress))
        else:
            self._timer.stop()

    def _describe(self, pixel: tuple[int, int] | None = None) -> None:
        facts, model = [], self._document.project.model
        if self._document.image:
            image = self._document.image.image
            kind = "RGB" if image.metadata.is_rgb else theme.counted(image.channels, "channel")
            facts = [image.name, f"{image.shape[1]} × {image.shape[0]}, {image.depth}, {kind}"]
            if size := image.metadata.pixel_size:
                facts.append(f"{size.x:.3g} µm pixels")
        if pixel:
            facts.append(f"x {pixel[1]}, y {pixel[0]}")
            if model and self._layers.segmentation is not None:
                value = self._layers.segmentation[pixel]
                facts += [each.name for each in model.card.classes if each.value == value]
        self._facts.setText("   ·   ".join(facts))
