"""What is usual for a model's training images, so that a batch can point out what is not."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from foveate_core.features.resampling import stretched
from foveate_core.models.novelty import Familiar, squares
from foveate_core.models.patches import Patch
from foveate_core.models.segmenter import Segmenter
from foveate_core.models.training_set import TrainingSet, spread_over
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image
from foveate_core.project.model import Model, part, under
from foveate_core.work import Work

SURVEYED, TRIED, TRIED_SIDE = 24, 4, 320  # patches for their looks; and patches for their doubt
MOST_NOVEL = 0.2  # of a plane's squares
MORE_DOUBT, MORE_DOUBT_POINTS = 1.5, 10  # times the usual doubt, and then so many points more


class Habits(NamedTuple):
    familiar: Familiar
    doubt: float

    @classmethod
    def of(cls, model: Model) -> "Habits":
        return cls(Familiar(**part("familiar", model.arrays)), float(model.arrays["doubt"][0]))

    def remarks(self, segmenter: Segmenter, image: Image, plane: int, doubt: float) -> list[str]:
        """Why a plane should be checked, if it should."""
        view, remarks = segmenter.view(image, plane), []
        if (novelty := self.familiar.novelty(squares(view, view.extent))) > MOST_NOVEL:
            remarks.append(f"About {novelty:.0%} of it looks unlike the training images.")
        if doubt > MORE_DOUBT * self.doubt + MORE_DOUBT_POINTS:
            usual = f"against {self.doubt:.0f}% in training"
            remarks.append(f"The model doubts {doubt:.0f}% of its pixels, {usual}.")
        return remarks


def with_habits(model: Model, data: TrainingSet, work: Work) -> Model:
    surveyed, tried = (
        [data.patches[k] for k in spread_over(len(data.patches), n)] for n in (SURVEYED, TRIED)
    )
    spots, segmenter = max(3, round(8 / len(surveyed) ** 0.5)), Segmenter(model)

    def doubted(patch: Patch) -> tuple[int, int]:
        """Around its middle label, as that is where the things of interest are."""
        view, labelled = data.view(patch), np.argwhere(patch.labels())
        y, x = (labelled[len(labelled) // 2] + patch.box[:2]).tolist()
        box = Box(y, x, y, x).grown(TRIED_SIDE // 2).clipped(Box.of(view.shape))
        blocks = list(
            segmenter.blocks(view, stretched(box, view.shape, view.image.shape), work.quiet(1))
        )
        return sum(each.doubted for each in blocks), sum(each.box.area for each in blocks)

    found = work.part(0, 0.3).map(
        lambda patch: squares(data.view(patch), patch.box, spots), surveyed
    )
    familiar = Familiar.fit(np.vstack(list(found)))
    pixels, total = np.sum(list(work.part(0.3, 1).map(doubted, tried)), 0)
    habits = under("familiar", familiar._asdict()) | {"doubt": np.array([100 * pixels / total])}
    return replace(model, arrays={**model.arrays, **habits})
