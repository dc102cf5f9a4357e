"""How live state gets its jobs done."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from foveate_core.work import Work

Outcome = TypeVar("Outcome")


class Runner(Protocol):
    """Runs one job at a time in the background, and calls back on the thread that started it."""

    @property
    def is_active(self) -> bool: ...

    def run(
        self,
        title: str,
        job: Callable[[Work], Outcome],
        done: Callable[[Outcome], object],
        failed: Callable[[Exception], object] | None = None,
        stopped: Callable[[], object] = ...,
    ) -> object:
        """It replaces any earlier job. `stopped` is called if the user cancels it."""

    def drop(self) -> None:
        """Nothing more is heard of the job."""

    def post(self, work: Work, function: Callable[..., object], *arguments: object) -> None:
        """From the job: hand over a part of its result."""
