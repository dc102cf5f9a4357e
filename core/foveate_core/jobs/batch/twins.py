"""Finding the project's own copy of an input, so that what the user said about it holds there."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from foveate_core.errors import FoveateError
from foveate_core.files.digests import digest, digest_bytes
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image
from foveate_core.pixels.packed import CHUNK
from foveate_core.pixels.stacks import Pixels
from foveate_core.project.edits import Edits
from foveate_core.project.fates import Fate
from foveate_core.project.project import Project
from foveate_core.project.reading import Correction, understood
from foveate_core.project.sets import LabelledImage, Source
from foveate_core.work import Work

CHANGED = (
    "It has changed since it was added to the project, so what was painted, corrected or marked "
    "there was not applied. Add it again, and mark it anew."
)


class Subject(NamedTuple):
    """An input's scene as the project understands it."""

    image: Image  # corrected
    edits: Edits = Edits()
    correction: Correction | None = None
    remarks: Sequence[str] = ()
    fates: Sequence[Fate] = ()

    @property
    def key(self) -> str:
        """Of all that its result depends on, but its pixels and the batch."""
        image, choices = (
            self.image,
            (self.correction, self.edits.checksums, self.remarks, self.fates),
        )
        return digest([image.name, image.sizes, image.metadata, choices])


class Twins:
    """The project's images that have edits or a correction of their own."""

    def __init__(self, project: Project) -> None:
        self._reading, self._edits_of = project.reading, project.edits_of
        self._to_channels = project.to_channels
        self.images = [
            each
            for each in project.images.values()
            if each.fates
            or self._is_special(each)
            or any(own and own.chunks for own in self._edits_of(each))
        ]
        self._by_place: dict[tuple[str, str, int], list[Path]] = {}
        for source in (each.source for each in self.images if each.source.paths):
            self._by_place.setdefault(_place(source), []).append(Path(source.paths[0]))
        self._by_sample = cache(self._sampled)

    def _is_special(self, image: LabelledImage) -> bool:
        return image.correction != self._reading.correction_for(image.stored)

    @cached_property
    def key(self) -> str:
        """Changes whenever any input's subject may."""
        own = [(e.key, e.source, e.correction, self._edits_of(e).checksums) for e in self.images]
        return digest([self._reading, own, [each.fates for each in self.images]])

    def subject(self, stored: Image, source: Source, work: Work) -> Subject:
        usual = self._reading.correction_for(stored)
        if twin := self.of(stored, source, work):
            correction = twin.correction if self._is_special(twin) else usual
            image = understood(stored, correction, self._reading.stacks)
            if image.planes == twin.labels.shape[0]:
                return Subject(image, self._edits_of(twin), correction, fates=twin.fates)
        remarks = [CHANGED] if twin or self._takes_a_place(source) else []
        if not usual and (guess := self._to_channels(stored)):
            guess = replace(guess, is_guessed=True)
            return Subject(understood(stored, guess, self._reading.stacks), Edits(), guess, remarks)
        return Subject(self._reading.corrected(stored), Edits(), usual, remarks)

    def of(self, stored: Image, source: Source, work: Work) -> LabelledImage | None:
        """The one with the same pixels, whatever its file's name and format. One whose pixels the
        project cannot give, such as a linked slide, is known by its file."""
        pixels, file = stored.pixels, (source.fingerprint, source.scene)
        alike = self._by_sample(pixels.shape, pixels.dtype.name)
        held = alike.get(_sample(pixels), []) if any(alike) else []
        for each in sorted(held, key=lambda each: each.source != source):  # this file's own first
            if _same(each.stored.pixels, pixels, work):
                return each
        unseen = alike.get("", [])
        return next((e for e in unseen if (e.source.fingerprint, e.source.scene) == file), None)

    def _takes_a_place(self, source: Source) -> bool:
        """Whether it lies where the file of one of these lay, even if their folder has moved."""
        here, others = Path(source.paths[0]), self._by_place.get(_place(source), ())
        return any(not there.exists() or there.resolve() == here.resolve() for there in others)

    def _sampled(self, shape: tuple[int, ...], dtype: str) -> dict[str, list[LabelledImage]]:
        """Only pixels of a size that some input has are fetched from the project's file."""
        found: dict[str, list[LabelledImage]] = {}
        for each in self.images:
            pixels, sample = each.stored.pixels, ""
            if (pixels.shape, pixels.dtype.name) == (shape, dtype):
                with suppress(FoveateError):  # damage there must not fail other images
                    sample = "" if each.is_linked else _sample(pixels)
                found.setdefault(sample, []).append(each)
        return found


def _sample(pixels: Pixels) -> str:
    y, x = pixels.shape[2] // 2, pixels.shape[3] // 2
    return _digest_of(pixels, 0, Box(y, x, y + 8, x + CHUNK).clipped(Box.of(pixels.shape)))


def _same(one: Pixels, other: Pixels, work: Work) -> bool:
    for plane in range(one.shape[0]):
        for band in Box.of(one.shape).tiles(CHUNK, 32 * CHUNK):
            work.check()
            if _digest_of(one, plane, band) != _digest_of(other, plane, band):
                return False
    return True


def _digest_of(pixels: Pixels, plane: int, box: Box) -> str:
    return digest_bytes(pixels.read(plane, box).astype(pixels.dtype.name, copy=False).tobytes())


def _place(source: Source) -> tuple[str, str, int]:
    path = PureWindowsPath(source.paths[0])  # which reads any system's paths
    return path.parent.name, path.stem, source.scene
