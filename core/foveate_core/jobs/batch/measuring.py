"""Segmenting and measuring one image of a batch."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from foveate_core.analysis.regions import WHOLE_PLANE
from foveate_core.analysis.result import Analysis
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.records import EDITED, LEFT_OUT, PlaneRecord
from foveate_core.jobs.batch.twins import Subject
from foveate_core.jobs.results import Result, result_of
from foveate_core.models.habits import Habits, Signs
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image
from foveate_core.project.outputs import Output
from foveate_core.work import Work

NO_CLASSES = (
    "No pixel has a class: all are without a value, left out or below the least confidence."
)
NO_REGION = "No region is marked in it."
NO_PIXEL_SIZE = "It has no pixel size, so the smallest object was judged as at {:.3g} µm a pixel."


def measured(batch: Batch, subject: Subject, work: Work) -> tuple[Result, list[PlaneRecord]]:
    spill = batch.out if Output.PROBABILITIES in batch.outputs else None
    result = result_of(batch.segmenter, subject.image, batch.rules, subject.edits, work, spill)
    return result, list(work.quiet().spread(partial(_plane, batch, subject), result.planes))


def _plane(batch: Batch, subject: Subject, analysis: Analysis, work: Work) -> PlaneRecord:
    measurer = analysis.measurer(work)
    regions, tables = measurer.parts(), measurer.tables() if batch.measures_objects else {}
    pixels, counts, medians, kinds = regions.pop(WHOLE_PLANE)
    signs = _signs(batch, analysis, pixels)
    remarks = [*subject.remarks, *signs.remarks]
    notes = [
        *_notes(subject, analysis),
        *[NO_REGION] * bool(batch.rules.measuring.regions and not regions),
    ]
    objects = {
        value: {name: np.asarray(own, "<f8").tobytes() for name, own in table.items()}
        for value, table in tables.items()
    }
    remarks += measurer.problems
    return PlaneRecord(
        pixels, counts, medians, analysis.doubt, remarks, notes, objects, kinds, regions, signs.risk
    )


def _signs(batch: Batch, analysis: Analysis, pixels: dict[int, int]) -> Signs:
    if not pixels:
        return Signs([NO_CLASSES], 0)
    smallest = min((pixels.get(each.value, 0) for each in batch.rules.shown), default=0)
    view, percent = batch.segmenter.view(*analysis.frame), 100 * smallest / sum(pixels.values())
    signs = Habits.of(batch.model).signs(view, analysis.classes, analysis.doubt, percent)
    cleanup = batch.project.cleanup
    if cleanup.has_sizes and cleanup.pixel_size and not view.image.metadata.pixel_size:
        signs.remarks.append(NO_PIXEL_SIZE.format(cleanup.pixel_size.x))
    return signs


def _notes(subject: Subject, analysis: Analysis) -> Iterator[str]:
    """What a plane's figures rest on that they do not show."""
    (image, plane), left_out = analysis.frame, subject.edits.left_out
    if left_out and (area := left_out.of_plane(plane).counts[1:].sum()):
        percent = 100 * area / Box.of(image.shape).area
        yield f"{percent:.3g}% {LEFT_OUT}"
    if analysis.is_edited:
        yield EDITED
    if image.metadata.is_guessed:
        yield _guess(image)


def _guess(image: Image) -> str:
    words = {"T": "time points", "Z": "slices", "C": "channels"}
    axes = " × ".join(f"{n:,} {words[axis]}" for axis, n in image.sizes.items() if n > 1)
    return f"Its file does not name its axes, which were guessed to be {axes or 'one plane'}."
