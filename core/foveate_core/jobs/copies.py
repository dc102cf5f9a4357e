"""Recognising an image that was cropped from another, or saved in another format or bit depth.

Two images show the same pixels if most of the landmarks in their overlap look alike, and all lie
at one offset.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.pixels.box import Box
from foveate_core.project.sets import LabelledImage
from foveate_core.work import Work

PLANES, SIDE = 3, 2048  # of an image, only so much around its labels is looked at
SMOOTHED, APART, MOST_LANDMARKS = 2.0, 11, 600  # pixels, pixels, and in a plane
GRID = 3 * np.arange(-4, 5)  # where a landmark's surroundings are read
ALIKE = 0.98  # correlation
LEAST_SHARED, LEAST_SHARE = 5, 0.5


class _Landmarks(NamedTuple):
    places: np.ndarray  # (n, 2)
    looks: np.ndarray  # (n, traits), each of length 1

    def are_shared_with(self, other: "_Landmarks") -> bool:
        own, theirs = np.nonzero(self.looks @ other.looks.T > ALIKE)
        if len(own) < LEAST_SHARED:
            return False
        offsets = other.places[theirs] - self.places[own]
        distinct, counts = np.unique(offsets, axis=0, return_counts=True)
        offset = distinct[counts.argmax()]
        shared = int((np.abs(offsets - offset).max(1) <= 1).sum())
        possible = min(self._within(other.places - offset), other._within(self.places + offset))
        return shared >= max(LEAST_SHARED, LEAST_SHARE * possible)

    def _within(self, places: np.ndarray) -> int:
        return int(((places >= self.places.min(0)) & (places <= self.places.max(0))).all(1).sum())


def copies(
    images: Sequence[LabelledImage], originals: Sequence[LabelledImage], work: Work
) -> list[list[int]]:
    """For each image, the indices of the originals that it shares pixels with."""
    every = list(dict.fromkeys([*images, *originals])) if images and originals else []
    marks = dict(zip(every, work.map(_landmarks, every), strict=True))

    def is_copy(one: LabelledImage, other: LabelledImage) -> bool:
        work.check()
        pairs = ((own, theirs) for own in marks[one] for theirs in marks[other])
        is_same = one is other or not set(one.identity).isdisjoint(other.identity)
        return is_same or any(own.are_shared_with(theirs) for own, theirs in pairs)

    return [[k for k, other in enumerate(originals) if is_copy(one, other)] for one in images]


def _landmarks(image: LabelledImage) -> list[_Landmarks]:
    corners = {plane: (top, left) for plane, top, left in sorted(image.labels.chunks, reverse=True)}
    whole, found = Box.of(image.image.shape), []
    for plane, (top, left) in sorted(corners.items())[:PLANES]:
        start = (
            max(min(at, side - SIDE), 0) for at, side in zip((top, left), whole.shape, strict=True)
        )
        try:
            pixels = image.image.pixels.read(
                plane, Box(0, 0, SIDE, SIDE).moved(*start).clipped(whole)
            )
        except FoveateError:  # a linked file that has gone is still known by its identity
            break
        found.append(_landmarks_in(np.nan_to_num(pixels.mean(0, np.float32), posinf=0, neginf=0)))
    return found


def _landmarks_in(grey: np.ndarray) -> _Landmarks:
    """The strongest blobs, bright or dark."""
    from scipy.ndimage import gaussian_filter, maximum_filter, uniform_filter  # slow to import

    smooth = gaussian_filter(grey - np.median(grey[::8, ::8]), SMOOTHED, truncate=2)
    strength, rim = np.abs(smooth - uniform_filter(smooth, APART)), GRID[-1] + 4
    is_peak = (strength == maximum_filter(strength, APART)) & (strength > 1e-3 * strength.max())
    places = np.argwhere(is_peak[rim:-rim, rim:-rim]) + rim
    places = places[np.argsort(-strength[*places.T], kind="stable")[:MOST_LANDMARKS]]
    rows, columns = places.T[:, :, None, None]
    looks = smooth[rows + GRID[:, None], columns + GRID].reshape(len(places), len(GRID) ** 2)
    looks -= looks.mean(1, keepdims=True)
    return _Landmarks(places, looks / np.linalg.norm(looks, axis=1, keepdims=True).clip(1e-30))
