"""Foveate shows a photograph turned as its EXIF data ask. ImageJ, QuPath and ilastik do not."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from foveate_core.files.readers.pictures import UPRIGHT, exif_turn, turned
from foveate_core.pixels.box import Shape
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.stacks import ArrayPixels
from foveate_core.project.sets import LabelledImage

Turn = tuple[int, int, int]


def turn_of(image: LabelledImage) -> Turn:
    """An image from a project of format 2 has no record of it, but its file may."""
    known, paths = image.stored.metadata.turn, image.source.paths
    return exif_turn(Path(paths[0])) if known == UPRIGHT and paths else known


def with_turn(image: LabelledImage) -> LabelledImage:
    known = replace(image.stored.metadata, turn=turn_of(image))
    return replace(image, stored=replace(image.stored, metadata=known))


def unturned_shape(shape: Shape, turn: Turn) -> Shape:
    return (shape[1], shape[0]) if turn[0] else shape


def unturned_points(points: np.ndarray, shape: Shape, turn: Turn) -> np.ndarray:
    """From (n, 2) x and y on the turned picture, which has `shape`."""
    swaps, down, across = turn
    points = np.where((across < 0, down < 0), np.array(shape[::-1]) - points, points)
    return points[:, ::-1] if swaps else points


def turned_stack(stack: PackedPixels, turn: Turn) -> PackedPixels:
    if turn == UPRIGHT:
        return stack
    planes = np.stack([stack.read(plane) for plane in range(stack.shape[0])])
    return PackedPixels.pack(ArrayPixels(np.ascontiguousarray(turned(planes, turn))))
