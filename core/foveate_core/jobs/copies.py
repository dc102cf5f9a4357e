"""Recognising an image that was cropped from another, or saved in another format or bit depth.

Two images show the same pixels if most of the landmarks in their overlap look alike, and all lie
at one offset.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from foveate_core.compiled import hold_blas_to_one_thread
from foveate_core.errors import FoveateError
from foveate_core.pixels.box import Box
from foveate_core.project.sets import LabelledImage
from foveate_core.work import Work

PLANES, SIDE = 3, 2048  # of an image, only so much around its labels is looked at
SMOOTHED, APART, MOST_LANDMARKS = 2.0, 11, 600  # pixels, pixels, and in a plane
GRID = 3 * np.arange(-4, 5)  # where a landmark's surroundings are read
ALIKE = 0.98  # correlation
LEAST_SHARED, LEAST_SHARE = 5, 0.5
SKETCHED, ROUNDING = 15, 1e-4  # every landmark meets every other, so first by so few numbers


class _Landmarks(NamedTuple):
    places: np.ndarray  # (n, 2)
    looks: np.ndarray  # (n, traits), each of length 1
    sketches: np.ndarray | None = None  # shorter, and at least as alike as the looks

    def sketched(self, axes: np.ndarray) -> "_Landmarks":
        """Along the first few axes, with the length of the rest."""
        turned = self.looks @ axes
        rest = np.linalg.norm(turned[:, SKETCHED:], axis=1)
        return self._replace(sketches=np.column_stack([turned[:, :SKETCHED], rest]))

    def matches(self, other: "_Landmarks") -> tuple[np.ndarray, np.ndarray]:
        assert self.sketches is not None and other.sketches is not None
        likely = np.flatnonzero(self.sketches @ other.sketches.T > ALIKE - ROUNDING)
        own, theirs = np.divmod(likely, len(other.places))
        are_alike = np.einsum("ij,ij->i", self.looks[own], other.looks[theirs]) > ALIKE
        return own[are_alike], theirs[are_alike]

    def are_shared_with(self, other: "_Landmarks") -> bool:
        own, theirs = self.matches(other)
        if len(own) < LEAST_SHARED:
            return False
        offsets = other.places[theirs] - self.places[own]
        keys = offsets @ (2 * SIDE, 1)
        _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        offset = offsets[firsts[counts.argmax()]]
        shared = int((np.abs(offsets - offset).max(1) <= 1).sum())
        return shared >= LEAST_SHARED and shared >= LEAST_SHARE * min(
            self._within(other.places - offset), other._within(self.places + offset)
        )

    def _within(self, places: np.ndarray) -> int:
        return int(((places >= self.places.min(0)) & (places <= self.places.max(0))).all(1).sum())


def copies(
    images: Sequence[LabelledImage], originals: Sequence[LabelledImage], work: Work
) -> list[list[int]]:
    """For each image, the indices of the originals that it shares pixels with."""
    if not (images and originals):
        return [[] for _ in images]
    hold_blas_to_one_thread()
    every = list(dict.fromkeys([*images, *originals]))
    marks = dict(zip(every, _sketched(list(work.map(_landmarks, every))), strict=True))
    turns, wanted, given = {each: k for k, each in enumerate(every)}, set(images), set(originals)

    def is_copy(one: LabelledImage, other: LabelledImage) -> bool:
        work.check()
        if turns[other] < turns[one] and other in wanted and one in given:
            return False  # the two are compared in the other's turn
        pairs = ((own, theirs) for own in marks[one] for theirs in marks[other])
        is_same = one is other or not set(one.identity).isdisjoint(other.identity)
        return is_same or any(own.are_shared_with(theirs) for own, theirs in pairs)

    def pairs_of(one: LabelledImage) -> list[frozenset[LabelledImage]]:
        return [frozenset([one, other]) for other in originals if is_copy(one, other)]

    found = {pair for own in work.map(pairs_of, images) for pair in own}
    return [
        [k for k, other in enumerate(originals) if frozenset([one, other]) in found]
        for one in images
    ]


def _sketched(marks: list[list[_Landmarks]]) -> list[list[_Landmarks]]:
    """Along the axes in which the looks differ most."""
    spread = np.zeros((len(GRID) ** 2,) * 2)
    for each in chain(*marks):
        spread += each.looks.T @ each.looks
    axes = np.linalg.eigh(spread)[1][:, ::-1].astype(np.float32)
    return [[each.sketched(axes) for each in own] for own in marks]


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
