"""The N-tree model: one or more stages, each of which also sees what the one before concluded."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from foveate_core.features.ntree import NTree, Tier
from foveate_core.features.scaling import MAX_SPATIAL, mix
from foveate_core.features.view import View
from foveate_core.learners.network import Network
from foveate_core.models.ntree.blending import Blend
from foveate_core.models.ntree.stage import Stage, TapScale
from foveate_core.pixels.box import Box
from foveate_core.project.model import Arrays, part, under
from foveate_core.project.settings import NTreeSettings, Settings
from foveate_core.work import Work


def tree_for(
    settings: NTreeSettings, channels: int, context: int, distances: tuple[int, ...] = ()
) -> NTree:
    spatial = min(channels, MAX_SPATIAL)
    return NTree(settings, context + spatial, channels - spatial, context, distances)


@dataclass(frozen=True)
class NTreeModel:
    stages: tuple[Stage, ...]
    context: np.ndarray  # (planes, classes): mixes one stage's probabilities for the next
    notes: Arrays = field(default_factory=dict)  # on its labels; kept with it, but not used by it
    blend: Blend | None = None

    @classmethod
    def empty(cls) -> "NTreeModel":
        return cls((), np.empty((0, 0), np.float32))

    def then(self, stage: Stage) -> "NTreeModel":
        return NTreeModel((*self.stages, stage), self.context)

    @classmethod
    def from_arrays(cls, settings: Settings, channels: int, arrays: Arrays) -> "NTreeModel":
        stages: list[Stage] = []
        distances = tuple(map(int, arrays.get("distances", ())))
        while own := part(f"stage{len(stages)}", arrays):
            context = len(arrays["context"]) if stages else 0
            tree = tree_for(settings.ntree, channels, context, distances)
            stage = Stage(tree, TapScale(**part("taps", own)), Network(**part("net", own)))
            stages.append(replace(stage, sure=float(own["sure"][0])) if "sure" in own else stage)
        blend = Blend(*arrays["blend"].tolist()) if "blend" in arrays else None
        return cls(tuple(stages), arrays["context"], blend=blend)

    def to_arrays(self) -> Arrays:
        arrays = {"context": self.context, **self.notes}
        if distances := self.stages[0].tree.distances:
            arrays["distances"] = np.array(distances, np.int32)
        if self.blend:
            arrays["blend"] = np.array([self.blend.distance, self.blend.weight])
        for index, stage in enumerate(self.stages):
            arrays |= under(f"stage{index}.taps", stage.scale._asdict())
            arrays |= under(f"stage{index}.net", stage.network._asdict())
            arrays[f"stage{index}.sure"] = np.array([stage.sure])
        return arrays

    @property
    def bytes_per_pixel(self) -> int:
        last = self.stages[-1]
        planes = sum(len(tier) / 4**k for k, tier in enumerate(last.tree.sources))
        channels = last.tree.spatial + last.tree.plain + len(last.tree.beside)
        # Stacks get twice the memory, or they would pay for the surroundings of smaller tiles too.
        allowance = 2 if last.tree.beside else 1
        return round(4 * (planes + channels + last.network.classes + 2) / allowance)

    def probabilities(self, view: View, box: Box, work: Work) -> np.ndarray:
        """(classes, rows, columns)"""
        if not self.blend or not view.z_scale:
            return self._of_slice(view, box, work)
        classes = self.stages[-1].network.classes
        return self.blend.of(view, box, partial(self._of_slice, work=work), classes)

    def _of_slice(self, view: View, box: Box, work: Work) -> np.ndarray:
        last = self.stages[-1]
        tiers, region = NTreeModel(self.stages[:-1], self.context).grow(last.tree, view, box, work)
        return last.probabilities(tiers, box.within(region), work)

    def grow(self, tree: NTree, view: View, box: Box, work: Work) -> tuple[list[Tier], Box]:
        """The tiers around `box` for a stage that follows this model's, and their region."""
        channels, region = tree.read(view, box)
        if self.stages:
            context = mix(self.context, self.probabilities(view, region, work))
            channels = [*context, *channels]
        return tree.build(channels), region
