"""Bringing image files into a project."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from foveate_core.errors import FoveateError
from foveate_core.files.images import read_image, readable
from foveate_core.project.images import LabelledImage
from foveate_core.project.project import Project
from foveate_core.work import Work


class Loaded(NamedTuple):
    images: list[LabelledImage]  # an image that the project already holds is the project's own
    failures: list[str]


def load_images(paths: Mapping[Path, Path], project: Project, work: Work) -> Loaded:
    """`paths` gives each file the name to show, with any subfolder. A bad file fails alone."""
    known: dict[str, list[LabelledImage]] = {}
    for each in project.images.values():
        known.setdefault(PurePosixPath(each.image.name).name, []).append(each)

    def load(path: Path) -> LabelledImage | str:
        try:
            image = replace(read_image(path), name=readable(paths[path].as_posix()))
            new = LabelledImage.of(image, readable(path.absolute()))
        except FoveateError as error:
            return str(error)
        return next((old for old in known.get(readable(path.name), []) if _same(old, new)), new)

    results = list(work.map(load, list(paths)))
    images = [each for each in results if isinstance(each, LabelledImage)]
    return Loaded(images, [each for each in results if isinstance(each, str)])


def _same(one: LabelledImage, other: LabelledImage) -> bool:
    first, second = one.image.pixels, other.image.pixels
    return (first.shape, first.dtype) == (second.shape, second.dtype) and all(
        first.read(plane).tobytes() == second.read(plane).tobytes()
        for plane in range(first.shape[0])
    )
