"""Leica LIF. Each series is an image, and so is each tile of a mosaic."""

from contextlib import ExitStack
from math import prod
from pathlib import Path
from threading import Lock

import liffile
import numpy as np

from foveate_core.cache import ArrayCache
from foveate_core.files.readers.limits import CUT_SHORT, Unreadable, check_piece
from foveate_core.files.readers.scene import Index, Scene, calibrated
from foveate_core.files.readers.tiff_metadata import microns, seconds
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Metadata

_AXES = {"T": "T", "Z": "Z", "C": "C", "λ": "C", "Λ": "C", "M": "P"}  # λ and Λ are wavelengths
CACHED = 256 * 2**20  # bytes; frames are only handed over whole


def scenes(path: Path, as_mask: bool, stack: ExitStack) -> list[Scene]:
    file = stack.enter_context(liffile.LifFile(path))
    frames, lock, size = ArrayCache(CACHED), Lock(), path.stat().st_size

    def scene(image: liffile.LifImage) -> Scene:
        block, inner = image.memory_block, list(image.frames.frame_sizes.values())
        if block.offset + block.size > size or block.size < image.nbytes or block.offset < 0:
            raise Unreadable(CUT_SHORT)
        check_piece(prod(inner) * image.dtype.itemsize)
        outer = {a: n for a, n in image.sizes.items() if a not in image.frames.frame_sizes}

        def read(index: Index, box: Box) -> np.ndarray:
            place = dict(zip(outer, index, strict=True))
            with lock:
                frame = frames.get((id(image), index), lambda: image.frame(out=None, **place))
            return np.moveaxis(np.atleast_3d(frame), 2, 0)[:, *box.slices]

        down, across = list(image.frames.frame_sizes)[:2]
        x, y, z = (_step(image, axis) for axis in (across, down, "Z"))
        time = seconds(np.ptp(image.coords.get("T", np.zeros(1))[:2]))
        names = tuple(f"{each * 1e9:.0f} nm" for each in image.coords.get("λ", ()))
        return Scene(
            "".join(_AXES.get(axis[0], "Q") for axis in outer),
            tuple(outer.values()),
            (image.sizes.get("S", 1), inner[0], inner[1]),
            image.dtype,
            read,
            Metadata(1, "S" in image.sizes, calibrated(x, y) if y else None, z, names, time),
            image.name,
        )

    # Lifetime histograms, line scans and unsaved previews hold no picture.
    images = [each for each in file.images if isinstance(each, liffile.LifImage)]
    kept = [each for each in images if each.memory_block.size and len(each.sizes.keys() - "S") > 1]
    return [each for image in kept for each in scene(image).split("P")]


def _step(image: liffile.LifImage, axis: str) -> float | None:
    places = image.coords.get(axis, np.empty(0))
    return microns(places[1] - places[0], "m") if axis in "XYZ" and len(places) > 1 else None
