"""Progress on a terminal."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from tqdm import tqdm

from foveate_core.work import Work


@contextmanager
def shown(title: str, threads: int) -> Iterator[Work]:
    """A bar appears only on a terminal. Ctrl+C cancels the work, in all its threads."""
    layout, stop = "{desc} {bar} {percentage:3.0f}%, {remaining} left", Event()
    with tqdm(desc=title, total=1000, bar_format=layout, disable=None, leave=False) as bar:
        usual = signal.signal(signal.SIGINT, lambda *_: stop.set())
        try:
            yield Work(threads, lambda done: bar.update(round(1000 * done) - bar.n), stop.is_set)
        finally:
            signal.signal(signal.SIGINT, usual)
