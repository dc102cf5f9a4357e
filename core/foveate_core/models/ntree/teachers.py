"""Several learners of the same strokes, whose errors differ."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import call
from typing import Any, NamedTuple

import numpy as np

from foveate_core.features.ntree import NTree, Tap, Tier
from foveate_core.learners.extra_trees import Forest, train_forest
from foveate_core.learners.network import (
    TURNS,
    Course,
    Lessons,
    Network,
    Variation,
    draw,
    train_network,
)
from foveate_core.learners.tree_growing import Rules
from foveate_core.models.choosing import winners
from foveate_core.models.ntree.by_colour import ByColour, by_colour, doubt_blends
from foveate_core.models.ntree.stage import Stage, TapScale
from foveate_core.models.ntree.unfamiliar import Unfamiliar
from foveate_core.pixels.box import Box
from foveate_core.work import Work

TEACHER = Course(350, (60, 30), decay=1.0, turned=0.5)
NOISE = {Tap.CENTRE: 0.25, Tap.NEIGHBOUR: 1.0, Tap.DERIVED: 0.5, Tap.TEXTURE: 0.5}
GAIN = 0.2
# No one reach suits all images, so each network goes without some of the coarsest levels.
FAR, NEAR = (0, 2, 4), (5, 6)
PULLED = 0.4, 0.9  # between these opennesses, what is unfamiliar comes to be pulled
MOST_STRANGE = 20  # odds
NEAR_SAY = 0.55  # if no paint is near a border. They know less, but cannot mistake a halo
COLOUR_SAY = 0.8  # if a pixel's colour is enough
FOREST_DROPPED_LEVELS, FOREST_TREES, FOREST_SAMPLES, FOREST_SAY = 2, 16, 12_000, 0.3


class Survey(NamedTuple):
    """(classes, rows, columns) probabilities, from the networks that see far and near."""

    far: np.ndarray
    near: np.ndarray
    strange: np.ndarray  # (1, rows, columns): the odds that a pixel is like none of the paint

    def blended(self, openness: float, pull: np.ndarray) -> np.ndarray:
        pull = pull[:, None, None] * np.float32(np.interp(openness, PULLED, [0, 1]))
        far = (self.far + self.strange * pull) / (1 + self.strange * pull.sum())
        return np.asarray(far + np.float32(NEAR_SAY * openness) * (self.near - far))


@dataclass(frozen=True)
class Teachers:
    far: list[Stage]
    near: list[Stage]
    by_colour: ByColour
    unfamiliar: Unfamiliar
    forest: Forest  # unlike the networks, fully grown trees remember even the smallest stroke

    @classmethod
    def of(
        cls,
        tree: NTree,
        scale: TapScale,
        strokes: Lessons,
        pieces: np.ndarray,
        anywhere: np.ndarray,
        variation: Variation,
        seed: int,
        work: Work,
    ) -> "Teachers":
        alone = work.quiet(1)

        def network(dropped: int) -> Stage:
            taps, own_seed = tree.taps_without(dropped), seed * len(FAR + NEAR) + dropped
            found = train_network(strokes, variation.first(taps), TEACHER, own_seed, alone)
            return Stage(tree, scale, found)

        def others() -> tuple[ByColour, Unfamiliar]:
            plain = by_colour(tree, strokes, pieces, seed, alone)
            return plain, Unfamiliar.of(strokes, anywhere, plain.error, variation, seed, alone)

        seen = variation.first(tree.taps_without(FOREST_DROPPED_LEVELS))
        jobs: list[Callable[[], Any]] = [others, partial(_forest, strokes, seen, seed, alone)]
        jobs += [partial(network, dropped) for dropped in FAR + NEAR]
        (plain, strange), forest, *networks = work.map(call, jobs)
        return cls(networks[: len(FAR)], networks[len(FAR) :], plain, strange, forest)

    def survey(self, tiers: list[Tier], box: Box, work: Work) -> Survey:
        """The forest is too slow for every pixel."""
        means = [
            reduce(np.add, (each.probabilities(tiers, box, work) for each in own)) / len(own)
            for own in (self.far, self.near)
        ]

        def seen_by(network: Network) -> np.ndarray:
            return replace(self.far[0], network=network).probabilities(tiers, box, work)

        strange = np.zeros((1, *box.shape), np.float32)
        if self.unfamiliar.pull.any():
            strange = seen_by(self.unfamiliar.network)[-1:]
        if say := COLOUR_SAY * self.by_colour.sufficiency:
            plain = np.ascontiguousarray(seen_by(self.by_colour.network))
            doubt_blends(plain, winners(plain))
            means = [(1 - say) * mean + say * plain for mean in means]
        far, near = means
        return Survey(far, near, strange / (1 + 1 / MOST_STRANGE - strange))

    def agreed(self, taps: np.ndarray, surveyed: np.ndarray) -> np.ndarray:
        """(n, classes) for some samples, given what the networks found at them."""
        votes = self.forest.votes(taps, 1, surveyed.shape[1])[:, 0, 0].astype(np.float32)
        say = FOREST_SAY * (1 - COLOUR_SAY * self.by_colour.sufficiency)
        return np.asarray((1 - say) * surveyed + say * votes / votes.sum(1, keepdims=True))


def _forest(strokes: Lessons, variation: Variation, seed: int, work: Work) -> Forest:
    random, count = np.random.default_rng(seed), len(variation.noise)
    rows = draw(np.cumsum(strokes.weights), FOREST_SAMPLES, random)
    turns = random.integers(TURNS, size=len(rows)) * (random.random(len(rows)) < TEACHER.turned)
    taps = np.take_along_axis(strokes.taps[rows], variation.turns[turns], 1)
    outputs = (strokes.targets[rows].argmax(1, keepdims=True) + 1).astype(np.uint8)
    rules = Rules(20, 2, 0.3, random.integers(count, size=(count, 32)))
    return train_forest(taps, outputs, rules, FOREST_TREES, seed, work)
