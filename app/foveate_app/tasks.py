"""Running the core's jobs off the window's thread."""

import os
import sys
from collections.abc import Callable, Hashable
from threading import Event, Thread
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from foveate_core.errors import Cancelled
from foveate_core.work import Work

Outcome = TypeVar("Outcome")


def _give_way() -> None:
    """Let the window's thread go before this one and those that it starts. Windows and macOS
    favour a window's thread by themselves."""
    if sys.platform == "linux":
        os.nice(10)  # there it applies to one thread


class Task:
    """A job in a thread. Once cancelled, it delivers nothing more."""

    def __init__(self, title: str) -> None:
        self.title = title  # empty for a task that the user need not see
        self.progress = 0.0  # polled, so that a quick job cannot flood the event loop
        self.is_running = True
        self.is_final = False  # if it finishes despite a cancel, the result still counts
        self.is_precious = False  # the user is asked before this is cut short
        self.on_cancelled: Callable[[], object] = lambda: None
        self._stop = Event()

    @property
    def is_cancelled(self) -> bool:
        return self._stop.is_set()

    @property
    def is_active(self) -> bool:
        return self.is_running and not self.is_cancelled

    def cancel(self) -> None:
        if self.is_active:
            self._stop.set()
            self.on_cancelled()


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
        job: Callable[[Work], Outcome],
        done: Callable[[Outcome], object] = lambda result: None,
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
            if (task.is_final or not task.is_cancelled) and not isinstance(outcome, Cancelled):
                receiver(outcome)
            if title:
                self.changed.emit()

        def body() -> None:
            _give_way()
            try:
                self.post(finish, done, job(work))
            except Exception as error:
                self.post(finish, failed or self.failed.emit, error)

        self.running[task] = Thread(target=body, name=f"foveate {title}")
        self.running[task].start()
        if title:
            self.post(self.changed.emit)  # by then the caller has taken note of the task
        return task

    def post(self, function: Callable[..., object], *arguments: object) -> None:
        """From any thread, have the window's thread make a call."""
        self._posted.emit(lambda: function(*arguments))

    def cancel(self, task: Task | None) -> None:
        if task:
            task.cancel()
            self.changed.emit()

    def cancel_all(self) -> None:
        for task in list(self.running):
            task.cancel()

    def wait(self) -> None:
        for thread in self.running.values():
            thread.join()

    def _call(self, function: Callable[[], object]) -> None:
        function()


class Latest:
    """Runs one kind of job, of which only the newest request counts."""

    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self.task: Task | None = None

    @property
    def is_active(self) -> bool:
        return self.task is not None and self.task.is_active

    @property
    def progress(self) -> float:
        return self.task.progress if self.task else 0

    def run(
        self,
        title: str,
        job: Callable[[Work], Outcome],
        done: Callable[[Outcome], object],
        failed: Callable[[Exception], object] | None = None,
        stopped: Callable[[], object] = lambda: None,
    ) -> Task:
        """`stopped` is called if the user cancels it, but not if a newer request does."""
        self.drop()
        self.task = self._tasks.run(title, job, done, failed)
        self.task.on_cancelled = stopped
        return self.task

    def drop(self) -> None:
        if self.task:
            self.task.on_cancelled = lambda: None
            self.task.cancel()

    def post(self, work: Work, function: Callable[..., object], *arguments: object) -> None:
        """From the job: hand over a part of its result, unless it is cancelled by then."""
        self._tasks.post(lambda: None if work.is_cancelled() else function(*arguments))


class OnDemand(Generic[Outcome]):
    """Things for a list's rows, such as thumbnails, made one by one as the rows come into view."""

    MOST_WAITING, MOST_KEPT = 40, 600

    def __init__(self, tasks: Tasks, on_ready: Callable[[], object]) -> None:
        self._maker, self._on_ready = Latest(tasks), on_ready
        self._made: dict[Hashable, Outcome | None] = {}
        self._waiting: dict[Hashable, Callable[[Work], Outcome | None]] = {}

    def get(self, key: Hashable, make: Callable[[Work], Outcome | None]) -> Outcome | None:
        if key not in self._made:
            self._waiting.pop(key, None)
            self._waiting[key] = make
            self._start()
        return self._made.get(key)

    def clear(self) -> None:
        self._maker.drop()
        self._made, self._waiting = {}, {}

    def _start(self) -> None:
        for kept, most in ((self._waiting, self.MOST_WAITING), (self._made, self.MOST_KEPT)):
            while len(kept) > most:
                del kept[next(iter(kept))]
        if self._waiting and not self._maker.is_active:
            key, make = self._waiting.popitem()  # the newest, as the list may have scrolled on

            def done(made: Outcome | None) -> None:
                self._made[key] = made
                self._waiting.pop(key, None)
                self._on_ready()
                self._start()

            # A file that cannot be read says so when it is opened.
            self._maker.run("", lambda work: make(work.quiet(1)), done, lambda _: done(None))
