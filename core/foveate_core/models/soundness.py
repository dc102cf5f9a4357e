"""Checking a model from a file before the kernels, which trust their indices, are let near it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from foveate_core.learners.tree_growing import CHILD, CUT, FIRST, NEVER, SECOND
from foveate_core.learners.tree_voting import CLASS, COLUMN, ROW
from foveate_core.models.learned.finder import MOST_ZOOM, Finder
from foveate_core.models.ntree.model import NTreeModel
from foveate_core.models.ntree.stage import Stage
from foveate_core.models.scmmo.model import ScmmoModel
from foveate_core.products import BLOCK


def is_sound(model: NTreeModel | ScmmoModel, classes: int) -> bool:
    if isinstance(model, ScmmoModel):
        return _is_sound_forest(model, classes)
    mixes = len(model.stages) == 1 or model.context.shape[1:] == (classes,)
    blend = model.blend
    blends = not blend or (0 < blend.distance < np.inf and 0 < blend.weight < 0.5)
    stages = bool(model.stages) and all(_is_sound_stage(each, classes) for each in model.stages)
    return stages and mixes and blends


def are_sound(finders: Sequence[Finder], channels: int) -> bool:
    """Their networks' shapes were checked as they were read."""
    values = [value for each in finders for value in each.values]
    return len(set(values)) == len(values) and all(_is_sound_finder(f, channels) for f in finders)


def _is_sound_finder(finder: Finder, channels: int) -> bool:
    (mixing, offsets, zoom, slices, evening), inputs = finder.lens, len(finder.lens.mixing)
    arrays = mixing, offsets, finder.network.values
    return (
        (mixing.shape, offsets.shape) == ((inputs, channels), (inputs,))
        and all(each.dtype == np.float32 and np.isfinite(each).all() for each in arrays)
        and 0 < zoom <= MOST_ZOOM
        and all(isinstance(each, int) and each > 0 for each in slices)
        and bool(np.isfinite([*finder.stacking[:3], *evening]).all())
        and min(finder.stacking.waist, evening.most) > 0
        and bool(finder.values)
    )


def _is_sound_stage(stage: Stage, classes: int) -> bool:
    taps = len(stage.tree.taps)
    first = stage.network.width
    second = len(stage.network.second_bias)
    shapes = [
        (taps,),
        (taps,),
        (taps, first),
        (first,),
        (first, second),
        (second,),
        (second, classes),
        (classes,),
    ]
    arrays = [*stage.scale, *stage.network]
    are_blocks = min(first, second) > 0 and first % BLOCK == second % BLOCK == 0
    distances = stage.tree.distances
    ascend = all(near < far for near, far in pairwise((0, *distances)))
    return (
        ascend
        and are_blocks
        and [(a.shape, a.dtype) for a in arrays] == [(s, np.float32) for s in shapes]
    )


def _is_sound_forest(model: ScmmoModel, classes: int) -> bool:
    nodes, roots, leaves, corners = model.forest
    size, side = len(nodes), model.window.outputs
    shapes = [nodes.shape, leaves.shape, roots.ndim, corners.ndim, model.boosts.shape]
    if shapes != [(size, 4), (size, 2), 1, 1, (classes,)] or not 1 <= model.stride <= side:
        return False
    own, child = np.arange(size), nodes[:, CHILD]
    rules = (
        (roots >= 0) & (roots < size),
        (nodes[:, FIRST] >= 0) & (nodes[:, SECOND] >= -1),
        nodes[:, [FIRST, SECOND]] < model.window.taps,
        np.where(nodes[:, CUT] == NEVER, child == own, (child > own) & (child < size - 1)),
        (leaves >= 0) & (leaves <= len(corners)),
        ((corners >> ROW & 63) <= side) & ((corners >> COLUMN & 63) <= side),
        (corners >> CLASS & 63) < classes,
    )
    return all(rule.all() for rule in rules)
