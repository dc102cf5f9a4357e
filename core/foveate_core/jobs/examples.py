"""Real images that ship with Foveate. Their strokes are model-labelled."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import msgspec

from foveate_core.files.channel_sets import FileGroup
from foveate_core.jobs.class_edits import colours_of, recoloured
from foveate_core.jobs.load import load_images
from foveate_core.pixels.brush import sweep
from foveate_core.project.classes import Use
from foveate_core.project.project import Project
from foveate_core.project.sets import ImageSet
from foveate_core.work import Work
from foveate_resources import EXAMPLES


@dataclass(frozen=True)
class Example:
    file: str
    title: str
    credit: str
    brush: int
    strokes: dict[str, list[list[tuple[int, int]]]]  # for each class, lines of x and y
    counted: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        return EXAMPLES / self.file

    def project(self, work: Work) -> Project:
        project = Project()
        (image,), _ = load_images([FileGroup((self.path,), Path(self.file))], project, work)
        labels = image.labels
        for value, (name, lines) in enumerate(self.strokes.items(), 1):
            project = project.with_new_class(name, value)
            for start, end in (pair for line in lines for pair in pairwise(line)):
                for box, marks in sweep(start[::-1], end[::-1], self.brush, image.image.shape):
                    labels = labels.written(0, box, value, marks)
        for each in (each for each in project.classes if each.name in self.counted):
            project = project.with_class(replace(each, use=Use.COUNTED))
        project = recoloured(project.with_presets(), Project(), colours_of(image.image, work))
        return project.with_images(ImageSet("Example"), [replace(image, labels=labels)])


def examples() -> list[Example]:
    return msgspec.json.decode((EXAMPLES / "examples.json").read_bytes(), type=list[Example])
