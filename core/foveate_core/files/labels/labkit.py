"""Labkit's .labeling files."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from foveate_core.files.labels.figures import Extent, Figure
from foveate_core.files.readers.limits import Unreadable
from foveate_core.files.text import json_of, read_bytes
from foveate_core.pixels.shapes import under


def figures(path: Path, extent: Extent) -> Iterator[Figure]:
    document = json_of(read_bytes(path))
    low, high = (np.array(document["interval"][end]) for end in ("min", "max"))
    columns, rows, *more = (high - low + 1).tolist()
    if (rows, columns) != extent.shape or np.prod(more) != extent.planes:
        raise Unreadable(
            f"it is for an image of {' × '.join(map(str, [columns, rows, *more]))} pixels, "
            "which this one is not. Use the image that it was drawn on."
        )
    for name, listed in document["labels"].items():
        colour = str(document.get("colors", {}).get(name, "")).lower()
        colour = colour if re.fullmatch(r"#[0-9a-f]{6}", colour) else ""
        pixels = np.array(listed, np.int64).reshape(-1, len(low)) - low  # x, y, then z and time
        planes = np.ravel_multi_index((0 * pixels[:, 0], *pixels.T[:1:-1]), (1, *more[::-1]))
        for plane in np.unique(planes).tolist() or [0]:
            yield Figure(name, colour, plane, under(pixels[planes == plane, :2], extent.shape))
