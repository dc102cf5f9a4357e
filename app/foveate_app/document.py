"""The open project, and the user's place in it."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from foveate_app.tasks import Task, Tasks
from foveate_core.files.project_file import Stamp
from foveate_core.project.history import History
from foveate_core.project.model import Model
from foveate_core.project.project import Project
from foveate_core.project.sets import LabelledImage
from foveate_core.work import Work

Result = TypeVar("Result")


class Document(QObject):
    """Every part of the window redraws itself from here on `changed`."""

    changed = Signal()
    said = Signal(str)  # a passing remark for the status bar

    def __init__(self, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks = tasks
        self._own_tasks: list[Task] = []
        self.reset()

    def reset(
        self, project: Project | None = None, path: Path | None = None, stamp: Stamp | None = None
    ) -> None:
        for task in self._own_tasks:
            self._tasks.cancel(task)
        self.history = History(project or Project().with_new_class().with_new_class())
        self.image_key, self.plane, self.class_value = "", 0, 0
        self.mark_saved(self.project, path, stamp)

    def mark_saved(self, project: Project, path: Path | None, stamp: Stamp | None) -> None:
        self._saved, self.path, self.stamp = project, path, stamp
        self._announce()

    @property
    def project(self) -> Project:
        return self.history.project

    @property
    def is_modified(self) -> bool:
        return self.project is not self._saved

    @property
    def name(self) -> str:
        return self.path.stem if self.path else "Untitled"

    @property
    def image(self) -> LabelledImage | None:
        return self.project.images.get(self.image_key)

    def show(self, image_key: str, plane: int = 0) -> None:
        self.image_key, self.plane = image_key, plane
        self._announce()

    def choose_class(self, value: int) -> None:
        self.class_value = value
        self._announce()

    def edit(self, title: str, project: Project) -> None:
        self.history.record(title, project)
        self._announce()

    def add_model(self, model: Model) -> None:
        self.history.project = self.project.with_model(model)
        self._announce()

    def undo(self) -> None:
        self.history.undo()
        self._announce()

    def redo(self) -> None:
        self.history.redo()
        self._announce()

    def run(
        self,
        title: str,
        job: Callable[[Work], Result],
        done: Callable[[Result], object],
    ) -> Task:
        """A task whose result belongs to this project, and is dropped if another is opened."""
        task = self._tasks.run(title, job, done)
        self._own_tasks = [*(each for each in self._own_tasks if each.is_running), task]
        return task

    def edit_slowly(
        self, title: str, change: Callable[[Project, Work], Project], remark: str
    ) -> None:
        """An edit made in a thread. If the user edits meanwhile, it is made again on top."""
        before = self.project

        def done(after: Project) -> None:
            if self.project is before:
                self.edit(title, after)
                self.said.emit(remark)
            else:
                self.edit_slowly(title, change, remark)

        self.run(title, lambda work: change(before, work), done)

    def _announce(self) -> None:
        project = self.project
        if self.image is None:
            self.image_key, self.plane = next(iter(project.images), ""), 0
        if project.class_of(self.class_value) is None:
            self.class_value = project.classes[0].value if project.classes else 0
        self.changed.emit()
