"""From a model and an image to the result that the window, exports, tables and scores all use."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock

import numpy as np

from foveate_core.analysis.cleanup import cleaned
from foveate_core.analysis.objects import Objects
from foveate_core.files.spill import SpilledChunks
from foveate_core.models.segmenter import Block, Segmenter
from foveate_core.pixels.box import Box
from foveate_core.pixels.gaps import find_gaps
from foveate_core.pixels.images import Image
from foveate_core.pixels.packed import CHUNK, PackedPixels, Packer
from foveate_core.pixels.runs import Runs, runs_by_value
from foveate_core.project.classes import NO_CLASS, Class
from foveate_core.project.measuring import Cleanup
from foveate_core.work import Work


@dataclass(frozen=True)
class Result:
    """A segmentation, or the user's own labels."""

    image: Image
    values: PackedPixels
    classes: Sequence[Class]
    doubt: Sequence[float] = ()  # of each plane: the percent of its pixels that the model doubts
    probabilities: Sequence[PackedPixels] = field(default_factory=list)  # if they were asked for
    model: str = ""  # its name

    def objects(self, plane: int, unlisted: Collection[int] = ()) -> dict[Class, Objects]:
        runs = runs_by_value(self.values, plane)
        listed = (each for each in self.classes if each.value in runs.keys() - set(unlisted))
        return {each: Objects.of(runs[each.value]) for each in listed}


def result_of(
    segmenter: Segmenter,
    image: Image,
    cleanup: Cleanup,
    excluded: PackedPixels | None,
    work: Work,
    spill: Path | None = None,
    wanted: Callable[[int, Box], bool] = lambda plane, box: True,
) -> Result:
    """Probabilities are kept only if there is a folder to `spill` them into."""
    classes = segmenter.card.classes
    blank = PackedPixels((image.planes, 1, *image.shape), np.dtype(np.float32))
    packers = [Packer(blank, SpilledChunks(spill)) for _ in classes] if spill else []
    doubted, lock = np.zeros((image.planes, 2), np.int64), Lock()

    def keep(block: Block) -> None:
        for packer, own in zip(packers, block.probabilities, strict=False):
            packer.add(block.plane, block.box, own[None])
        counts = block.doubted, np.count_nonzero(block.values)
        with lock:
            doubted[block.plane] += counts
        drop_doubtful(block.values, block.confidence, cleanup)

    share = 0.7 if cleanup.classes else 1
    values = segmenter.segment(image, work.part(0, share), keep, wanted)
    if cleanup.classes or (excluded and excluded.chunks):
        planes = values.by_plane()
        own = work.part(share, 1).map(
            lambda k: tidied(planes[k], image, k, cleanup, excluded, work).chunks,
            range(image.planes),
        )
        values = replace(
            values, chunks={key: chunk for chunks in own for key, chunk in chunks.items()}
        )
    doubt = 100 * doubted[:, 0] / np.maximum(doubted[:, 1], 1)
    probabilities = [each.packed for each in packers]
    return Result(image, values, classes, doubt.tolist(), probabilities, segmenter.card.name)


def drop_doubtful(values: np.ndarray, confidence: np.ndarray, cleanup: Cleanup) -> None:
    if cleanup.min_confidence:
        values[confidence < cleanup.min_confidence] = NO_CLASS


def tidied(
    values: PackedPixels,
    image: Image,
    plane: int,
    cleanup: Cleanup,
    excluded: PackedPixels | None,
    work: Work,
) -> PackedPixels:
    """With one plane cleaned up, and without what the user leaves out."""
    left_out = list(runs_by_value(excluded, plane).values()) if excluded else []
    if any(c.fills_holes or c.drops_border for c in cleanup.classes):  # a gap is a border, no hole
        for box in Box.of(image.shape).tiles(CHUNK, 16 * CHUNK):
            if (gaps := find_gaps(image, plane, box)) is not None:
                left_out.append(Runs.of(gaps, box.top, box.left))
    rules = cleanup.at(image.metadata.pixel_size).classes
    return cleaned(values, plane, rules, Runs.joined(left_out), work)
