"""New, open, save, and the recent projects."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from foveate_app.dialogs.choosers import PROJECTS, choose_file, choose_new_file
from foveate_app.dialogs.messages import ask, offer, show_error, show_problems
from foveate_app.document import Document, readied
from foveate_app.places import claim, drawn_examples
from foveate_app.tasks import Task
from foveate_core.errors import FoveateError
from foveate_core.files.locks import Lock
from foveate_core.files.project_file import (
    SUFFIX,
    Stamp,
    fetch_pixels,
    open_quickly,
    save_project,
    stamp,
)
from foveate_core.jobs.examples import Example
from foveate_core.project.project import Project
from foveate_core.work import Work

MAX_RECENT = 10
Then = Callable[[], object]


def recent_projects() -> list[Path]:
    return [Path(line) for line in str(QSettings().value("recent", "")).splitlines()]


class Projects:
    def __init__(self, window: QWidget, document: Document) -> None:
        self._window, self._document = window, document
        self._saving: Task | None = None
        self._after_saving: Then | None = None
        self._claim: Lock | None = None

    def new(self) -> None:
        self.leave(lambda: self.switch_to(None, None, None))

    def open(self, path: Path | None = None) -> None:
        if path := path or choose_file(self._window, "Open a project or a model", PROJECTS):
            self.leave(lambda: self._open(path.absolute()))

    def open_example(self, example: Example) -> None:
        def done(project: Project) -> None:
            self.switch_to(project, None, None, example.title)
            self._document.show(self._document.image_key, example.opens_at)
            drawn = "This image is drawn, and no microscope took it. " * example.is_drawn
            self._document.said.emit(
                f"{drawn}Its strokes are model-labelled. Paint more where the result is wrong."
            )

        self.leave(lambda: self._load(partial(example.project, drawn_examples()), done))

    def switch_to(
        self,
        project: Project | None,
        path: Path | None,
        known: Stamp | None,
        title: str = "Untitled",
        is_saved: bool = True,
    ) -> None:
        """A project that another window has open becomes a copy, which cannot overwrite it."""
        self._claim = None  # first, as the claim may be on this very path
        self._claim = claim(path) if path else None
        if path and not self._claim:
            words = f"“{path.stem}” is open in another window, so this one has a copy of it."
            show_problems(self._window, words, ["Saving will ask you for a new name."])
            title, path, known = f"{path.stem} copy", None, None
        self._document.reset(project, path, known, title, is_saved)
        if project:
            self._document.run("", partial(_fetch_pixels, project), lambda _: None)

    def save(self, then: Then = lambda: None) -> None:
        if self._document.path and not self._outgrows_model_file:
            self.save_to(self._document.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then = lambda: None) -> None:
        suggestion = self._document.path or Path(f"{self._document.name}{SUFFIX}")
        if self._outgrows_model_file:
            suggestion = suggestion.with_stem(f"{suggestion.stem} with images")
        if path := choose_new_file(self._window, "Save the project", PROJECTS, suggestion):
            self.save_to(path, then)

    def leave(self, then: Then, is_quitting: bool = False) -> None:
        """Go on to `then`, unless the user keeps a job or a change that this would cost."""
        ending = self._document.tasks.running if is_quitting else self._document.own_tasks
        busy = [task.title for task in ending if task.is_precious and task.is_active]
        aim = "quit" if is_quitting else "go on"
        if not busy or ask(
            self._window, f"“{busy[0]}” has not finished. Stop it and {aim}?", f"Stop and {aim}"
        ):
            self._when_saved(then)

    @property
    def _outgrows_model_file(self) -> bool:
        """A model's file is passed on to others, so images must not slip into it."""
        saved = self._document.saved
        return bool(saved.models and not saved.images and self._document.project.images)

    def _when_saved(self, then: Then) -> None:
        """Or once the user has given the changes up."""
        if self._wait_for_save(lambda: self._when_saved(then)):
            return
        if not self._document.is_modified:
            then()
            return
        question = f"Save the changes to “{self._document.name}”? Otherwise they are lost."
        answer = ask(self._window, question, "Save", "Don’t save")
        edits = self._document.history.edits
        if answer == "Save":
            # A live model that arrives meanwhile is no reason to ask again.
            self.save(
                lambda: then() if self._document.history.edits == edits else self._when_saved(then)
            )
        elif answer:
            then()

    def _open(self, path: Path) -> None:
        def job(work: Work) -> tuple[Stamp | None, Project]:
            return stamp(path), readied(open_quickly(path, work))

        def done(opened: tuple[Stamp | None, Project]) -> None:
            _remember(path)
            self.switch_to(opened[1], path, opened[0])

        self._load(job, done)

    def _load(self, job: Callable[[Work], Any], done: Callable[[Any], object]) -> None:
        history, edits = self._document.history, self._document.history.edits

        def loaded(found: object) -> None:
            if history.edits == edits:
                done(found)
            else:
                self._when_saved(lambda: done(found))

        self._document.run("Opening", job, loaded)

    def save_to(self, path: Path, then: Then = lambda: None) -> None:
        if self._wait_for_save(lambda: self.save_to(path, then)):
            return
        document, project = self._document, self._document.project
        is_own = document.path is not None and path.resolve() == document.path.resolve()
        known = document.stamp

        def job(work: Work) -> tuple[Stamp | None, Lock | None]:
            if is_own:
                return save_project(project, path, known, work), None
            if (held := claim(path)) is None:
                raise FoveateError(f'"{path.name}" is open in another window. Choose another name.')
            try:
                return save_project(project, path, stamp(path), work), held
            except BaseException:
                held.close()  # the error keeps this frame, and so would keep the claim
                raise

        def done(outcome: tuple[Stamp | None, Lock | None]) -> None:
            saved, held = outcome
            self._claim = held or self._claim
            waiting, self._after_saving = self._after_saving, None
            _remember(path)
            document.mark_saved(project, path, saved)
            document.said.emit(f"Saved {path}")
            (waiting or then)()

        def failed(error: Exception) -> None:
            if isinstance(error, FoveateError):
                offer(
                    self._window,
                    f"{error}\n\nYour work is still here.",
                    "Save as…",
                    lambda: self.save_as(then),
                )
            else:
                show_error(self._window, error)

        self._after_saving = None
        self._saving = document.run("Saving", job, done, failed)
        self._saving.is_final = True

    def _wait_for_save(self, then: Then) -> bool:
        if self._saving and self._saving.is_running:
            self._after_saving = then
            return True
        return False


def _remember(path: Path) -> None:
    paths = [path, *(each for each in recent_projects() if each != path)]
    QSettings().setValue("recent", "\n".join(map(str, paths[:MAX_RECENT])))


def _fetch_pixels(project: Project, work: Work) -> None:
    time.sleep(0.1)  # or the window would queue behind it for Python, as it first draws the project
    fetch_pixels(project, work)
