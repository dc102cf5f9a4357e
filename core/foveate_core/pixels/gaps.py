"""Pixels with no value: NaN or infinite in any channel, or between the tiles of a mosaic."""

import numpy as np

from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image


def find_gaps(
    image: Image, plane: int, box: Box, values: np.ndarray | None = None
) -> np.ndarray | None:
    """(rows, columns) marks, or None if there are no gaps. Pass the box's `values` if at hand."""
    imaged, is_float = image.metadata.imaged, image.pixels.dtype.kind == "f"
    if not imaged and not is_float:
        return None
    gaps = np.full(box.shape, bool(imaged))
    for tile in (tile for each in imaged if plane in each.planes for tile in each.tiles):
        if (shared := tile.clipped(box)).area:
            gaps[shared.within(box).slices] = False
    if is_float:
        gaps |= ~np.isfinite(image.pixels.read(plane, box) if values is None else values).all(0)
    return gaps if gaps.any() else None


def fill_gaps(pixels: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Mirror the surroundings into each gap, as at the image's border, so that no edge appears."""
    from scipy.ndimage import distance_transform_edt  # slow to import, and seldom needed

    if gaps.all():
        return np.zeros_like(pixels)
    inside = np.array(np.nonzero(gaps))
    nearest = distance_transform_edt(gaps, return_distances=False, return_indices=True)[:, gaps]
    mirrored = (2 * nearest - inside).clip(0, np.array(gaps.shape)[:, None] - 1)
    source = np.where(gaps[*mirrored], nearest, mirrored)
    filled = pixels.copy()
    filled[:, gaps] = pixels[:, *source]
    return filled
