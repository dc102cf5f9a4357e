"""Segmentations as coloured, calibrated ImageJ TIFFs."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from foveate_core.errors import FoveateError
from foveate_core.files.atomic import explained, replacing
from foveate_core.project.classes import Class, palette
from foveate_core.project.images import Image

SOFTWARE = "Foveate segmentation"  # marks a file as ours to replace, and its 0 as "no class"


def is_segmentation(path: Path) -> bool:
    with suppress(Exception), tifffile.TiffFile(path) as tiff:  # whatever cannot be read is not
        return bool(tiff.pages.first.software == SOFTWARE)
    return False


def write_segmentation(
    path: Path, segmentation: np.ndarray, image: Image, classes: tuple[Class, ...]
) -> None:
    """`segmentation` is (planes, rows, columns) class values for `image`."""
    if path.exists() and not is_segmentation(path):
        raise FoveateError(
            f'"{path}" exists and is not a Foveate segmentation, so it was left as it is. '
            "Choose another name or folder."
        )
    legend = ["0 = no class", *(f"{each.value} = {each.name}" for each in classes)]
    metadata: dict[str, Any] = {"axes": "TZYX", "Info": "\n".join(legend)}
    resolution = None
    if size := image.metadata.pixel_size:
        metadata["unit"], resolution = "um", (1 / size.x, 1 / size.y)
        if image.metadata.z_step:
            metadata["spacing"] = image.metadata.z_step
    with explained(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        tifffile.imwrite(
            draft,
            segmentation.reshape(image.metadata.frames, image.slices, *image.shape),
            imagej=True,
            metadata=metadata,
            resolution=resolution,
            colormap=palette(classes).T.astype(np.uint16) * 257,
            compression="zlib",
            compressionargs={"level": 1},
            software=SOFTWARE,
            maxworkers=1,
        )
