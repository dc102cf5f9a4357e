"""From a model and an image to the result that every export, table and score starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from foveate_core.files.spill import SpilledChunks
from foveate_core.jobs.segment import Block, Segmenter
from foveate_core.measure.objects import Objects
from foveate_core.project.classes import Class
from foveate_core.project.images import Image
from foveate_core.project.packed import PackedPixels, Packer
from foveate_core.project.runs import runs_by_value
from foveate_core.work import Work


@dataclass(frozen=True)
class Result:
    """A segmentation, or the user's own labels."""

    image: Image
    values: PackedPixels
    classes: Sequence[Class]
    probabilities: Sequence[PackedPixels] = field(default_factory=list)  # if they were asked for

    def objects(self, plane: int) -> dict[Class, Objects]:
        runs = runs_by_value(self.values, plane)
        return {each: Objects.of(runs[each.value]) for each in self.classes if each.value in runs}


def result_of(segmenter: Segmenter, image: Image, work: Work, spill: Path | None = None) -> Result:
    """Probabilities are kept only if there is a folder to `spill` them into."""
    classes = segmenter.card.classes
    blank = PackedPixels((image.planes, 1, *image.shape), np.dtype(np.float32))
    packers = [Packer(blank, SpilledChunks(spill)) for _ in classes] if spill else []

    def keep(block: Block) -> None:
        for packer, own in zip(packers, block.probabilities, strict=False):
            packer.add(block.plane, block.box, own[None])

    values = segmenter.segment(image, work, keep)
    return Result(image, values, classes, [each.packed for each in packers])
