"""The open project, and the user's place in it."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from foveate_app.tasks import Latest, Task, Tasks
from foveate_core.files.project_file import Stamp
from foveate_core.jobs.aims import Aim
from foveate_core.jobs.live.subject import Subject
from foveate_core.jobs.live.training import lacks
from foveate_core.pixels.frames import Frame
from foveate_core.project.history import History
from foveate_core.project.model import Model
from foveate_core.project.project import Project
from foveate_core.project.sets import LabelledImage
from foveate_core.work import Work

Outcome = TypeVar("Outcome")


def readied(project: Project) -> Project:
    """For a job to call. Its images then know what the window's thread will ask of them at once."""
    _ = project.fingerprint, project.has_stacks, lacks(project)
    for each in project.images.values():
        _ = each.image
    return project


class Document(QObject):
    """Every part of the window redraws itself from here on `changed`."""

    changed = Signal()
    changing = Signal()  # just before, so that all know by then whether a training has begun
    replaced = Signal()  # by another project; `changed` follows
    said = Signal(str)  # a passing remark for the status bar

    def __init__(self, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self.tasks = tasks
        self.own_tasks: list[Task] = []
        self.learning = Latest(tasks)  # the training under way
        self.reset()

    def reset(
        self,
        project: Project | None = None,
        path: Path | None = None,
        stamp: Stamp | None = None,
        title: str = "Untitled",
        is_saved: bool = True,
    ) -> None:
        """`title` is its name until it has a path."""
        for task in self.own_tasks:
            task.on_cancelled = lambda: None  # what waited for it belongs to this project too
            self.tasks.cancel(task)
        self.history = History(project or Project().with_new_class().with_new_class())
        self._title, self._last = title, ("", 1)  # the image that was on show, and its slices
        self.image_key, self.plane, self.class_value = "", 0, 0
        self.draft: Model | None = None  # shown until the training that made it has finished
        self.aim: Aim | None = None  # it gives the first images their classes
        self.compared = ""  # the key of a model to show beside the current one
        self.stroke: LabelledImage | None = None  # an image while the brush is down on it
        self.saved = self.project if is_saved else Project()
        self.path = path
        self.stamp = stamp
        self.replaced.emit()
        self._announce()

    def mark_saved(self, project: Project, path: Path | None, stamp: Stamp | None) -> None:
        self.saved, self.path, self.stamp = project, path, stamp
        self._announce()

    @property
    def project(self) -> Project:
        return self.history.project

    @property
    def is_modified(self) -> bool:
        """An example that has only been looked at is not worth a question."""
        is_kept = any(each.card.is_kept for each in self.project.models)
        is_own = (
            self.path or self.history.edits or is_kept or self.project.sets is not self.saved.sets
        )
        return self.project is not self.saved and bool(is_own)

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self._title

    @property
    def image(self) -> LabelledImage | None:
        return self.project.images.get(self.image_key)

    @property
    def frame(self) -> Frame | None:
        return Frame.at(self.image.image, self.plane) if self.image else None

    @property
    def z(self) -> int:
        """Of the plane on show, in its frame."""
        return self.plane - self.frame.plane if self.frame else 0

    @property
    def shown_model(self) -> Model | None:
        return self.project.in_step(self.draft) if self.draft else self.project.model

    @property
    def compared_model(self) -> Model | None:
        others = (each for each in self.project.models if each is not self.project.model)
        return next((each for each in others if each.card.key == self.compared), None)

    @property
    def is_model_final(self) -> bool:
        return not (self.learning.is_active or self.draft)

    def subject(self, model: Model | None) -> Subject | None:
        if (image := self.image) is None or model is None:
            return None
        return Subject(self.project, image, self.plane, model, self.is_model_final)

    def show(self, image_key: str, plane: int | None = None) -> None:
        """A stack opens on its middle slice, as its first is often empty."""
        self.image_key, self.plane = image_key, -1 if plane is None else plane
        self._announce()

    def choose_class(self, value: int) -> None:
        self.class_value = value
        self._announce()

    def aim_at(self, aim: Aim | None) -> None:
        self.aim = aim
        self._announce()

    def show_draft(self, draft: Model | None) -> None:
        if draft is not self.draft:
            self.draft = draft
            self._announce()

    def compare_with(self, key: str) -> None:
        self.compared = key
        self._announce()

    def edit(self, title: str, project: Project, is_same_step: bool = False) -> None:
        """`is_same_step` goes on with the last edit, as a drag does."""
        if is_same_step:
            self.history.undo()
        self.history.record(title, project)
        self._announce()

    def set_models(self, project: Project) -> None:
        """What happens to models is no edit, so undo passes over it."""
        self.history.project = project
        self._announce()

    def undo(self) -> None:
        self.said.emit(f"Undone: {self.history.past[-1].title.lower()}.")
        self.history.undo()
        self._announce()

    def redo(self) -> None:
        self.said.emit(f"Done again: {self.history.future[-1].title.lower()}.")
        self.history.redo()
        self._announce()

    def run(
        self,
        title: str,
        job: Callable[[Work], Outcome],
        done: Callable[[Outcome], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> Task:
        return self.own(self.tasks.run(title, job, done, failed))

    def own(self, task: Task) -> Task:
        """Its result belongs to this project, and is dropped if another is opened."""
        self.own_tasks = [*(each for each in self.own_tasks if each.is_running), task]
        return task

    def edit_slowly(
        self,
        title: str,
        change: Callable[[Project, Work], Project],
        then: Callable[[], object] = lambda: None,
        ended: Callable[[], object] = lambda: None,
    ) -> None:
        """An edit made in a thread. If the user edits meanwhile, it is made again on top. `then`
        follows if it has changed anything, and `ended` whatever has come of it."""
        before, edits = self.project, self.history.edits

        def done(after: Project) -> None:
            if self.history.edits != edits:
                self.edit_slowly(title, change, then, ended)
                return
            if after is not before:
                self.edit(title, after.with_models_of(self.project))
                then()
            ended()

        def failed(error: Exception) -> None:
            ended()
            self.tasks.failed.emit(error)

        task = self.run(title, lambda work: readied(change(before, work)), done, failed)
        task.is_precious, task.on_cancelled = True, ended

    def _announce(self) -> None:
        project = self.project
        if self.image is None:
            self.image_key, self.plane = next(iter(project.images), ""), -1
        slices = self.image.image.slices if self.image else 1
        was_flat, self._last = self._last == (self.image_key, 1), (self.image_key, slices)
        is_there = self.image and 0 <= self.plane < self.image.image.planes  # its axes may change
        if not is_there or (was_flat and slices > 1 and not self.plane):
            self.plane = Frame.at(self.image.image, 0).middle if self.image else 0
        if project.class_of(self.class_value) is None:
            self.class_value = project.classes[0].value if project.classes else 0
        self.changing.emit()
        self.changed.emit()
