"""HDF5. Each array of numbers with two to five axes is an image."""

import json
from contextlib import ExitStack
from math import prod
from pathlib import Path

import h5py
import numpy as np

from foveate_core.files.readers.limits import Unreadable, check_piece
from foveate_core.files.readers.scene import Index, Scene, calibrated
from foveate_core.files.readers.tiff_metadata import microns
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Metadata

SMALLEST_SIDE = 8  # beside larger arrays, a thinner one is a table
MOST_COLOURS = 4  # an unnamed last axis that is this short holds channels


def scenes(path: Path, as_mask: bool, stack: ExitStack) -> list[Scene]:
    file = stack.enter_context(h5py.File(path, "r", locking=False))
    if "manifest" in file and "format" in file.attrs:
        raise Unreadable("it is a Foveate project. Open it with File ▸ Open.")
    if "DataSetInfo" in file:
        raise Unreadable("it is an Imaris file. Export it as an OME-TIFF.")
    arrays: list[h5py.Dataset] = []
    file.visititems(lambda _, item: arrays.append(item) if _is_array(item) else None)
    found = [array_scene(each, axis_keys(each.attrs.get("axistags", ""))) for each in arrays]
    return [each for each in found if min(each.picture[1:]) >= SMALLEST_SIDE] or found


def axis_keys(tags: str | bytes) -> str:
    """The letters in ilastik's description of axes, in upper case."""
    return "".join(axis["key"] for axis in json.loads(tags)["axes"]).upper() if tags else ""


def array_scene(array: h5py.Dataset, named: str) -> Scene:
    named = named or "".join(axis.label[:1] or "?" for axis in array.dims).upper()
    is_guessed = len(named) != array.ndim or named.count("X") != 1 or named.count("Y") != 1
    axes = _guessed(array.shape) if is_guessed else named
    sizes = dict(zip(axes, array.shape, strict=True))
    inner = [axis for axis in axes if axis in "CYX"]
    outer = [k for k, axis in enumerate(axes) if axis not in "CYX"]
    check_piece(prod(array.chunks or ()) * array.dtype.itemsize)

    def read(index: Index, box: Box) -> np.ndarray:
        slices = dict(zip("YXC", (*box.slices, slice(None)), strict=True))
        places = iter(index)
        values = array[tuple(slices[axis] if axis in slices else next(places) for axis in axes)]
        order = [inner.index(axis) for axis in "CYX" if axis in inner]
        return values.transpose(order).reshape(-1, *box.shape)

    steps = [0, 0, 0, *np.ravel(array.attrs.get("element_size_um", ()))]
    z, y, x = (microns(step, "um") for step in steps[-3:])
    return Scene(
        "".join(axes[k] if axes[k] in "TZ" else "Q" for k in outer),
        tuple(array.shape[k] for k in outer),
        (sizes.get("C", 1), sizes["Y"], sizes["X"]),
        array.dtype,
        read,
        Metadata(pixel_size=calibrated(x, y), z_step=z, is_guessed=is_guessed and array.ndim > 2),
        array.name.lstrip("/"),
    )


def _is_array(item: h5py.HLObject) -> bool:
    """One that refers to other files is left alone: it could name any file on this computer."""
    is_own = isinstance(item, h5py.Dataset) and not (item.external or item.is_virtual)
    return is_own and item.dtype.kind in "buif" and 2 <= item.ndim <= 5 and item.size > 0


def _guessed(shape: tuple[int, ...]) -> str:
    if len(shape) > 2 and shape[-1] <= MOST_COLOURS:
        return "TZYXC"[-len(shape) :]
    return {2: "YX", 3: "ZYX", 4: "TZYX", 5: "TZCYX"}[len(shape)]
