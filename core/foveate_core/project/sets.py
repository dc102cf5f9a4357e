"""The images of a project, their labels, and the sets that they belong to."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, TypeVar
from uuid import uuid4

import numpy as np

from foveate_core.pixels.frames import Frame
from foveate_core.pixels.images import Image
from foveate_core.pixels.packed import PackedPixels
from foveate_core.project.edits import Edits
from foveate_core.project.fates import Fate
from foveate_core.project.reading import Correction, Stacks, understood

File = TypeVar("File")
FrameKey = tuple[Hashable, range]  # tells a frame's pixels from all others in a project


def new_key() -> str:
    return uuid4().hex


@dataclass(frozen=True)
class Series:
    """How numbered files make up an image. Its places run through z, frame after frame."""

    frames: int
    slices: int
    absent: tuple[tuple[int, str], ...] = ()  # the places with no file, and a sentence on each

    def placed(self, paths: Sequence[File]) -> dict[int, tuple[File, ...]]:
        """The files of each place that has any: several if each channel has its own."""
        absent = dict(self.absent)
        places = [k for k in range(self.frames * self.slices) if k not in absent]
        each = len(paths) // len(places)
        return {place: tuple(paths[k * each : (k + 1) * each]) for k, place in enumerate(places)}


@dataclass(frozen=True)
class Source:
    """Where an image came from."""

    paths: tuple[str, ...] = ()  # several if each channel, slice or time point has its own
    scene: int = 0
    fingerprint: int = 0  # of the files' contents
    series: Series | None = None


STACK_NAMES = ("excluded", "labels", "outlines", "regions", "examples")  # of edits, when saved
ASIDE = "aside "  # before such a name


class Markings(NamedTuple):
    """All that the user has said about a stack's slices, or about its projection."""

    edits: Edits
    fates: tuple[Fate, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.fates or any(each and each.chunks for each in self.edits))

    def moved(self, places: Sequence[int], planes: int) -> "Markings":
        edits = Edits(*(each and each.moved(places, planes) for each in self.edits))
        return Markings(edits, tuple(each.moved(places) for each in self.fates))


