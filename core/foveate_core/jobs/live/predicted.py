"""A whole frame's prediction, analysed again after each edit."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from foveate_core.analysis.analyse import analyse
from foveate_core.analysis.result import Analysis
from foveate_core.analysis.separation import Splits
from foveate_core.jobs.live.answer import Answer, answer
from foveate_core.jobs.live.followed import Followed
from foveate_core.jobs.live.stills import shaded, shader_of
from foveate_core.models.prediction import Prediction
from foveate_core.pixels.frames import Frame
from foveate_core.pixels.packed import PackedPixels
from foveate_core.project.edits import Edits
from foveate_core.project.model import Model
from foveate_core.project.rules import Rules
from foveate_core.viewing.shades import Shader
from foveate_core.work import Work


class Sight(NamedTuple):
    """What the user sees as they make an edit."""

    analysis: Analysis
    edits: Edits  # those that it holds
    again: Callable[[Edits, Work], Analysis] | None = None

    def after(self, edits: Edits, work: Work) -> Analysis:
        """The same model's objects, with any edits that have not yet come into sight."""
        is_current = edits.shaping == self.edits.shaping or not self.analysis.rules.counted
        return self.again(edits, work) if self.again and not is_current else self.analysis


class Analysed(NamedTuple):
    model: Model
    sight: Sight
    shades: PackedPixels
    answer: Answer


@dataclass
class Predicted:
    """With what makes it quick to analyse again."""

    frame: Frame
    model: Model
    prediction: Prediction
    splits: Splits = field(default_factory=dict)
    last: tuple[Analysis, Shader] | None = None

    def again(self, rules: Rules) -> Callable[[Edits, Work], Analysis]:
        return partial(analyse, self.frame, self.prediction, rules, splits=self.splits)

    def analysed(
        self, rules: Rules, edits: Edits, work: Work, followed: Followed | None = None
    ) -> Analysed:
        """Kinds, rings and regions leave the objects as they are."""
        last = self.last
        again = self.again(rules)
        if last and (own := last[0].revised(rules, edits)):
            shader = last[1]
        else:
            own = replace(again(edits, work), memory={})
            shader = shader_of(own, last[1] if last else None)
            work.check()
        self.last, tints = (own, shader), followed.tints_for(own) if followed else {}
        return Analysed(
            self.model,
            Sight(own, edits, again),
            shaded(shader, own, tints, work),
            answer(own, self.prediction.classes, work),
        )
