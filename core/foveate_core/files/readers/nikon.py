"""Nikon ND2. Each position of the stage is an image."""

from contextlib import ExitStack
from pathlib import Path
from threading import Lock

import nd2
import numpy as np

from foveate_core.cache import ArrayCache
from foveate_core.files.readers.limits import check_piece
from foveate_core.files.readers.scene import Index, Scene, calibrated
from foveate_core.files.readers.tiff_metadata import seconds
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Metadata


def scenes(path: Path, as_mask: bool, stack: ExitStack) -> list[Scene]:
    file = stack.enter_context(nd2.ND2File(path))
    loops = {axis: length for axis, length in file.sizes.items() if axis not in "CYXS"}
    channels, rows, columns, colours = (file.sizes.get(axis, 1) for axis in "CYXS")
    check_piece(channels * rows * columns * colours * file.dtype.itemsize)
    frames, lock = ArrayCache(0), Lock()

    def frame(index: Index) -> np.ndarray:
        number = np.ravel_multi_index(index, tuple(loops.values())) if index else 0
        values = file.read_frame(number).reshape(channels, rows, columns, colours)
        return np.moveaxis(values, 3, 1)[:, ::-1]  # colour is stored as blue, green, red

    def read(index: Index, box: Box) -> np.ndarray:
        with lock:  # and a copy, since a frame is a view of the open file
            values = frames.get(index, lambda: frame(index))[..., *box.slices].copy()
        return values.reshape(-1, *box.shape)

    axes = "".join(axis if axis in "TZP" else "Q" for axis in loops)
    picture = channels * colours, rows, columns
    return Scene(axes, tuple(loops.values()), picture, file.dtype, read, _metadata(file)).split("P")


def _metadata(file: nd2.ND2File) -> Metadata:
    channels = file.metadata.channels or []
    known = channels[0].volume.axesCalibrated if channels else (False,) * 3
    x, y, z = (
        step if is_known else None for step, is_known in zip(file.voxel_size(), known, strict=True)
    )
    periods = (each.parameters.periodMs for each in file.experiment if each.type == "TimeLoop")
    names = tuple(each.channel.name for each in channels)
    return Metadata(1, file.is_rgb, calibrated(x, y), z, names, seconds(next(periods, None), "ms"))
