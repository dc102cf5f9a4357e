"""HDF5. Each array of numbers with two to five axes is an image."""

import json
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from foveate_core.files.readers import imaris
from foveate_core.files.readers.axes import FEW_CHANNELS, guessed_axes, is_open_to_doubt, own_axes
from foveate_core.files.readers.blocks import Blocks, in_squares
from foveate_core.files.readers.limits import Unreadable
from foveate_core.files.readers.scene import Purpose, Scene
from foveate_core.files.readers.units import Steps, microns

SMALLEST_SIDE = 8  # beside larger arrays, a thinner one is a table


def scenes(path: Path, purpose: Purpose, stack: ExitStack) -> list[Scene]:
    file = stack.enter_context(h5py.File(path, "r", locking=False))
    if "manifest" in file and "format" in file.attrs:
        raise Unreadable("it is a Foveate project. Open it with File ▸ Open.")
    if "DataSetInfo" in file:
        return imaris.scenes_in(file)
    arrays: list[h5py.Dataset] = []
    file.visititems(lambda _, item: arrays.append(item) if _is_array(item) else None)
    found = [
        array_scene(each, axis_keys(each.attrs.get("axistags", "")), purpose) for each in arrays
    ]
    return [each for each in found if min(each.picture[1:]) >= SMALLEST_SIDE] or found


def axis_keys(tags: str | bytes) -> str:
    """The letters in ilastik's description of axes, in upper case."""
    return "".join(axis["key"] for axis in json.loads(tags)["axes"]).upper() if tags else ""


def array_scene(array: h5py.Dataset, named: str, purpose: Purpose = Purpose.IMAGE) -> Scene:
    said: list[object] = [named, "".join(axis.label[:1] or "?" for axis in array.dims)]
    if purpose is not Purpose.FORMER:
        said += [_joined(array.attrs.get(key, "")) for key in ("axes", "dimension_order")]
    own = next(filter(None, (own_axes(each, array.ndim) for each in said)), None)
    axes = own or _guessed(array.shape, purpose)
    letters = "".join(axis if axis in "TZCYX" else "Q" for axis in axes)
    part = array.__getitem__
    if array.chunks:  # HDF5's own cache is too small for a plane's
        part = Blocks(part, array.shape, in_squares(array.chunks, letters), array.dtype, letters)
    scene = Scene.of_array(part, array.shape, array.dtype, letters)
    steps = [0, 0, 0, *np.ravel(array.attrs.get("element_size_um", ()))]
    z, y, x = (microns(step, "um") for step in steps[-3:])
    scene = replace(scene, name=array.name.lstrip("/")).calibrated(Steps(x, y, z))
    return scene.knowing(is_guessed=not own and is_open_to_doubt(axes, array.shape))


def _joined(axes: object) -> object:
    """A list of the axes' names gives their first letters."""
    if isinstance(axes, np.ndarray):
        return "".join(name[:1] for name in axes.ravel().astype(str))
    return axes


def _is_array(item: h5py.HLObject) -> bool:
    """One that refers to other files is left alone: it could name any file on this computer."""
    is_own = isinstance(item, h5py.Dataset) and not (item.external or item.is_virtual)
    return is_own and item.dtype.kind in "buif" and 2 <= item.ndim <= 5 and item.size > 0


def _guessed(shape: tuple[int, ...], purpose: Purpose) -> str:
    if purpose is not Purpose.FORMER:
        return guessed_axes(shape, purpose)
    has_channels_last = len(shape) > 2 and shape[-1] <= FEW_CHANNELS
    return ("TZYXC" if has_channels_last else "TZYX" if len(shape) < 5 else "TZCYX")[-len(shape) :]
