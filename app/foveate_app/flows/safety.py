"""Keeping unsaved work safe from a crash, and offering it at the next start."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from foveate_app.dialogs.messages import ask, show_problems
from foveate_app.document import Document, readied
from foveate_app.flows.projects import Projects
from foveate_app.places import claim, data_folder
from foveate_app.tasks import Task
from foveate_core.errors import FoveateError
from foveate_core.files.locks import Lock
from foveate_core.files.recovery import Recovery, Snapshot
from foveate_core.project.project import Project
from foveate_core.project.sets import new_key
from foveate_core.words import number_of

INTERVAL = 700  # ms between looks at whether anything has changed
MORE = (
    "\n\nThe work of another window was kept too. If you recover this, start Foveate again for "
    "that."
)


class Safety(QObject):
    def __init__(self, window: QWidget, document: Document, projects: Projects) -> None:
        super().__init__(window)
        self._window, self._document, self._projects = window, document, projects
        self._recovery = Recovery(data_folder("recovery") / f"{new_key()}.sqlite")
        self._claim = claim(self._recovery.path)
        self._task: Task | None = None
        self._written: object = None
        self._has_warned = False
        self._timer = QTimer(self, interval=INTERVAL)
        self._timer.timeout.connect(self._keep_up)
        self._timer.start()

    @property
    def is_up_to_date(self) -> bool:
        return self._written == self._now and not (self._task and self._task.is_running)

    def offer(self, then: Callable[[], object]) -> None:
        """The newest work that a crash left. `then` follows unless any is taken up."""
        found = [
            each for each in data_folder("recovery").glob("*.sqlite") if each != self._recovery.path
        ]
        newest_first = sorted(found, key=_time_of, reverse=True)
        left = [(path, held) for path in newest_first if (held := claim(path))]
        while left:
            path, held = left.pop(0)
            if self._offer(Recovery(path), held, bool(left)):
                return
        then()

    def finish(self) -> None:
        """The user has saved the work, or given it up."""
        self._timer.stop()
        if thread := self._task and self._document.tasks.running.get(self._task):
            thread.join()
        self._recovery.discard()

    @property
    def _now(self) -> object:
        document = self._document
        is_unsaved = document.is_modified or document.stroke
        return (
            (document.project, document.stroke, document.saved, document.path) if is_unsaved else ()
        )

    def _keep_up(self) -> None:
        document, recovery, now = self._document, self._recovery, self._now
        if now == self._written or (self._task and self._task.is_running):
            return
        project = document.project.with_changed(filter(None, [document.stroke]))
        facts = document.saved, document.path, document.stamp

        def job(_: object) -> bool:
            if now:
                return recovery.write(project, *facts)
            recovery.discard()
            return True

        def done(is_whole: bool) -> None:
            self._written = now if is_whole else None

        self._task = document.tasks.run("", job, done, self._warn)

    def _warn(self, error: Exception) -> None:
        if not self._has_warned:
            self._has_warned = True
            words = "Unsaved work cannot be kept safe from a crash just now, so save often."
            show_problems(self._window, words, [str(error)])

    def _offer(self, recovery: Recovery, held: Lock, has_more: bool) -> bool:
        try:
            state = recovery.state()
        except FoveateError as error:
            recovery.path.rename(recovery.path.with_suffix(".damaged"))
            show_problems(self._window, "Unsaved work was found, but cannot be read.", [str(error)])
            return False
        answer = state and ask(
            self._window, _question(state) + MORE * has_more, "Recover", "Discard", "Not now"
        )
        if state is None or answer == "Discard":
            recovery.discard()
        elif answer:
            self._document.run(
                "Recovering",
                lambda w: readied(recovery.restore(state, w)),
                lambda p: self._adopt(p, state, recovery, held),
            )
        return answer == "Recover"

    def _adopt(self, project: Project, state: Snapshot, recovery: Recovery, held: Lock) -> None:
        """The old file stays in use, so that the work is safe at every moment."""

        def switch() -> None:
            self.finish()
            self._recovery, self._claim, self._written = recovery, held, None
            path = Path(state.path) if state.path else None
            self._projects.switch_to(project, path, state.stamp, "Recovered", is_saved=False)
            self._timer.start()

        self._projects.leave(switch)


def _time_of(path: Path) -> float:
    with suppress(OSError):  # another window may just have finished with it
        return path.stat().st_mtime
    return 0


def _question(state: Snapshot) -> str:
    name = f"“{Path(state.path).stem}”" if state.path else "a project that was never saved"
    images = number_of(state.images, "image")
    return (
        f"Foveate closed unexpectedly, but it kept your work on {name}: {images}, as of "
        f"{state.time.astimezone():%d %B, %H:%M}."
    )
