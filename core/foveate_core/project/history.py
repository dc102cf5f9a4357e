"""Undo and redo. Projects share what an edit leaves alone, so a step is the earlier project."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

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

    def record(self, title: str, project: Project) -> None:
        self.past.append(Step(title, self.project, _dropped_bytes(self.project, project)))
        self.project = project
        self.future.clear()
        while len(self.past) > 1 and sum(step.size for step in self.past) > MAX_BYTES:
            del self.past[0]

    def undo(self) -> None:
        self._move(self.past, self.future)

    def redo(self) -> None:
        self._move(self.future, self.past)

    def _move(self, source: list[Step], target: list[Step]) -> None:
        step = source.pop()
        target.append(step._replace(project=self.project))
        # Training is not an edit: undoing a stroke must not lose the model trained since.
        known = {id(model.arrays): model for model in step.project.models}
        models = tuple(known.get(id(model.arrays), model) for model in self.project.models)
        self.project = replace(step.project, models=models)


def _dropped_bytes(old: Project, new: Project) -> int:
    size = 1000 + 100 * len(old.images)
    for key, image in old.images.items():
        kept = new.images.get(key)
        if kept is None:
            size += sum(map(len, getattr(image.stored.pixels, "chunks", {}).values()))
        if kept is not image:
            chunks = kept.labels.chunks if kept else {}
            own = image.labels.chunks.items()
            size += sum(100 + len(chunk) * (chunks.get(at) is not chunk) for at, chunk in own)
    return size
