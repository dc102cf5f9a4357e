"""Running the core's jobs off the window's thread."""

from collections.abc import Callable
from threading import Event, Thread
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from foveate_core.errors import Cancelled
from foveate_core.work import Work

Result = TypeVar("Result")


class Task:
    """A job in a thread. Once cancelled, it delivers nothing more."""

    def __init__(self, title: str) -> None:
        self.title = title  # empty for a task that the user need not see
        self.progress = 0.0  # polled, so that a quick job cannot flood the event loop
        self.is_running = True
        self.is_final = False  # if it finishes despite a cancel, the result still counts
        self._stop = Event()

    @property
    def is_cancelled(self) -> bool:
        return self._stop.is_set()

    @property
    def is_active(self) -> bool:
        return self.is_running and not self.is_cancelled

    def cancel(self) -> None:
        self._stop.set()


class Tasks(QObject):
    changed = Signal()
    failed = Signal(object)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: dict[Task, Thread] = {}
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        title: str,
        job: Callable[[Work], Result],
        done: Callable[[Result], object] = lambda result: None,
        failed: Callable[[Exception], object] | None = None,
    ) -> Task:
        """`job` runs in a thread, and must touch no widget. `done` and `failed` may."""
        task = Task(title)
        work = Work(
            on_progress=lambda f: setattr(task, "progress", f), is_cancelled=task._stop.is_set
        )

        def finish(receiver: Callable[[Any], object], outcome: object) -> None:
            self.running.pop(task).join()
            task.is_running = False
            self.changed.emit()
            if (task.is_final or not task.is_cancelled) and not isinstance(outcome, Cancelled):
                receiver(outcome)

        def body() -> None:
            try:
                self.post(finish, done, job(work))
            except Exception as error:
                self.post(finish, failed or self.failed.emit, error)

        self.running[task] = Thread(target=body, name=f"foveate {title}")
        self.running[task].start()
        self.changed.emit()
        return task

    def post(self, function: Callable[..., object], *arguments: object) -> None:
        """From any thread, have the window's thread make a call."""
        self._posted.emit(lambda: function(*arguments))

    def cancel(self, task: Task | None) -> None:
        if task:
            task.cancel()
            self.changed.emit()

    def cancel_all(self) -> None:
        for task in self.running:
            task.cancel()

    def wait(self) -> None:
        for thread in self.running.values():
            thread.join()

    def _call(self, function: Callable[[], object]) -> None:
        function()
