"""Threads, progress and cancelling for one job."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from foveate_core.errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")


def usual_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Work:
    """What a job is handed to run with. It can see a request to stop, but not make one."""

    threads: int = field(default_factory=usual_threads)
    on_progress: Callable[[float], object] = lambda fraction: None
    is_cancelled: Callable[[], bool] = lambda: False
    pool: ThreadPoolExecutor | None = None  # if there is none, each `map` starts its own

    def check(self) -> None:
        if self.is_cancelled():
            raise Cancelled

    def report(self, fraction: float) -> None:
        self.check()
        self.on_progress(fraction)

    def part(self, start: float, end: float) -> "Work":
        """For a step that takes the job from one fraction of its progress to another."""
        return replace(self, on_progress=lambda f: self.on_progress(start + f * (end - start)))

    def quiet(self, threads: int | None = None) -> "Work":
        """For a step whose progress is reported by its caller."""
        return Work(threads or self.threads, is_cancelled=self.is_cancelled)

    @contextmanager
    def lasting(self) -> Iterator["Work"]:
        """For many short maps in a row, none inside another: their threads are started once."""
        if self.pool:
            yield self
            return
        pool = ThreadPoolExecutor(self.threads, "foveate")
        try:
            yield replace(self, pool=pool)
        finally:
            pool.shutdown(cancel_futures=True)

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Results in the order of `items`, so that none depends on the number of threads."""
        self.check()
        for done, result in enumerate(self._results(function, items), 1):
            yield result
            self.report(done / len(items))

    def spread(
        self, function: Callable[[Item, "Work"], Result], items: Sequence[Item]
    ) -> Generator[Result, None, None]:
        """`map` for items that can use threads themselves. Few are done in turn with all threads;
        many side by side with one each, which overlaps their reading and writing."""
        if len(items) >= 2 * self.threads:
            yield from self.map(lambda item: function(item, self.quiet(1)), items)
            return
        for done, item in enumerate(items):
            yield function(item, self.part(done / len(items), (done + 1) / len(items)))

    def _results(
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        if self.threads == 1 or len(items) == 1:
            yield from map(function, items)
            return
        ahead: deque[Future[Result]] = deque()  # bounded, since finished results take memory
        with self.lasting() as own:
            assert own.pool
            for item in items:
                ahead.append(own.pool.submit(function, item))
                if len(ahead) > 2 * self.threads:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()
