"""Training the N-tree from full masks: two stages, the second of which tidies the first."""

from dataclasses import replace

import numpy as np

from foveate_core.features.ntree import Tap
from foveate_core.features.scaling import main_axes
from foveate_core.learners.network import Course, Lessons, train_network
from foveate_core.models.ntree.model import NTreeModel, tree_for
from foveate_core.models.ntree.samples import Sampler
from foveate_core.models.ntree.stage import Stage
from foveate_core.models.training_set import TrainingSet
from foveate_core.project.settings import Settings
from foveate_core.work import Work

SAMPLES, MAX_SAMPLE_BYTES = 300_000, 500 * 2**20
STEPS, PIXELS_PER_STEP = 4000, 80  # few labelled pixels get fewer steps
BALANCE, UNBALANCE = 0.75, 0.5  # rare classes are drawn more, and then given back some of that
CONTEXT_PLANES = 3
# A coarse level has few independent samples, so a network would learn the images by heart there.
NOISE, NOISE_GROWTH = dict.fromkeys(Tap, 0.2), 1.3


def train_from_masks(data: TrainingSet, settings: Settings, work: Work) -> NTreeModel:
    first = _next_stage(NTreeModel.empty(), data, settings, work.part(0, 0.4))
    model = NTreeModel((first,), _context(data.shares ** (1 - BALANCE)))
    second = _next_stage(model, data, settings, work.part(0.4, 1))
    return model.then(replace(second, network=second.network.favouring(data.shares**UNBALANCE)))


def _context(weights: np.ndarray) -> np.ndarray:
    """The few mixtures of probabilities that best tell apart classes of these weights."""
    shares = weights / weights.sum()
    covariance = np.diag(shares) - np.outer(shares, shares)
    return main_axes(covariance, min(len(shares) - 1, CONTEXT_PLANES))


def _next_stage(earlier: NTreeModel, data: TrainingSet, settings: Settings, work: Work) -> Stage:
    tree = tree_for(settings.ntree, data.intake.channels, len(earlier.context))
    sampler, seed = Sampler(data, earlier, tree), settings.seed + len(earlier.stages)
    picks = data.pick(min(SAMPLES, MAX_SAMPLE_BYTES // (2 * len(tree.taps))), BALANCE, seed)
    scale = sampler.fit_scale(picks, work.part(0, 0.1))
    classes = np.concatenate([each.classes for each in picks])
    lessons = Lessons(
        sampler.taps([(each.rows, each.columns) for each in picks], scale, work.part(0.1, 0.3)),
        np.eye(len(data.values), dtype=np.float32)[classes],
        np.concatenate([each.weights for each in picks]),
    )
    steps = min(STEPS, data.mask_area // PIXELS_PER_STEP)
    course = Course(steps, (60, 30), decay=0.5, turned=0.5, replicas=2)
    variation = sampler.variation(NOISE, NOISE_GROWTH)
    return Stage(tree, scale, train_network(lessons, variation, course, seed, work.part(0.3, 1)))
