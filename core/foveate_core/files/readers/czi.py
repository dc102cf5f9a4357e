"""Zeiss CZI. Each scene is an image, with its mosaic stitched."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from pylibCZIrw import czi

from foveate_core.files.readers.limits import Unreadable
from foveate_core.files.readers.scene import Index, Scene, calibrated
from foveate_core.files.readers.tiff_metadata import microns, seconds
from foveate_core.project.box import Box
from foveate_core.project.images import Metadata

# Views, blocks, illuminations and rotations are images of their own. Phases count as channels.
_AXES = {"V": "P", "B": "P", "I": "P", "R": "P", "T": "T", "Z": "Z", "C": "C", "H": "C"}
_TYPES = {"8": "u1", "16": "u2", "32Float": "f4", "24": "u1", "48": "u2", "96Float": "f4"}
SMALLEST_LEVEL = 1024


def scenes(path: Path, as_mask: bool, stack: ExitStack) -> list[Scene]:
    file = stack.enter_context(czi.open_czi(str(path)))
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
    firsts = _firsts(file)

    def scene(number: int | None, area: czi.Rectangle, step: int) -> Scene:
        def read(index: Index, box: Box) -> np.ndarray:
            rows, columns = box.shape
            part = area.x + box.left * step, area.y + box.top * step, columns * step, rows * step
            plane = {a: k + firsts.get(a, 0) for a, k in zip(letters, index, strict=True)}
            values = file.read(roi=part, plane=plane, scene=number, zoom=1 / step)
            return np.moveaxis(values, 2, 0)[::-1]  # from blue, green, red

        return Scene(
            "".join(_AXES[letter] for letter in letters),
            tuple(bounds[letter][1] for letter in letters),
            (3 if is_colour else 1, area.h // step, area.w // step),
            dtype,
            read,
            Metadata(1, is_colour, calibrated(x, y), z, names, time),
            titles.get(str(number)) or "",
        )

    found = []
    whole = {None: file.total_bounding_rectangle_no_pyramid}
    for number, area in (file.scenes_bounding_rectangle_no_pyramid or whole).items():
        steps = [2**k for k in range(1, 12) if min(area.w, area.h) >> k >= SMALLEST_LEVEL]
        levels = [scene(number, area, step) for step in steps]
        found += replace(scene(number, area, 1), levels=levels).split("P")
    return found


def _firsts(file: czi.CziReader) -> dict[str, int]:
    """A part that was cut from a longer series keeps its numbers, which the bounds do not tell."""
    firsts: dict[str, int] = {}

    def note(_: int, block: Any) -> bool:
        for letter, number in block.coordinate.to_dict().items():
            firsts[letter] = min(number, firsts.get(letter, number))
        return True

    file.enumerate_subblocks(note)
    return firsts
