"""A plane of class values on screen. Its cost depends on the screen's size, not on the image's."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from foveate_app.canvas.viewport import Viewport
from foveate_core.pixels.box import Box
from foveate_core.pixels.packed import CHUNK, ChunkKey, PackedPixels
from foveate_core.viewing.overlay import edges
from foveate_core.viewing.pyramid import box_at, reduced_classes, tiles_at

BUDGET = 0.008  # seconds of unpacking for one frame; the rest waits for the next
MOST_TILES = 64


@dataclass
class _Tile:
    values: np.ndarray
    chunks: dict[ChunkKey, bytes] = field(default_factory=dict)  # those that it shows
    stack: PackedPixels | None = None  # once it shows all of that


class ClassLayer:
    def __init__(self) -> None:
        self._tiles: dict[tuple[int, Box], _Tile] = {}
        self._place: object = None
        self._drawn: object = None
        self._image = QImage()

    def draw(
        self,
        painter: QPainter,
        viewport: Viewport,
        stack: PackedPixels,
        place: tuple[str, int],
        colours: Sequence[int],
        is_outline: bool = False,
    ) -> bool:
        """`place` is an image's key and a plane; `colours` is ARGB by value. Returns whether it is
        complete: if not, it must be drawn again."""
        if (place, stack.shape) != self._place:
            self._place, self._tiles = (place, stack.shape), {}
        level, is_complete = viewport.level, True
        box = box_at(viewport.visible(), level)
        if not box.area or not stack.chunks:
            return True
        view = viewport.zoom, viewport.corner.toTuple(), viewport.size.toTuple()
        if (wish := (stack, place, level, box, colours, is_outline and view)) != self._drawn:
            values, is_complete = self._values(stack, place[1], level, box)
            self._image = _indexed(
                _outlined(values, viewport, box) if is_outline else values, colours
            )
            self._drawn = wish if is_complete else None
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, viewport.zoom < 1)
        if is_outline:
            painter.drawImage(QRectF(QPointF(), viewport.size), self._image)
        else:
            viewport.draw(painter, self._image, level, box)
        return is_complete

    def _values(
        self, stack: PackedPixels, plane: int, level: int, box: Box
    ) -> tuple[np.ndarray, bool]:
        values, deadline = np.empty(box.shape, np.uint8), time.perf_counter() + BUDGET
        places, is_complete = tiles_at(stack.shape, level, box), True
        for at in places:
            tile = self._tiles.pop((level, at), None) or _Tile(np.zeros(at.shape, np.uint8))
            self._tiles[level, at] = tile
            is_complete &= tile.stack is stack or _catch_up(tile, at, stack, plane, level, deadline)
            shared = at.clipped(box)
            values[shared.within(box).slices] = tile.values[shared.within(at).slices]
        for key in list(self._tiles)[: -MOST_TILES - len(places)]:
            del self._tiles[key]
        return values, is_complete


def _catch_up(
    tile: _Tile, at: Box, stack: PackedPixels, plane: int, level: int, deadline: float
) -> bool:
    """Unpack only the chunks that differ from those on show."""
    top, left, bottom, right = (each << level for each in at)
    tile.stack = None
    if (bottom - top) * (right - left) // CHUNK**2 > len(stack.chunks) + len(tile.chunks):
        keys = [
            k
            for k in {*stack.chunks, *tile.chunks}
            if k[0] == plane and top <= k[1] < bottom and left <= k[2] < right
        ]
    else:
        keys = [(plane, y, x) for y in range(top, bottom, CHUNK) for x in range(left, right, CHUNK)]
    for key in keys:
        if (chunk := stack.chunks.get(key, b"")) is not tile.chunks.get(key, b""):
            if time.perf_counter() > deadline:
                return False
            own = box_at(stack.cell(*key[1:]), level)
            tile.values[own.within(at).slices] = reduced_classes(stack, plane, level, own)
            tile.chunks[key] = chunk
    tile.stack = stack
    return True


def _outlined(values: np.ndarray, viewport: Viewport, box: Box) -> np.ndarray:
    """At the screen's pixels, so that lines stay thin at any zoom."""
    scale = viewport.zoom * 2**viewport.level
    indices = [
        (np.floor((np.arange(length) + 0.5 - corner) / scale) - start + 1)
        .clip(0, count + 1)
        .astype(int)
        for length, corner, start, count in (
            (viewport.size.height(), viewport.corner.y(), box.top, box.shape[0]),
            (viewport.size.width(), viewport.corner.x(), box.left, box.shape[1]),
        )
    ]
    enlarged = np.pad(values, 1).take(indices[0], 0).take(indices[1], 1)
    return np.asarray(enlarged * edges(enlarged))


def _indexed(values: np.ndarray, colours: Sequence[int]) -> QImage:
    rows, columns = values.shape
    image = QImage(values.data, columns, rows, columns, QImage.Format.Format_Indexed8)
    image.setColorTable(list(colours))
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)  # quick to scale
