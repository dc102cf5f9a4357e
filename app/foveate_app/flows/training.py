"""Training a model, and exporting what it makes of the image on show."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from foveate_app.canvas.tools import Tools
from foveate_app.dialogs.choosers import TIFFS, choose_new_file
from foveate_app.document import Document
from foveate_app.tasks import Task, Tasks
from foveate_app.theme import counted
from foveate_core.files.exports.tiffs import write_classes
from foveate_core.jobs.segment import Segmenter
from foveate_core.jobs.train import train
from foveate_core.project.model import Model
from foveate_core.work import Work


class Training:
    def __init__(
        self,
        window: QWidget,
        document: Document,
        tasks: Tasks,
        tools: Tools,
    ) -> None:
        self._window, self._document, self._tasks = window, document, tasks
        self._tools = tools
        self._task: Task | None = None

    @property
    def is_running(self) -> bool:
        return self._task is not None and self._task.is_active

    def lacks(self) -> str:
        project = self._document.project
        if len(project.classes) < 2:
            return "Add a second class: a model learns to tell classes apart."
        if project.training_images:
            return ""
        if any(image.has_labels for image in project.images.values()):
            return "Your labels are all in sets that are not for training."
        return "Paint examples of at least two classes first."

    def state(self) -> str:
        project = self._document.project
        if self.is_running:
            return f"Learning from {counted(len(project.training_images), 'image')}…"
        if project.model is None or self.lacks():
            return self.lacks() or "Ready to train."
        if project.is_model_behind:
            return "Labels or settings have changed. Train again to use them."
        return (
            f"“{project.model.card.name}” is up to date. Where it is wrong, paint and train again."
        )

    def start(self) -> None:
        project = self._document.project
        self.stop()  # the newest request wins
        self._task = self._document.run("Training", lambda work: train(project, work), self._keep)
        self._tasks.changed.emit()

    def stop(self) -> None:
        self._tasks.cancel(self._task)

    def _keep(self, model: Model) -> None:
        self._document.add_model(model)
        self._tools.set(shows_result=True)

    def export(self) -> None:
        shown, model = self._document.image, self._document.project.model
        if shown is None or model is None:
            return
        image = shown.image
        suggestion = Path(f"{Path(image.name).stem}_segmentation.tif")
        path = choose_new_file(self._window, "Export the segmentation", TIFFS, suggestion)
        if path is None:
            return

        def job(work: Work) -> None:
            write_classes(
                path, Segmenter(model).segment(image, work), image, model.card.classes, work
            )

        self._tasks.run("Exporting", job, lambda _: self._document.said.emit(f"Exported {path}"))
