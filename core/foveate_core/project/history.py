"""Undo and redo. Projects share what an edit leaves alone, so a step is the earlier project."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from foveate_core.errors import FoveateError
from foveate_core.project.project import Project

MAX_BYTES = 512 * 2**20


class Step(NamedTuple):
    title: str
    project: Project
    size: int  # bytes that only this step keeps alive


@dataclass
class History:
    project: Project
    past: list[Step] = field(default_factory=list)
    future: list[Step] = field(default_factory=list)
    edits: int = 0  # counts undo and redo too

    def record(self, title: str, project: Project) -> None:
        earlier = replace(self.project, models=())  # or replaced models would pile up here
        self.past.append(Step(title, earlier, _dropped_bytes(self.project, project)))
        self.project, self.edits = project, self.edits + 1
        self.future.clear()
        while len(self.past) > 1 and sum(step.size for step in self.past) > MAX_BYTES:
            del self.past[0]

    def undo(self) -> None:
        self._move(self.past, self.future)

    def redo(self) -> None:
        self._move(self.future, self.past)

    def _move(self, source: list[Step], target: list[Step]) -> None:
        step = source.pop()
        target.append(step._replace(project=replace(self.project, models=())))
        self.project = step.project.with_models_of(self.project)
        self.edits += 1


def _dropped_bytes(old: Project, new: Project) -> int:
    size = 1000 + 100 * len(old.images)
    for key, image in old.images.items():
        if (kept := new.images.get(key)) is image:
            continue
        for kind, stack in image.stacks.items():
            other = kept.stacks.get(kind) if kept else None
            if other is not stack:
                shared = other.chunks if other else {}
                # This also fetches the pixels of a removed image, which the next save would lose.
                with suppress(FoveateError):
                    size += sum(
                        100 + len(c) * (shared.get(at) is not c) for at, c in stack.chunks.items()
                    )
    return size
