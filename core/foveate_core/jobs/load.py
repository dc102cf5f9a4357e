"""Bringing image files into a project."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from foveate_core.errors import FoveateError
from foveate_core.files.images import read_image, readable
from foveate_core.project.images import LabelledImage
from foveate_core.project.project import Project
from foveate_core.work import Work


class Loaded(NamedTuple):
    images: list[LabelledImage]  # an image that the project already holds is the project's own
    failures: list[str]


def load_images(paths: Sequence[Path], project: Project, work: Work) -> Loaded:
    """A bad file fails alone."""
    known: dict[str, list[LabelledImage]] = {}
    for each in project.images.values():
        known.setdefault(each.image.name, []).append(each)

    def load(path: Path) -> LabelledImage | str:
        try:
            new = LabelledImage.of(read_image(path), readable(path.absolute()))
        except FoveateError as error:
            return str(error)
        return next((old for old in known.get(new.image.name, []) if _same(old, new)), new)

    results = list(work.map(load, paths))
    images = [each for each in results if isinstance(each, LabelledImage)]
    return Loaded(images, [each for each in results if isinstance(each, str)])


def _same(one: LabelledImage, other: LabelledImage) -> bool:
    first, second = one.image.pixels, other.image.pixels
    return (first.shape, first.dtype) == (second.shape, second.dtype) and all(
        first.read(plane).tobytes() == second.read(plane).tobytes()
        for plane in range(first.shape[0])
    )
