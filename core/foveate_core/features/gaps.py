"""Pixels with no value: NaN or infinite in any channel."""

import numpy as np

from foveate_core.project.box import Box
from foveate_core.project.pixels import Pixels


def find_gaps(pixels: Pixels, plane: int, box: Box) -> np.ndarray | None:
    """(rows, columns) marks, or None if there are no gaps."""
    if pixels.dtype.kind != "f":
        return None
    gaps = ~np.isfinite(pixels.read(plane, box)).all(0)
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
