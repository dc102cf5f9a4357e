"""Segmenting and measuring one image of a batch."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from foveate_core.analysis.regions import WHOLE_FRAME, Part
from foveate_core.analysis.result import Analysis
from foveate_core.analysis.scale import Scale
from foveate_core.analysis.tracking.summary import summary
from foveate_core.analysis.tracking.tracks import Tracks
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.records import EDITED, LEFT_OUT, FrameRecord, ImageRecord, packed
from foveate_core.jobs.batch.spikes import mark_spikes
from foveate_core.jobs.batch.twins import Subject
from foveate_core.jobs.results import Recall, Result, result_of
from foveate_core.jobs.track_tables import with_tracks
from foveate_core.models.habits import Habits, Signs
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image
from foveate_core.project.outputs import Output
from foveate_core.project.rules import Rules
from foveate_core.work import Work

NO_CLASSES = "No pixel has a class: all are without a value, left out or too unsure."
NO_FIGURES = "So this frame has no figures."
NO_REGION = "No region is marked in it."
NO_Z_STEP = "It lacks a z step or a pixel size, so shapes take its voxels for cubes."
NO_PIXEL_SIZE = "It has no {}, so the smallest object was judged as at {:.3g} µm {}."


def measured(
    batch: Batch, subject: Subject, work: Work, recall: Recall | None = None
) -> tuple[Result, ImageRecord]:
    """Its record says nothing of any file yet."""
    spill = batch.out if Output.PROBABILITIES in batch.outputs else None
    result = result_of(
        batch.segmenter,
        subject.image,
        batch.rules,
        subject.edits,
        work,
        spill,
        fates=subject.fates,
        recall=recall,
    )
    frames = list(
        work.quiet().spread(partial(_frame, batch, subject, result.tracks), result.frames)
    )
    if result.tracks:  # what is said of a whole movie stands in its first row
        frames[0].remarks += result.tracks.remarks
        frames[0].notes += result.tracks.notes
    image, known = subject.image, subject.image.metadata
    if len(frames) == known.frames:
        mark_spikes(frames, batch.rules.shown)
    seconds = list(map(known.seconds, range(known.frames)))
    spacing = image.slices, known.pixel_size, known.z_step
    tracks = packed(summary(result.tracks)) if result.tracks else {}
    return result, ImageRecord(image.name, 0, 0, *spacing, seconds, "", frames, tracks)


def _frame(
    batch: Batch, subject: Subject, tracks: Tracks | None, analysis: Analysis, work: Work
) -> FrameRecord:
    frame = analysis.frame
    if why := frame.why_missing:
        empty = [Part({}, {}, {}, {}, {})] * frame.slices * (frame.slices > 1)
        return FrameRecord({}, {}, {}, 0, [f"{why} {NO_FIGURES}"], slices=empty, is_missing=True)
    measurer = analysis.measurer(work)
    tables, regions = measurer.tables() if batch.measures_objects else {}, measurer.parts()
    pixels, counts, medians, kinds, dropped = regions.pop(WHOLE_FRAME)
    slices = _slices(analysis, work)
    signs = _signs(batch, analysis, [each.pixels for each in slices] or [pixels])
    remarks = [*subject.remarks, *signs.remarks]
    notes = [
        *_notes(subject, analysis),
        *[NO_REGION] * bool(batch.rules.measuring.regions and not regions),
    ]
    tables = with_tracks(tables, tracks, analysis.frame.t) if tracks else tables
    objects = {value: packed(table) for value, table in tables.items()}
    remarks += measurer.problems
    more = objects, kinds, regions, signs.risk, slices
    return FrameRecord(
        pixels, counts, medians, analysis.doubt, remarks, notes, *more, dropped=dropped
    )


def _slices(analysis: Analysis, work: Work) -> list[Part]:
    """Of a z-stack, without kinds or regions."""

    def of_plane(plane: int) -> Part:
        own = replace(analysis.section(plane), rules=Rules(analysis.rules.classes))
        return own.measurer(work.quiet(1)).parts()[WHOLE_FRAME]

    return (
        list(work.quiet().map(of_plane, analysis.frame.planes)) if analysis.frame.slices > 1 else []
    )


def _signs(batch: Batch, analysis: Analysis, planes: list[dict[int, int]]) -> Signs:
    """A stack is judged by its fullest slice, as those at its ends are often empty."""
    rarest = [min((own.get(c.value, 0) for c in batch.rules.shown), default=0) for own in planes]
    z = max(
        range(len(planes)), key=lambda z: (bool(planes[z]), rarest[z], -abs(2 * z - len(planes)))
    )
    if not planes[z]:
        return Signs([NO_CLASSES], 0)
    view = batch.segmenter.view(analysis.frame.image, analysis.frame.planes[z])
    percent = 100 * rarest[z] / sum(planes[z].values())
    signs = Habits.of(batch.model).signs(view, analysis.classes, analysis.doubt, percent)
    cleanup = batch.project.cleanup
    if cleanup.has_sizes and cleanup.pixel_size and not view.image.metadata.pixel_size:
        signs.remarks.append(NO_PIXEL_SIZE.format("pixel size", cleanup.pixel_size.x, "a pixel"))
    elif cleanup.z_step and cleanup.has_sizes and planes[1:] and not view.image.metadata.z_step:
        signs.remarks.append(NO_PIXEL_SIZE.format("z step", cleanup.z_step, "a slice"))
    return signs


def _notes(subject: Subject, analysis: Analysis) -> Iterator[str]:
    """What a frame's figures rest on that they do not show."""
    frame, image, left_out = analysis.frame, analysis.frame.image, subject.edits.left_out
    if left_out and (area := left_out.of_planes(frame.planes).counts[1:].sum()):
        percent = 100 * area / Box.of(image.shape).area / frame.slices
        yield f"{percent:.3g}% {LEFT_OUT}"
    if analysis.is_edited:
        yield EDITED
    if image.metadata.is_guessed:
        yield _guess(image)
    if frame.slices > 1 and analysis.rules.counted and not Scale.of(frame).microns:
        yield NO_Z_STEP


def _guess(image: Image) -> str:
    words = {"T": "time points", "Z": "slices", "C": "channels"}
    axes = " × ".join(f"{n:,} {words[axis]}" for axis, n in image.sizes.items() if n > 1)
    guess = f"Its file does not name its axes, which were guessed to be {axes or 'one plane'}."
    return guess + " So its objects were followed through the slices." * image.is_volume
