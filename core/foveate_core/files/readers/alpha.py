"""A last sample that is tagged as alpha: scripts' libraries give any fourth channel that tag."""

from itertools import product

import numpy as np

from foveate_core.files.readers.scene import Scene
from foveate_core.pixels.box import Box
from foveate_core.pixels.gaps import tiles_of
from foveate_core.pixels.images import Coverage

SURVEYED, WINDOW = 2**22, 256  # pixels of a picture that are all looked at; the side of a sample
GRAINY, LEAST_GRAIN = 1 / 40, 40  # peaks and dips in data: a share of what shows, and a count
MOST_MAPPED, MOST_TILES = 2**28, 50_000  # pixels searched for transparency; boxes that map it


def holds_data(scene: Scene, is_array: bool) -> bool:
    """Transparency is even, or solid in much of what shows, or fades with no grain.

    In an array that a script saved, an empty or a smooth channel is likelier than the last.
    """
    alphas = _survey(scene)
    shown = np.concatenate([each[each != 0] for each in alphas])
    if not shown.size:
        return is_array
    is_even = shown.size == sum(each.size for each in alphas) and (shown == shown[0]).all()
    if is_even or _is_solid(shown).mean() > 1 / 3:
        return False
    least = max(LEAST_GRAIN, shown.size * GRAINY)
    return is_array or all(sum(_grain(each, axis) for each in alphas) > least for axis in (0, 1))


def with_transparent_gaps(scene: Scene) -> Scene:
    """What is wholly transparent was not imaged. The planes of a stack are not searched."""
    whole = Box.of(scene.picture)
    if scene.count("TZCQ") > 1 or whole.area > MOST_MAPPED:
        return scene
    shown = np.empty(whole.shape, bool)
    for strip in whole.tiles(4 * WINDOW, whole.right):
        shown[strip.slices] = scene.read((0,) * len(scene.lengths), strip)[-1] != 0
    if shown.all() or not 0 < len(tiles := tiles_of(shown)) <= MOST_TILES:
        return scene
    return scene.knowing(imaged=(Coverage((0,), tiles),))


def is_opaque(scene: Scene) -> bool:
    return all(_is_solid(each).all() for each in _survey(scene))


def paint_only(values: np.ndarray) -> np.ndarray:
    """A mask on a layer, with alpha as its last sample: the see-through is 0, and black is not."""
    from scipy.ndimage import maximum_filter  # slow to import

    paint, alpha = values[:-1], values[-1]
    # A soft edge is cut halfway; one class may be painted fainter than another.
    is_painted = alpha > np.maximum(maximum_filter(alpha, 5) // 2, alpha.max() // 4)
    return paint if is_painted.all() else np.where(paint.any(0), paint, 1) * is_painted


def _is_solid(alpha: np.ndarray) -> np.ndarray:
    return np.asarray(alpha == (np.iinfo(alpha.dtype).max if alpha.dtype.kind in "ui" else 1))


def _grain(alpha: np.ndarray, axis: int) -> int:
    """How many pixels lie above or below both neighbours, away from any edge of what shows."""
    values = np.where((alpha == 0) | _is_solid(alpha), np.nan, alpha.astype(np.float32))
    slopes = np.moveaxis(np.diff(values, axis=axis), axis, 0)
    return int((slopes[1:] * slopes[:-1] < 0).sum())


def _survey(scene: Scene) -> list[np.ndarray]:
    """The last sample in the first, the middle and the last picture."""
    whole = Box.of(scene.picture)
    corners = product(*([side * k // 8 for k in (1, 3, 5, 7)] for side in whole.shape))
    windows = [Box(0, 0, WINDOW, WINDOW).moved(*corner).clipped(whole) for corner in corners]
    places = {tuple((n - 1) * k // 2 for n in scene.lengths) for k in range(3)}
    boxes = [whole] if whole.area <= SURVEYED else windows
    return [scene.read(index, box)[-1] for index in sorted(places) for box in boxes]
