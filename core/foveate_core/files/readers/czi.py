"""Zeiss CZI. Each scene is an image, with its mosaic stitched."""

import struct
from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from pylibCZIrw import czi

from foveate_core.files.readers.limits import MAX_PLANES, Unreadable
from foveate_core.files.readers.scene import Index, Purpose, Scene
from foveate_core.files.readers.units import Steps, microns, moment, seconds
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Coverage, Metadata

# Views, blocks, illuminations and rotations are images of their own. Phases count as channels.
_AXES = {"V": "P", "B": "P", "I": "P", "R": "P", "T": "T", "Z": "Z", "C": "C", "H": "C"}
_TYPES = {"8": "u1", "16": "u2", "32Float": "f4", "24": "u1", "48": "u2", "96Float": "f4"}
SMALLEST_LEVEL = 1024
CACHED = 128 * 2**20  # bytes of unpacked tiles, which neighbouring boxes share


class _Block(NamedTuple):
    place: dict[str, int]
    box: Box
    is_reduced: bool


def scenes(path: Path, purpose: Purpose, stack: ExitStack) -> list[Scene]:
    cache = czi.CacheOptions(max_memory_usage=CACHED)
    file = stack.enter_context(czi.open_czi(str(path), cache_options=cache))
    root = ElementTree.fromstring(file.raw_metadata)
    x, y, z = (
        microns(root.findtext(f".//Scaling/Items/Distance[@Id='{a}']/Value"), "m") for a in "XYZ"
    )
    described = root.iterfind(".//Information/Image/Dimensions/Channels/Channel")
    names = tuple(each.get("Name", "") for each in described)
    titles = {each.get("Index"): each.get("Name") for each in root.iterfind(".//S/Scenes/Scene")}
    time = seconds(root.findtext(".//Dimensions/T/Positions/Interval/Increment"))
    kinds = set(file.pixel_types.values())
    is_colour = any(kind.startswith("Bgr") for kind in kinds)
    if is_colour and len(kinds) > 1:
        raise Unreadable("it mixes colour and grey channels. Save them as separate files in ZEN.")
    dtype = np.result_type(*(_TYPES[k.removeprefix("Gray").removeprefix("Bgr")] for k in kinds))
    bounds = file.total_bounding_box
    letters = [letter for letter in _AXES if letter in bounds]
    blocks = _blocks(file)
    # A part that was cut from a longer series keeps its numbers, which the bounds do not tell.
    firsts = {a: min(each.place.get(a, 0) for each in blocks) for a in letters}
    by_scene = defaultdict[int | None, list[_Block]](list)
    for each in blocks:
        by_scene[each.place.get("S")].append(each)

    start, end = firsts.get("T", 0), max(each.place.get("T", 0) for each in blocks) + 1
    offsets = (root.findtext(".//Dimensions/T/Positions/List/Offsets") or "").split()
    listed = (_time_stamps(path), [moment(each) for each in offsets]) if end - start > 1 else ()
    moments = next((own[start - end :] for own in listed if len(own) in (end, end - start)), [])

    def scene(number: int | None, area: czi.Rectangle, lengths: dict[str, int], step: int) -> Scene:
        def read(index: Index, box: Box) -> np.ndarray:
            rows, columns = box.shape
            part = area.x + box.left * step, area.y + box.top * step, columns * step, rows * step
            plane = {a: k + firsts[a] for a, k in zip(letters, index, strict=True)}
            values = file.read(roi=part, plane=plane, scene=number, zoom=1 / step)
            return np.moveaxis(values, 2, 0)[::-1]  # from blue, green, red

        return Scene(
            "".join(_AXES[letter] for letter in letters),
            tuple(lengths.values()),
            (3 if is_colour else 1, area.h // step, area.w // step),
            dtype,
            read,
            Metadata(is_rgb=is_colour, channel_names=names),
            titles.get(str(number)) or "",
            clock=lambda index: moments[index[letters.index("T")]],
        ).calibrated(Steps(x, y, z, time))

    found = []
    whole = {None: file.total_bounding_rectangle_no_pyramid}
    for number, area in (file.scenes_bounding_rectangle_no_pyramid or whole).items():
        steps = [2**k for k in range(1, 12) if min(area.w, area.h) >> k >= SMALLEST_LEVEL]
        own = by_scene.get(number, blocks)
        lengths = {a: bounds[a][1] for a in letters}
        for a in lengths.keys() & {"T", "Z"}:  # scenes may differ in these
            lengths[a] = max(each.place.get(a, 0) for each in own) + 1 - firsts[a]
        full, *levels = (scene(number, area, lengths, step) for step in (1, *steps))
        full = full.knowing(imaged=_imaged(own, area, firsts, lengths))
        found += replace(full, levels=levels).split("P")
    return found


def _time_stamps(path: Path) -> list[float]:
    """When each frame was taken, from an attachment, which pylibCZIrw does not read."""
    with suppress(struct.error, ValueError, OSError), path.open("rb") as file:

        def fields(place: int, form: str) -> tuple[Any, ...]:
            file.seek(place)
            return struct.unpack(form, file.read(struct.calcsize(form)))

        (directory,) = fields(104, "<q")
        kind, count = fields(directory, "<12s20xi")
        for k in range(count if kind == b"ZISRAWATTDIR" else 0):
            place, contents = fields(directory + 288 + 128 * k, "<12xq20x6s")
            if contents == b"CZTIMS":
                (stamps,) = fields(place + 292, "<i")
                return list(fields(place + 296, f"<{min(stamps, MAX_PLANES)}d"))
    return []


def _blocks(file: czi.CziReader) -> list[_Block]:
    blocks = []

    def note(_: int, block: Any) -> bool:
        area = block.logicalRect
        box = Box(0, 0, area.h, area.w).moved(area.y, area.x)
        blocks.append(_Block(block.coordinate.to_dict(), box, block.physicalSize.w < area.w))
        return True

    file.enumerate_subblocks(note)
    return blocks


def _imaged(
    blocks: list[_Block], area: czi.Rectangle, firsts: dict[str, int], lengths: dict[str, int]
) -> tuple[Coverage, ...]:
    """A scanner skips empty glass, and what it skipped is read as black."""
    tiles = defaultdict[int, set[Box]](set)
    for place, box, _ in [each for each in blocks if not each.is_reduced] or blocks:
        t, z = (place.get(axis, 0) - firsts.get(axis, 0) for axis in "TZ")
        tiles[t * lengths.get("Z", 1) + z].add(box.moved(-area.y, -area.x))
    planes = defaultdict[tuple[Box, ...], list[int]](list)
    for plane, own in sorted(tiles.items()):
        planes[tuple(sorted(own))].append(plane)
    has_all_planes = len(tiles) == lengths.get("T", 1) * lengths.get("Z", 1)
    if has_all_planes and list(planes) == [(Box(0, 0, area.h, area.w),)]:
        return ()
    return tuple(Coverage(tuple(own), boxes) for boxes, own in planes.items())
