"""Finding out whether a stage may pass over the pixels between sure neighbours."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foveate_core.models.choosing import winners
from foveate_core.models.excerpts import Excerpt, excerpts
from foveate_core.models.ntree.model import NTreeModel
from foveate_core.models.ntree.stage import Stage
from foveate_core.models.training_set import Picks, TrainingSet
from foveate_core.work import Work

SURE = 0.6, 0.75, 0.9  # the boldest first
TRIED = 250_000  # pixels
MOST_LOST = 0.002  # of any class's pixels


def with_shortcut(
    earlier: NTreeModel, stage: Stage, data: TrainingSet, picks: Sequence[Picks], work: Work
) -> Stage:
    """It gets none if it would lose things, such as lines or spots one pixel wide."""

    def grown(excerpt: Excerpt) -> tuple:
        tiers, region = earlier.grow(stage.tree, excerpt.view, excerpt.box, work.quiet(1))
        return tiers, excerpt.box.within(region), work.quiet(1)

    def classes(own: Stage) -> np.ndarray:
        found = work.quiet().map(lambda each: winners(own.probabilities(*each)), tried)
        return np.concatenate([np.empty(0, int), *found], axis=None)

    tried = list(work.quiet().map(grown, excerpts(data, picks, TRIED)))
    true, count = classes(stage), stage.network.classes
    for bolder in (replace(stage, sure=each) for each in SURE):
        lost = np.bincount(true[classes(bolder) != true], minlength=count)
        if (lost <= MOST_LOST * np.bincount(true, minlength=count)).all():
            return bolder
    return stage
