"""Telling touching objects apart."""

from hashlib import blake2b

import numpy as np

from foveate_core.pixels.box import Box, Shape
from foveate_core.pixels.objects import STEPS, Objects, strongest
from foveate_core.pixels.runs import Runs
from foveate_core.work import Work

SMALLEST_SPLIT = 12  # pixels
LARGEST_SPLIT = 2**23  # pixels in the box of one object; anything larger is no clump of cells
# Two lobes are split if each is thicker than their waist by this many pixels plus this share.
WAIST, WAIST_SHARE = 0.4, 0.06

Splits = dict[bytes, Objects | None]  # of one plane's clumps, by a digest of their pixels


def split_at_waists(region: Runs, shape: Shape, work: Work, known: Splits | None = None) -> Objects:
    """For a model that knows only classes. With `known`, only new clumps cost any time."""
    clumps = Objects.of(region)

    def lobes_of(number: int) -> Objects | None:
        runs = clumps.runs_of(number)
        if known is None:
            return _lobes(runs, shape)
        if (key := blake2b(b"".join(map(bytes, runs)), digest_size=16).digest()) not in known:
            known[key] = _lobes(runs, shape)
        return known[key]

    large = np.flatnonzero(clumps.pixels >= SMALLEST_SPLIT).tolist()
    found = work.quiet(1).map(lobes_of, large)
    lobes = Objects.joined([each for each in found if each])
    return Objects.joined([clumps.without(lobes.runs), lobes])


def fitted_to(region: Runs, objects: Objects, most: float = np.inf) -> Objects:
    """The objects, cut and grown to cover just the region. A piece of it that none covers joins
    the one that it touches most, unless it is over `most` times as large."""
    held = objects.inside(region)
    loose = Objects.of(region.without(held.runs)[0])
    hosts = strongest(*loose.pairs(held, STEPS), loose.count)
    joins = (hosts >= 0) & (loose.pixels <= most * np.append(held.pixels, 1)[hosts])
    keys = np.where(joins, hosts, held.count + np.arange(loose.count))[loose.owners]
    return Objects.keyed(Runs.joined([held.runs, loose.runs]), np.append(held.owners, keys))


def _lobes(runs: Runs, shape: Shape) -> Objects | None:
    """A watershed of the distance to the clump's edge; None if it has no waist."""
    from scipy import ndimage  # these are slow to import
    from skimage.morphology import local_maxima, reconstruction
    from skimage.segmentation import watershed

    box = runs.box.grown(1).clipped(Box.of(shape))
    if box.area > LARGEST_SPLIT or min(box.shape) < 3 or (marks := runs.marks(box)).all():
        return None
    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(marks), 1) * marks
    # On this scale, one step is the least waist that counts at any thickness.
    height = np.log1p(depth * WAIST_SHARE / WAIST) / WAIST_SHARE
    around = np.ones((3, 3), bool)
    if ndimage.label(local_maxima(height), around)[1] < 2:
        return None
    seeds, _ = ndimage.label(local_maxima(reconstruction(height - 1, height)) & marks, around)
    parts = watershed(-depth, seeds, mask=marks, connectivity=2)
    return Objects.keyed(*Runs.valued(parts.astype(np.uint32), box.top, box.left))
