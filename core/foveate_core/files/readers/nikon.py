"""Nikon ND2. Each position of the stage is an image."""

from contextlib import ExitStack
from pathlib import Path
from threading import Lock
from typing import Any

import nd2
import numpy as np

from foveate_core.cache import ArrayCache
from foveate_core.files.readers.limits import check_piece
from foveate_core.files.readers.scene import Index, Purpose, Scene
from foveate_core.files.readers.units import Steps, microns, seconds
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Metadata


def scenes(path: Path, purpose: Purpose, stack: ExitStack) -> list[Scene]:
    file = stack.enter_context(nd2.ND2File(path))
    loops = {axis: length for axis, length in file.sizes.items() if axis not in "CYXS"}
    channels, rows, columns, colours = (file.sizes.get(axis, 1) for axis in "CYXS")
    check_piece(channels * rows * columns * colours * file.dtype.itemsize)
    frames, lock = ArrayCache(0), Lock()

    def frame(index: Index) -> np.ndarray:
        values = file.read_frame(scene.place(index)).reshape(channels, rows, columns, colours)
        return np.moveaxis(values, 3, 1)[:, ::-1]  # colour is stored as blue, green, red

    def read(index: Index, box: Box) -> np.ndarray:
        with lock:  # and a copy, since a frame is a view of the open file
            values = frames.get(index, lambda: frame(index))[..., *box.slices].copy()
        return values.reshape(-1, *box.shape)

    def clock(index: Index) -> float:
        return float(file.frame_metadata(scene.place(index)).channels[0].time.relativeTimeMs) / 1000  # type: ignore[union-attr]

    axes = "".join(axis if axis in "TZP" else "Q" for axis in loops)
    picture = channels * colours, rows, columns
    names = tuple(each.channel.name for each in file.metadata.channels or [])
    known = Metadata(is_rgb=file.is_rgb, channel_names=names)
    scene = Scene(axes, tuple(loops.values()), picture, file.dtype, read, known, clock=clock)
    return scene.calibrated(_steps(file)).split("P")


def _steps(file: nd2.ND2File) -> Steps:
    channels = file.metadata.channels or []
    known = channels[0].volume.axesCalibrated if channels else (False,) * 3
    x, y, z = (
        microns(step, "um") if is_known else None
        for step, is_known in zip(file.voxel_size(), known, strict=True)
    )
    loops: list[Any] = [each.parameters for each in file.experiment if "TimeLoop" in each.type]
    periods = {phase.periodMs for loop in loops for phase in getattr(loop, "periods", [loop])}
    return Steps(x, y, z, seconds(periods.pop(), "ms") if len(periods) == 1 else None)
