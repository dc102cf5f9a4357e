"""Leica LIF. Each series is an image, and so is each tile of a mosaic."""

from contextlib import ExitStack
from math import prod
from pathlib import Path
from threading import Lock

import liffile
import numpy as np

from foveate_core.cache import ArrayCache
from foveate_core.files.readers.limits import CUT_SHORT, Unreadable, check_piece
from foveate_core.files.readers.scene import Index, Purpose, Scene
from foveate_core.files.readers.units import Steps, microns, number, seconds
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Metadata

_AXES = {"T": "T", "Z": "Z", "C": "C", "λ": "C", "Λ": "C", "M": "P"}  # λ and Λ are wavelengths
CACHED = 256 * 2**20  # bytes; frames are only handed over whole


def scenes(path: Path, purpose: Purpose, stack: ExitStack) -> list[Scene]:
    file = stack.enter_context(liffile.LifFile(path))
    for axis in file.xml_element.iter("DimensionDescription"):  # liffile knows no decimal comma
        axis.attrib |= {key: str(number(axis.get(key, 0))) for key in ("Origin", "Length")}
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

        def clock(index: Index) -> float:
            stamps = np.asarray(image.timestamps)
            taken = stamps.reshape(*outer.values(), -1)[index][0]
            return float((taken - stamps[0]) / np.timedelta64(1, "s"))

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
            Metadata(is_rgb="S" in image.sizes, channel_names=names),
            image.name,
            clock=clock,
        ).calibrated(Steps(x if y else None, y, z, time))

    # Lifetime histograms, line scans and unsaved previews hold no picture.
    images = [each for each in file.images if isinstance(each, liffile.LifImage)]
    kept = [each for each in images if each.memory_block.size and len(each.sizes.keys() - "S") > 1]
    return [each for image in kept for each in scene(image).split("P")]


def _step(image: liffile.LifImage, axis: str) -> float | None:
    places = image.coords.get(axis, np.empty(0))
    return microns(places[1] - places[0], "m") if axis in "XYZ" and len(places) > 1 else None
