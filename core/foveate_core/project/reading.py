"""What the user has said about how files are to be understood. Batches follow it too."""

from dataclasses import dataclass, replace
from math import prod

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.pixels.images import Image, PixelSize
from foveate_core.pixels.stacks import Rearranged


@dataclass(frozen=True)
class Correction:
    """What an image really is, whatever its file says."""

    axes: tuple[
        tuple[str, int], ...
    ]  # T, Z and C with their lengths, the slowest in the file first
    pixel_size: PixelSize | None
    channel_names: tuple[str, ...]
    is_rgb: bool
    time_step: float | None = None  # seconds; if not given, each file's own holds

    @classmethod
    def of(cls, image: Image) -> "Correction":
        """The one that changes nothing."""
        known = image.metadata
        return cls(tuple(image.sizes.items()), known.pixel_size, known.channel_names, known.is_rgb)

    @classmethod
    def to_channels(cls, stored: Image, wanted: int, is_rgb: bool = False) -> "Correction | None":
        """If it was only guessed to be a stack, and has a slice for each wanted channel."""
        if not (stored.metadata.is_guessed and stored.channels == 1 < wanted == stored.slices):
            return None
        axes = ("T", stored.metadata.frames), ("Z", 1), ("C", wanted)
        return replace(cls.of(stored), axes=axes, is_rgb=is_rgb)

    def sizes(self, stored: Image) -> dict[str, int]:
        """The slowest axis takes up the rest, so that time-lapses may differ in length."""
        sizes, total = dict(self.axes), stored.planes * stored.channels
        slowest = next((axis for axis, length in self.axes if length > 1), "Z")
        others = prod(length for axis, length in self.axes if axis != slowest)
        if total % others:
            raise FoveateError(
                f'"{stored.name}" holds {total:,} pictures, which do not divide into groups of '
                f"{others:,} as the project's corrected axes need. Check that it is complete."
            )
        return sizes | {slowest: total // others}

    def layout(self, stored: Image) -> np.ndarray:
        """(planes, channels): where each lies among the stored channels of the stored planes."""
        sizes = self.sizes(stored)
        places = np.arange(prod(sizes.values())).reshape(list(sizes.values()))
        return places.transpose([list(sizes).index(axis) for axis in "TZC"]).reshape(-1, sizes["C"])

    def applied(self, stored: Image) -> Image:
        sizes, layout = self.sizes(stored), self.layout(stored)
        keeps_planes = np.array_equal(layout[:, 0], np.arange(stored.planes) * stored.channels)
        keeps_frames = sizes["T"] == stored.metadata.frames
        own_step = stored.metadata.time_step if keeps_frames else None
        metadata = replace(
            stored.metadata,
            frames=sizes["T"],
            is_rgb=self.is_rgb and sizes["C"] == 3,
            pixel_size=self.pixel_size,
            z_step=stored.metadata.z_step if sizes["Z"] > 1 else None,
            time_step=(self.time_step or own_step) if sizes["T"] > 1 else None,
            times=stored.metadata.times if keeps_frames and not self.time_step else (),
            channel_names=self.channel_names if len(self.channel_names) == sizes["C"] else (),
            is_guessed=False,
            imaged=stored.metadata.imaged if keeps_planes else (),
        )
        return Image(stored.name, Rearranged(stored.pixels, layout), metadata)


@dataclass(frozen=True)
class Likeness:
    """What files share that were saved in the same way, and so need the same correction."""

    axes: str  # those longer than 1
    lengths: tuple[int, ...]  # of all these but the slowest
    pixel_size: str
    channel_names: tuple[str, ...]
    is_rgb: bool
    is_former: bool = True  # as Foveate 0.2 read them, whose projects do not say so

    @classmethod
    def of(cls, stored: Image, is_former: bool = False) -> "Likeness":
        long = {axis: length for axis, length in stored.sizes.items() if length > 1}
        lengths, known = tuple(long.values())[1:], stored.metadata
        size = _rounded(known.pixel_size)
        return cls("".join(long), lengths, size, known.channel_names, known.is_rgb, is_former)


def _rounded(size: PixelSize | None) -> str:
    return f"{size.x:.4g} {size.y:.4g}" if size else ""


@dataclass(frozen=True)
class Reading:
    corrections: tuple[tuple[Likeness, Correction], ...] = ()
    joined: tuple[str, ...] = ()  # the marks in the names of one-file-per-channel sets, such as w1

    def correction_for(self, stored: Image) -> Correction | None:
        known = dict(self.corrections)
        if own := known.get(Likeness.of(stored)):
            return own
        if (like := self._former_likeness(stored)) is None or (own := known.get(like)) is None:
            return None
        # A size that nobody typed in gives way to what the file is now known to say.
        was_typed = _rounded(own.pixel_size) != like.pixel_size
        is_same = like.pixel_size == _rounded(stored.metadata.pixel_size)
        return own if was_typed or is_same else replace(own, pixel_size=stored.metadata.pixel_size)

    def with_correction(self, stored: Image, correction: Correction | None) -> "Reading":
        known = {**dict(self.corrections), Likeness.of(stored): correction}
        former = self._former_likeness(stored)
        kept = ((like, own) for like, own in known.items() if own and like != former)
        return replace(self, corrections=tuple(kept))

    def _former_likeness(self, stored: Image) -> Likeness | None:
        """A correction from Foveate 0.2 holds on while the file gives the same pictures in turn."""
        if not any(like.is_former for like, _ in self.corrections):
            return None
        former = stored.former() if stored.former else stored
        if former is None or former.shape != stored.shape:
            return None
        is_regrouped = former.planes * former.channels == stored.planes * stored.channels
        is_same = former.pixels.shape == stored.pixels.shape
        holds = is_same or (is_regrouped and stored.metadata.is_guessed)
        return Likeness.of(former, is_former=True) if holds else None

    def for_others(self) -> "Reading":
        """Without what was typed in for one microscope, and would fit any uncalibrated file."""
        corrections = (
            (
                like,
                replace(
                    own, time_step=None, pixel_size=own.pixel_size if like.pixel_size else None
                ),
            )
            for like, own in self.corrections
        )
        return replace(self, corrections=tuple(corrections))

    def corrected(self, stored: Image) -> Image:
        correction = self.correction_for(stored)
        return correction.applied(stored) if correction else stored
