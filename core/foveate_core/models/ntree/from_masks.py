"""Training the N-tree from full masks: two stages, the second of which tidies the first."""

import numpy as np

from foveate_core.features.scaling import main_axes
from foveate_core.learners.network import Course, Lessons, draw, mixed, quantised, train_network
from foveate_core.models.alterations import Original, schedule
from foveate_core.models.excerpts import excerpts
from foveate_core.models.ntree.by_colour import by_colour, taps_needed
from foveate_core.models.ntree.model import NTreeModel, tree_for
from foveate_core.models.ntree.samples import Sampler
from foveate_core.models.ntree.shortcut import with_shortcut
from foveate_core.models.ntree.stage import Stage, TapScale, read_taps
from foveate_core.models.training_set import Picks, TrainingSet
from foveate_core.pixels.box import Box
from foveate_core.project.settings import Settings
from foveate_core.work import Work

SAMPLES, MAX_SAMPLE_BYTES = 300_000, 500 * 2**20
STEPS, PIXELS_PER_STEP = 6000, 30  # few labelled pixels get fewer steps
# Rare classes are drawn more, and the odds are then set back. Not all the way: a network knows its
# own few examples of those by heart, and finds too little of them in other images.
BALANCE, SET_BACK = 0.75, 0.6
CONTEXT_PLANES = 5
GAIN = 0.15  # more would hide from the network how pale the whole image is
ALTERED, ALTERED_PIXELS, ALTERED_SAY = 80_000, 9_000_000, 0.35
# A coarse level has few independent samples, so a network would learn the images by heart there.
NOISE, NOISE_GROWTH = 0.2, 1.3


def train_from_masks(data: TrainingSet, settings: Settings, work: Work) -> NTreeModel:
    first = _next_stage(NTreeModel.empty(), data, settings, work.part(0, 0.4))
    model = NTreeModel((first,), _context(data.shares ** (1 - BALANCE)))
    return model.then(_next_stage(model, data, settings, work.part(0.4, 1)))


def _context(weights: np.ndarray) -> np.ndarray:
    """The few mixtures of probabilities that best tell apart classes of these weights."""
    shares = weights / weights.sum()
    covariance = np.diag(shares) - np.outer(shares, shares)
    return main_axes(covariance, min(len(shares) - 1, CONTEXT_PLANES))


def _next_stage(earlier: NTreeModel, data: TrainingSet, settings: Settings, work: Work) -> Stage:
    tree = tree_for(settings.ntree, data.intake.channels, len(earlier.context), data.distances)
    sampler, seed = Sampler(data, earlier, tree), settings.seed + len(earlier.stages)
    picks = data.pick(min(SAMPLES, MAX_SAMPLE_BYTES // (2 * len(tree.taps))), BALANCE, seed)
    scale = sampler.fit_scale(picks, work.part(0, 0.1))
    classes = np.concatenate([each.classes for each in picks])
    plain = Lessons(
        sampler.taps([(each.rows, each.columns) for each in picks], scale, work.part(0.1, 0.25)),
        np.eye(len(data.values), dtype=np.float32)[classes],
        np.concatenate([each.weights for each in picks]),
    )
    colour = by_colour(tree, plain, classes, seed, work.quiet())
    sufficiency = colour.sufficiency
    altered = _altered(sampler, scale, picks, seed, work.part(0.25, 0.35))
    say = ALTERED_SAY * (1 - sufficiency / 2)  # without its coarse levels, it has less to unlearn
    lessons = mixed(([plain], 1 - say), (altered, say))
    del plain, altered  # as large again as the lessons
    steps = min(STEPS, data.mask_area // PIXELS_PER_STEP)
    course = Course(steps, (60, 30), decay=0.5, turned=0.5, replicas=2)
    variation = sampler.variation(
        colour.noise(NOISE, data.is_rgb), GAIN * (1 - sufficiency), NOISE_GROWTH
    )
    taps = taps_needed(tree, sufficiency, len(data.values))
    network = train_network(lessons, variation.first(taps), course, seed, work.part(0.35, 1))
    if earlier.stages:
        network = network.favouring(data.shares**SET_BACK)
    return with_shortcut(earlier, Stage(tree, scale, network), data, picks, work)


def _altered(
    sampler: Sampler, scale: TapScale, picks: list[Picks], seed: int, work: Work
) -> list[Lessons]:
    data, tree = sampler.data, sampler.tree
    chosen = excerpts(data, picks, ALTERED_PIXELS)
    plan, boosts = schedule(chosen, ALTERED_PIXELS), data.shares**-BALANCE

    def lessons(number: int) -> Lessons:
        excerpt = chosen[plan[number]]
        labels = excerpt.labels
        things = (labels > 0) & (labels != data.values[data.shares.argmax()])
        original = Original(excerpt.view, excerpt.box, things, data.leeway, tree.distances)
        view, origins, tilts = original.altered(number)
        known = np.flatnonzero(values := labels.ravel()[origins.ravel()])
        classes = np.searchsorted(data.values, values[known])
        chances, count = np.cumsum(boosts[classes]), min(ALTERED // len(plan), len(known))
        drawn = np.sort(draw(chances / chances[-1:], count, np.random.default_rng([seed, number])))
        tiers, _ = sampler.earlier.grow(tree, view, Box.of(view.shape), work.quiet(1))
        taps = read_taps(tree, tiers, scale, *np.divmod(known[drawn], view.shape[1]))
        targets = np.eye(len(data.values), dtype=np.float32)[classes[drawn]]
        return Lessons(quantised(taps), targets, tilts.ravel()[known[drawn]])

    return list(work.map(lessons, range(len(plan))))
