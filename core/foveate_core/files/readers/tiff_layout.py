"""Where the pictures of a series lie in a TIFF's pages, with all their samples as stored."""

from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
from tifffile import TiffPageSeries

from foveate_core.files.readers.scene import Index, Scene
from foveate_core.files.readers.tiff_pieces import Pages
from foveate_core.pixels.box import Box

# tifffile's letters: emission wavelength counts as a channel; positions and mosaic tiles as scenes.
_AXES = {"T": "T", "Z": "Z", "C": "C", "E": "C", "S": "C", "P": "P", "M": "P", "R": "P"}


def stored_scene(series: TiffPageSeries, pages: Pages, axes: str | None = None) -> Scene:
    """`axes` are those of an array, which overrule the tags."""
    if axes is None or len(axes) != series.ndim:
        return _paged(series, pages, series.axes)
    shape, y, x = series.shape, axes.index("Y"), axes.index("X")
    if (prod(shape[y:x]), shape[x], prod(shape[x + 1 :])) != series.keyframe.shaped[2:]:
        return _across_pages(series, pages, axes)
    scene = _paged(series, pages, axes)
    inner = list(zip(axes, shape, strict=True))[len(scene.axes) :]
    samples = _plain("".join(axis for axis, length in inner if length > 1 and axis not in "YX"))
    return scene if samples in ("", "C") else _samples_apart(scene, samples[0])


def _plain(axes: str) -> str:
    return "".join(_AXES.get(axis, "Q") for axis in axes)


def _paged(series: TiffPageSeries, pages: Pages, letters: str) -> Scene:
    planes, layers, rows, columns, interleaved = series.keyframe.shaped
    # The series' first axes run through the pages; the rest lie within one.
    count, outer = series.size // max(series.keyframe.size, 1), 0
    while prod(series.shape[:outer]) < count:
        outer += 1
    axes, lengths = _plain(letters[:outer]), series.shape[:outer]
    if prod(lengths) != count:
        axes, lengths = "Q", (count,)
    if layers > 1:
        axes, lengths = f"{axes}Z", (*lengths, layers)

    def read(index: Index, box: Box) -> np.ndarray:
        return pages.read(*divmod(scene.place(index), layers), box)

    scene = Scene(axes, lengths, (planes * interleaved, rows, columns), series.dtype, read)
    return scene


def _samples_apart(scene: Scene, axis: str) -> Scene:
    samples, rows, columns = scene.picture
    return replace(
        scene,
        axes=scene.axes + axis,
        lengths=(*scene.lengths, samples),
        picture=(1, rows, columns),
        read=lambda index, box: scene.read(index[:-1], box)[index[-1], None],
    )


def _across_pages(series: TiffPageSeries, pages: Pages, axes: str) -> Scene:
    """Given (rows, columns, channels), tifffile writes each row as a page."""
    letters = "".join(axis if axis in "YX" else _plain(axis) for axis in axes)
    # A block holds whole pictures, with all their channels.
    shape, first = series.shape, min(k for k in map(letters.rfind, "YC") if k >= 0)
    block = pages.blocks(shape[first:])

    def part(key: tuple[Any, ...]) -> np.ndarray:
        number = np.ravel_multi_index(key[:first], shape[:first]) if first else 0
        return block(int(number))[key[first:]]

    return Scene.of_array(part, shape, series.dtype, letters)
