"""Processes that take the small files of a long batch.

Most of a small file's time is Python, for which threads would queue. So each thread hands such
files to a process of its own, through a pipe. Whatever stops an assistant is met again by its
thread, which does the file itself and so has the proper error.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread
from typing import IO, TypeVar

import msgspec

from foveate_core.errors import FoveateError
from foveate_core.files.parcel import Parcel
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.folder import Folder
from foveate_core.jobs.batch.one_file import process
from foveate_core.jobs.batch.plan import Input
from foveate_core.jobs.batch.records import Finished
from foveate_core.project.outputs import Output
from foveate_core.viewing.overlay import Display
from foveate_core.work import Work

FEWEST = 300  # small files; fewer are done before an assistant has paid for its start
SMALL = 4 * 2**20  # bytes; larger files are mostly kernels' work, and would fill each one's caches
MOST_COPIED = 64 * 2**20  # bytes of the project's own pixels, which each assistant holds
PATIENCE = 0.1  # seconds between two looks for a cancel

Kind = TypeVar("Kind")
Doer = Callable[[Input, Work], Finished]


@dataclass
class _Brief:
    """From which an assistant makes the batch."""

    project: Parcel
    folder: Folder
    outputs: frozenset[Output]
    has_objects: bool
    view: Display
    keys: tuple[str, str]  # which the copy must have too

    @classmethod
    def of(cls, batch: Batch, folder: Folder) -> "_Brief":
        others = batch.project.images.keys() - {each.key for each in batch.twins.images}
        project = replace(batch.project.without_images(others), models=(batch.model,))
        wanted = batch.outputs, batch.has_objects, batch.view
        return cls(Parcel.of(project), folder, *wanted, (batch.signature, batch.view_key))

    def batch(self) -> Batch:
        own = Batch(
            self.project.project(), self.folder.path, self.outputs, self.has_objects, self.view
        )
        if (own.signature, own.view_key) != self.keys:
            raise FoveateError("The batch changed on its way.")
        return own


class Assistant:
    """For one thread at a time."""

    def __init__(self, brief: bytes) -> None:
        module = [] if getattr(sys, "frozen", False) else ["-P", "-m", "foveate_core.cli"]
        self._unsent = [brief]
        self.process = subprocess.Popen(
            [sys.executable, *module, "assist"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYINSTALLER_RESET_ENVIRONMENT": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def done(self, each: Input) -> Finished | None:
        """None if it has stopped."""
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, ValueError, msgspec.DecodeError):
            messages, self._unsent = [*self._unsent, _encoded(each)], []
            _send(self.process.stdin, *messages)
            return _received(self.process.stdout, Finished)
        self.dismiss()
        return None

    def dismiss(self) -> None:
        """It is safe at any moment, as is a kill of the batch itself."""
        with suppress(OSError), self.process:
            self.process.kill()


def are_worthwhile(batch: Batch, inputs: Sequence[Input], work: Work) -> bool:
    copied = (each.stored.pixels for each in batch.twins.images if not each.is_linked)
    return (
        work.threads > 1
        and sum(map(_is_small, inputs)) >= FEWEST
        and sum(prod(each.shape) * each.dtype.itemsize for each in copied) <= MOST_COPIED
    )


@contextmanager
def hired(count: int, batch: Batch, folder: Folder, work: Work) -> Iterator[list[Assistant]]:
    """Or as many as can be had. A cancel stops them at once."""
    if not count:
        yield []
        return
    assistants: list[Assistant] = []
    is_over = Event()

    def watch() -> None:
        while not (is_over.wait(PATIENCE) or work.is_cancelled()):
            pass
        for each in assistants:
            each.process.kill()

    with suppress(FoveateError, OSError):  # damage in the project, or no room for a process
        brief = _encoded(_Brief.of(batch, folder))
        assistants.extend(Assistant(brief) for _ in range(count))
    Thread(target=watch, name="foveate", daemon=True).start()
    try:
        yield assistants
    finally:
        is_over.set()
        for each in assistants:
            each.dismiss()


def with_help(assistants: Sequence[Assistant], alone: Doer) -> Doer:
    idle = SimpleQueue[Assistant]()
    for each in assistants:
        idle.put(each)

    def do(each: Input, work: Work) -> Finished:
        if assistants and _is_small(each):
            end = (assistant := idle.get()).done(each)
            idle.put(assistant)
            if end:
                return end
            work.check()
        return alone(each, work)

    return do


def serve(questions: IO[bytes], answers: IO[bytes]) -> None:
    """An assistant's life, which ends with an error when its batch has gone."""
    brief = _received(questions, _Brief)
    batch = brief.batch()
    while True:
        each = _received(questions, Input)
        _send(answers, _encoded(process(batch, brief.folder, each, Work(1))))


def _is_small(each: Input) -> bool:
    paths = each.every_path
    with suppress(OSError):
        return all(map(Path.is_file, paths)) and sum(own.stat().st_size for own in paths) <= SMALL
    return False


def _encoded(message: object) -> bytes:
    return msgspec.msgpack.encode(message, enc_hook=os.fsencode)  # only paths need it


def _send(pipe: IO[bytes], *messages: bytes) -> None:
    for message in messages:
        pipe.writelines([len(message).to_bytes(8), message])
    pipe.flush()


def _received(pipe: IO[bytes], kind: type[Kind]) -> Kind:
    message = pipe.read(int.from_bytes(pipe.read(8)))
    return msgspec.msgpack.decode(
        message, type=kind, dec_hook=lambda _, raw: Path(os.fsdecode(raw))
    )