@dataclass(frozen=True, eq=False)
class LabelledImage:
    """An image in a project. Its labels have one channel of class values, and may be empty."""

    stored: Image  # as its file has it
    labels: PackedPixels
    source: Source = Source()
    key: str = field(default_factory=new_key)  # stays the same through edits
    correction: Correction | None = None
    left_out: PackedPixels | None = None  # 1 where it is not to be measured
    outlines: PackedPixels | None = None  # uint32: an id for each whole object among the labels
    regions: PackedPixels | None = None  # the value of a named region
    examples: PackedPixels | None = None  # the value of a kind, on objects that are of it
    fates: tuple[Fate, ...] = ()  # corrections of its tracks, the latest last
    mode: Stacks = Stacks.VOLUMES  # always its project's
    aside: Markings | None = None  # those of its slices while it is projected, or the other way

    @classmethod
    def of(
        cls,
        stored: Image,
        source: Source,
        correction: Correction | None = None,
        mode: Stacks = Stacks.VOLUMES,
    ) -> "LabelledImage":
        image = understood(stored, correction, mode)
        labels = PackedPixels.blank(image.planes, image.shape)
        return cls(stored, labels, source, correction=correction, mode=mode)

    @cached_property
    def image(self) -> Image:
        return understood(self.stored, self.correction, self.mode)

    @cached_property
    def is_stack(self) -> bool:
        """Whether the project's choice for stacks bears on it."""
        own = self.correction or Correction.of(self.stored)
        return own.sizes(self.stored)["Z"] > 1 and not own.by_plane

    @property
    def is_projected(self) -> bool:
        return self.mode is Stacks.PROJECTIONS and self.is_stack

    @property
    def understanding(self) -> tuple[Correction | None, Stacks | None]:
        """Changes whenever the same file gives another `image`."""
        return self.correction, self.mode if self.is_stack else None

    @property
    def appearance(self) -> Hashable:
        """Changes with its pixels, and not with its labels."""
        return self.key, self.source, self.understanding

    def key_of(self, frame: Frame) -> FrameKey:
        return self.appearance, frame.planes

    @property
    def excluded(self) -> PackedPixels:
        return self.left_out or self.blank

    @property
    def blank(self) -> PackedPixels:
        """For marks of any sort."""
        return PackedPixels(self.labels.shape, self.labels.dtype)

    @property
    def edits(self) -> Edits:
        return Edits(self.left_out, self.labels, self.outlines, self.regions, self.examples)

    def relabelled(self, labels: PackedPixels) -> "LabelledImage":
        """What is erased is no longer part of an outline."""
        outlines, old = self.outlines, self.labels.chunks
        if outlines:
            keys = [key for key in outlines.chunks if labels.chunks.get(key) is not old.get(key)]
            outlines = outlines.where(labels, lambda values: values > 0, keys)
        return replace(self, labels=labels, outlines=outlines)

    def looked_up(self, name: str, table: np.ndarray) -> "LabelledImage":
        """With `table[value]` for each value of one of its edits, also in those set aside."""
        changed = np.flatnonzero(table != np.arange(len(table)))

        def of(edits: Edits) -> Edits:
            stack = getattr(edits, name)
            if not (stack and stack.counts[changed].any()):
                return edits
            new = edits._replace(**{name: stack.looked_up(table)})
            if name == "labels" and new.labels and new.outlines:
                return new._replace(outlines=new.outlines.where(new.labels, lambda own: own > 0))
            return new

        edits = of(self.edits)
        aside = self.aside and self.aside._replace(edits=of(self.aside.edits))
        is_same = (edits, aside) == (self.edits, self.aside)
        return self if is_same else replace(self, aside=aside, **edits._asdict())

    @property
    def identity(self) -> tuple[int, ...]:
        """Numbers that copies of it share: of its pixels, and of its file."""
        pixels, source = self.stored.pixels, self.source
        own = [pixels.checksum] if isinstance(pixels, PackedPixels) else []
        return *own, *([source.fingerprint + (source.scene << 32)] if source.paths else [])

    @property
    def has_labels(self) -> bool:
        return bool(self.labels.chunks)

    @property
    def is_linked(self) -> bool:
        """Whether its pixels stay in their file, being too many for the project to hold."""
        return not isinstance(self.stored.pixels, PackedPixels)

    @property
    def stacks(self) -> dict[str, PackedPixels]:
        """What the project holds of it."""
        own = {"pixels": self.stored.pixels, **dict(zip(STACK_NAMES, self.edits, strict=False))}
        aside = zip(STACK_NAMES, self.aside.edits if self.aside else (), strict=False)
        own |= {ASIDE + name: stack for name, stack in aside}
        return {name: stack for name, stack in own.items() if isinstance(stack, PackedPixels)}

    def corrected(self, correction: Correction | None) -> "LabelledImage":
        """Labels go to the plane that now holds the pixels that they were painted on."""
        old, new = (each or Correction.of(self.stored) for each in (self.correction, correction))
        before, after = old.layout(self.stored), new.layout(self.stored)
        planes = (np.argsort(after, axis=None) // after.shape[1])[before[:, 0]]
        sizes = new.sizes(self.stored)
        frames = planes[:: old.sizes(self.stored)["Z"]] // sizes["Z"]
        on_slices, on_projection = self._on_slices_and_projection
        return replace(self, correction=correction)._holding(
            on_slices and on_slices.moved(planes.tolist(), len(after)),
            on_projection and on_projection.moved(frames.tolist(), sizes["T"]),
        )

    def with_mode(self, mode: Stacks) -> "LabelledImage":
        """What is background in a slice need not be so in the projection, so each has labels of
        its own. Regions and what is left out are carried over, the first time."""
        if mode is self.mode:
            return self
        new = replace(self, mode=mode)._holding(*self._on_slices_and_projection)
        if new.is_projected == self.is_projected or self.aside:
            return new
        slices = max(self.image.slices, new.image.slices)

        def carried(stack: PackedPixels | None) -> PackedPixels | None:
            if stack and new.is_projected:
                return stack.moved([k // slices for k in range(stack.shape[0])], new.image.planes)
            return stack and stack.repeated(slices)

        return replace(new, left_out=carried(self.left_out), regions=carried(self.regions))

    @property
    def _on_slices_and_projection(self) -> tuple[Markings | None, Markings | None]:
        own = Markings(self.edits, self.fates)
        return (self.aside, own) if self.is_projected else (own, self.aside)

    def _holding(
        self, on_slices: Markings | None, on_projection: Markings | None
    ) -> "LabelledImage":
        own, aside = (on_projection, on_slices) if self.is_projected else (on_slices, on_projection)
        edits, fates = own or Markings(Edits())
        labels = edits.labels or PackedPixels.blank(self.image.planes, self.image.shape)
        aside = aside if aside and not aside.is_empty else None
        return replace(self, fates=fates, aside=aside, **edits._replace(labels=labels)._asdict())


class Role(StrEnum):
    TRAINING = "training"
    TESTING = "testing"
    SEGMENTING = "segmenting"


@dataclass(frozen=True)
class ImageSet:
    name: str
    role: Role = Role.TRAINING
    images: tuple[LabelledImage, ...] = ()
    key: str = field(default_factory=new_key)
