"""Segmenting files and folders into images and tables."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.files.atomic import explained, require_writable
from foveate_core.files.exports.tables import Row, Table, is_table
from foveate_core.jobs.batch_plan import Input
from foveate_core.jobs.export import write_legend, write_outputs
from foveate_core.jobs.load import open_group
from foveate_core.jobs.results import Result, result_of
from foveate_core.jobs.segment import Segmenter
from foveate_core.project.model import ModelCard
from foveate_core.project.outputs import Output
from foveate_core.project.project import Project
from foveate_core.project.runs import runs_by_value
from foveate_core.work import Work

SUMMARY = ("file", "t", "z", "status", "class", "pixels", "percent", "area_um2", "model", "message")
OBJECTS = ("file", "t", "z", "class", "object", "pixels", "area_um2")


@dataclass(frozen=True)
class Outcome:
    failure: str = ""
    summary: list[Row] = field(default_factory=list)
    objects: list[Row] = field(default_factory=list)


def run_batch(
    project: Project,
    inputs: Sequence[Input],
    out: Path,
    with_objects: bool,
    outputs: Sequence[Output],
    on_outcome: Callable[[Outcome], object],
    work: Work,
) -> int:
    """Returns the number of files that failed. Each fails alone."""
    require_writable(out / "labels")
    with_objects |= is_table(out / "objects.csv", OBJECTS)  # or it would no longer be true
    model = project.model
    assert model
    segmenter, failures = Segmenter(model), 0

    def process(each: Input, own: Work) -> Outcome:
        try:
            outcome, spill = Outcome(), out if Output.PROBABILITIES in outputs else None
            for image in map(project.reading.corrected, open_group(each.files)):
                result = result_of(segmenter, image, own, spill)
                place = partial(each.place, out, image)
                write_outputs(result, [Output.LABELS, *outputs], place, (), own.quiet())
                _measure(outcome, result, model.card, with_objects)
            return outcome
        except MemoryError:
            failure = f'"{each.name}" does not fit in this computer\'s memory. Crop or split it.'
        except FoveateError as error:
            failure = str(error)
        row = (each.name, None, None, "failed", None, None, None, None, model.card.name, failure)
        return Outcome(failure, [row])

    with ExitStack() as stack:
        tables = [stack.enter_context(closing(Table(out / "summary.csv", SUMMARY)))]
        if with_objects:
            tables.append(stack.enter_context(closing(Table(out / "objects.csv", OBJECTS))))
        with explained(out):
            out.mkdir(parents=True, exist_ok=True)
        for outcome in stack.enter_context(closing(work.spread(process, inputs))):
            for table, rows in zip(tables, (outcome.summary, outcome.objects), strict=False):
                table.add(rows)
            failures += bool(outcome.failure)
            on_outcome(outcome)
        # A mistyped input must not cost the tables of an earlier run.
        if failures < len(inputs) or not (out / "summary.csv").exists():
            for table in tables:
                table.save()
            write_legend(out / "legend.csv", model.card.classes)
    return failures


def _measure(outcome: Outcome, result: Result, card: ModelCard, with_objects: bool) -> None:
    image, size = result.image, result.image.metadata.pixel_size

    def area(pixels: int) -> float | None:
        return pixels * size.x * size.y if size else None

    for plane in range(image.planes):
        where = (image.name, plane // image.slices + 1, plane % image.slices + 1)
        counts = {
            v: int(own.lengths.sum()) for v, own in runs_by_value(result.values, plane).items()
        }
        classified = sum(counts.values())
        status, note = ("ok", "") if classified else ("check", "All its pixels are NaN.")
        for each in card.classes:
            pixels = counts.get(each.value, 0)
            figures = pixels, 100 * pixels / max(classified, 1), area(pixels)
            outcome.summary.append((*where, status, each.name, *figures, card.name, note))
        for each, objects in result.objects(plane).items() if with_objects else ():
            for number, own in enumerate(objects.pixels.tolist(), 1):
                outcome.objects.append((*where, each.name, number, own, area(own)))
