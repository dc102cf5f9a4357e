"""Imaris 5.5 and later, which is HDF5: an array for each level, time point and channel."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import cache
from itertools import count, takewhile

import h5py
import imagecodecs
import numpy as np

from foveate_core.files.readers.blocks import Blocks, Slices
from foveate_core.files.readers.limits import DAMAGED, Unreadable
from foveate_core.files.readers.scene import Index, Scene
from foveate_core.files.readers.units import Steps, microns, number
from foveate_core.pixels.box import Box

LZ4, SHUFFLE = 32004, 2  # HDF5's filters; h5py comes without the first


def scenes_in(file: h5py.File) -> list[Scene]:
    endings = ("" if k == 0 else str(k) for k in count())
    return [
        _scene(_own(file, f"DataSet{each}"), _own(file, f"DataSetInfo{each}"))
        for each in takewhile(lambda ending: f"DataSet{ending}" in file, endings)
    ]


def _own(group: h5py.Group, *names: str) -> h5py.Group:
    """One that lies in another file is left alone: it could name any file on this computer."""
    for name in names:
        if (link := group.get(name, getlink=True)) is None:
            raise Unreadable(DAMAGED)
        own = group[name] if isinstance(link, h5py.HardLink) else None
        if own is None or (isinstance(own, h5py.Dataset) and (own.external or own.is_virtual)):
            raise Unreadable("its pixels lie in other files. Open it in Imaris, and save it again.")
        group = own
    return group


def _said(info: h5py.Group, part: str, key: str) -> str:
    return _text(_own(info, part), key) if part in info else ""


def _text(owner: h5py.Group, key: str) -> str:
    """Imaris stores text as an array of letters."""
    value = owner.attrs.get(key, "")
    data = value.tobytes() if isinstance(value, np.ndarray | np.bytes_) else str(value).encode()
    return data.decode(errors="replace").strip("\0 ")


def _how_many(group: h5py.Group, word: str) -> int:
    return next(k for k in count() if f"{word} {k}" not in group)


def _scene(data: h5py.Group, info: h5py.Group) -> Scene:
    groups = (_own(data, f"ResolutionLevel {k}") for k in range(_how_many(data, "ResolutionLevel")))
    scene, *levels = (_level(each, info) for each in groups)
    sizes = *scene.picture[:0:-1], scene.count("Z")

    def step(axis: int) -> float | None:
        low, high = (number(_said(info, "Image", f"Ext{end}{axis}")) for end in ("Min", "Max"))
        return microns((high - low) / sizes[axis], _said(info, "Image", "Unit") or "um")

    def clock(index: Index) -> float:
        first, own = (_said(info, "TimeInfo", f"TimePoint{t + 1}") for t in (0, index[0]))
        return (datetime.fromisoformat(own) - datetime.fromisoformat(first)).total_seconds()

    names = (_said(info, f"Channel {c}", "Name") for c in range(scene.count("C")))
    known = tuple("" if name == "(name not specified)" else name for name in names)
    scene = replace(scene, clock=clock).with_levels(levels).knowing(channel_names=known)
    return scene.calibrated(Steps(step(0), step(1), step(2)))


def _level(group: h5py.Group, info: h5py.Group) -> Scene:
    first = _own(group, "TimePoint 0", "Channel 0")
    # The arrays are padded to whole chunks.
    slices, rows, columns = (
        int(_text(first, f"ImageSize{axis}") or _said(info, "Image", axis)) for axis in "ZYX"
    )

    @cache
    def blocks(t: int, c: int) -> Blocks:
        names = f"TimePoint {t}", f"Channel {c}", "Data"
        array = _own(group, *names)
        block = array.chunks or (1, min(array.shape[1], 256), array.shape[2])
        return Blocks(_fetcher(group, names), array.shape, block, array.dtype, "ZYX", lengths[1])

    def read(index: Index, box: Box) -> np.ndarray:
        t, c, z = index
        return blocks(t, c)((z, *box.slices))[None]

    lengths = (
        _how_many(group, "TimePoint"),
        _how_many(_own(group, "TimePoint 0"), "Channel"),
        slices,
    )
    return Scene("TCZ", lengths, (1, rows, columns), _own(first, "Data").dtype, read)


def _fetcher(group: h5py.Group, names: tuple[str, ...]) -> Callable[[Slices], np.ndarray]:
    """It holds no array open, as each has a cache of its own and a movie has thousands."""

    def fetch(chunk: Slices) -> np.ndarray:
        array = _own(group, *names)
        plist, corner = array.id.get_create_plist(), tuple(each.start for each in chunk)
        filters = [plist.get_filter(k)[0] for k in range(plist.get_nfilters())]
        if filters not in ([LZ4], [SHUFFLE, LZ4]):
            return np.asarray(array[chunk])
        if array.id.get_chunk_info_by_coord(corner).byte_offset is None:
            return np.zeros(array.chunks, array.dtype)
        skipped, data = array.id.read_direct_chunk(corner)
        done = [each for k, each in enumerate(filters) if not skipped >> k & 1]
        values = np.frombuffer(imagecodecs.lz4h5_decode(data) if LZ4 in done else data, np.uint8)
        values = values.reshape(array.dtype.itemsize, -1).T.ravel() if SHUFFLE in done else values
        return values.view(array.dtype).reshape(array.chunks)

    return fetch
