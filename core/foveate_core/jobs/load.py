"""Bringing image files into a project."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from foveate_core.errors import FoveateError
from foveate_core.files.channel_sets import FileGroup
from foveate_core.files.fingerprints import fingerprint
from foveate_core.files.images import open_images
from foveate_core.files.linked import LinkedPixels
from foveate_core.files.names import readable
from foveate_core.files.series import open_series, verified
from foveate_core.pixels.images import Image
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.stacks import byte_size
from foveate_core.project.project import Project
from foveate_core.project.sets import LabelledImage, Source
from foveate_core.work import Work

# A project holds a copy of its images, but links to those that are larger than this many bytes.
MOST_HELD, MOST_HELD_OF_FILE = 256 * 2**20, 2**30


class Loaded(NamedTuple):
    images: list[LabelledImage]  # an image that the project already holds is the project's own
    failures: list[str]


def open_group(group: FileGroup, check: Callable[[], object] = lambda: None) -> list[Image]:
    """Named with any subfolder."""
    if group.problem:
        raise FoveateError(group.problem)
    if group.series:
        return open_series(group.paths, group.series, readable(group.name.as_posix()), check)
    folder = readable(group.name.parent.as_posix() + "/").removeprefix("./")
    return [replace(each, name=folder + each.name) for each in open_images(group.paths)]


def load_images(
    groups: Sequence[FileGroup], project: Project, work: Work, only: int | None = None
) -> Loaded:
    """All scenes, or `only` one of each file. A bad file fails alone."""
    known: dict[str, list[LabelledImage]] = {}
    for each in project.images.values():
        known.setdefault(PurePosixPath(each.stored.name).name, []).append(each)

    def own(new: LabelledImage) -> LabelledImage:
        alike = known.get(PurePosixPath(new.stored.name).name, [])
        return next((old for old in alike if _contents(old) == _contents(new)), new)

    def load(group: FileGroup, part: Work) -> Loaded:
        try:
            scenes = open_group(group, work.check)
            paths = tuple(readable(path.absolute()) for path in group.paths)
            source = Source(paths, 0, fingerprint(group.paths, group.series), group.series)
            is_large = sum(byte_size(each.pixels) for each in scenes) > MOST_HELD_OF_FILE

            def take(scene: int, rest: Work) -> LabelledImage:
                at = replace(source, scene=scene)
                return own(taken_in(scenes[scene], at, project, rest, is_large))

            wanted = [scene for scene in range(len(scenes)) if only in (None, scene)]
            return Loaded(list(part.spread(take, wanted)), [])
        except FoveateError as error:
            return Loaded([], [str(error)])

    results = list(work.spread(load, groups))
    images = {image.key: image for each in results for image in each.images}
    return Loaded(list(images.values()), [words for each in results for words in each.failures])


def taken_in(
    image: Image, source: Source, project: Project, work: Work, is_large: bool = False
) -> LabelledImage:
    """As a project keeps it: copied or linked, and with any correction for its like."""
    pixels = image.pixels
    if source.paths and (is_large or byte_size(pixels) > MOST_HELD):
        pixels = LinkedPixels(source, pixels.shape, pixels.dtype)
    else:
        image = verified(image, work.check)
        pixels = PackedPixels.pack(image.pixels, work)
    correction = project.reading.correction_for(image) or project.to_channels(image)
    return LabelledImage.of(
        replace(image, pixels=pixels), source, correction, project.reading.stacks
    )


def _contents(image: LabelledImage) -> tuple[object, ...]:
    pixels = image.stored.pixels
    own = pixels.chunks if isinstance(pixels, PackedPixels) else image.source.fingerprint
    return pixels.shape, pixels.dtype, own
