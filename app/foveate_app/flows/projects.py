"""New, open, save, and the recent projects."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from foveate_app.dialogs.choosers import PROJECTS, choose_file, choose_new_file
from foveate_app.dialogs.messages import ask
from foveate_app.document import Document
from foveate_app.tasks import Task
from foveate_core.files.project_file import SUFFIX, Stamp, open_project, save_project, stamp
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

    def new(self) -> None:
        self.leave(self._document.reset)

    def open(self, path: Path | None = None) -> None:
        if path := path or choose_file(self._window, "Open a project", PROJECTS):
            self.leave(lambda: self._open(path.absolute()))

    def save(self, then: Then = lambda: None) -> None:
        if self._document.path:
            self._save(self._document.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then = lambda: None) -> None:
        suggestion = self._document.path or Path(f"Untitled{SUFFIX}")
        if path := choose_new_file(self._window, "Save the project", PROJECTS, suggestion):
            self._save(path, then)

    def leave(self, then: Then) -> None:
        """Go on to `then` once every change is saved, or the user has given it up."""
        if self._wait_for_save(lambda: self.leave(then)):
            return
        if not self._document.is_modified:
            then()
            return
        question = f"Save the changes to “{self._document.name}”? Otherwise they are lost."
        answer = ask(self._window, question, "Save", "Don’t save")
        if answer == "Save":
            self.save(lambda: self.leave(then))
        elif answer:
            then()

    def _open(self, path: Path) -> None:
        document, given_up = self._document, self._document.project

        def job(work: Work) -> tuple[Stamp | None, Project]:
            return stamp(path), open_project(path, work)

        def done(opened: tuple[Stamp | None, Project]) -> None:
            def switch() -> None:
                _remember(path)
                document.reset(opened[1], path, opened[0])

            if document.project is given_up:
                switch()
            else:
                self.leave(switch)

        document.run("Opening", job, done)

    def _save(self, path: Path, then: Then) -> None:
        if self._wait_for_save(lambda: self._save(path, then)):
            return
        document, project = self._document, self._document.project
        replaces = document.stamp if path == document.path else stamp(path)

        def done(saved: Stamp | None) -> None:
            waiting, self._after_saving = self._after_saving, None
            _remember(path)
            document.mark_saved(project, path, saved)
            document.said.emit(f"Saved {path}")
            (waiting or then)()

        self._after_saving = None
        self._saving = document.run(
            "Saving", lambda w: save_project(project, path, replaces, w), done
        )
        self._saving.is_final = True

    def _wait_for_save(self, then: Then) -> bool:
        if self._saving and self._saving.is_running:
            self._after_saving = then
            return True
        return False


def _remember(path: Path) -> None:
    paths = [path, *(each for each in recent_projects() if each != path)]
    QSettings().setValue("recent", "\n".join(map(str, paths[:MAX_RECENT])))
