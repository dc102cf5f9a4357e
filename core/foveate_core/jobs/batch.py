"""Segmenting files and folders into images and tables."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.files.atomic import explained, require_writable
from foveate_core.files.exports import is_segmentation, write_segmentation
from foveate_core.files.images import expand, read_image, readable
from foveate_core.files.tables import Row, Table, is_table
from foveate_core.jobs.segment import Segmenter
from foveate_core.measure.areas import class_pixels, object_pixels
from foveate_core.project.classes import NO_CLASS
from foveate_core.project.images import Image
from foveate_core.project.model import Model, ModelCard
from foveate_core.work import Work

SUMMARY = ("file", "t", "z", "status", "class", "pixels", "percent", "area_um2", "model", "message")
OBJECTS = ("file", "t", "z", "class", "object", "pixels", "area_um2")


@dataclass(frozen=True)
class Input:
    path: Path
    name: str  # for the tables
    output: Path


@dataclass(frozen=True)
class Outcome:
    failure: str = ""
    summary: list[Row] = field(default_factory=list)
    objects: list[Row] = field(default_factory=list)


def plan_batch(given: Sequence[Path], out: Path) -> list[Input]:
    """The files to segment, each with an output of its own. Earlier results are left out."""
    found = {path: name for path, name in expand(given).items() if not is_result(path)}
    if not found:
        places = ", ".join(f'"{path}"' for path in given)
        raise FoveateError(f"There are no TIFF, PNG, JPEG or BMP images to segment in {places}.")
    for path in _clashing(found):  # one name in two of the given folders
        full = Path(os.path.normpath(path.absolute()))
        shared = os.path.commonpath(
            [each.absolute().parent for each in found if each.anchor in ("", full.anchor)]
        )
        found[path] = full.relative_to(shared)
    outputs = {path: name.with_suffix("") for path, name in found.items()}
    while unsettled := [path for path in _clashing(outputs) if outputs[path] != found[path]]:
        outputs |= {path: found[path] for path in unsettled}
    for number, path in enumerate(_clashing(outputs), 1):  # names that differ only in case
        outputs[path] = Path(f"{outputs[path]} ({number})")
    return [
        Input(path, readable(name.as_posix()), out / "labels" / f"{outputs[path]}.tif")
        for path, name in found.items()
    ]


def is_result(path: Path) -> bool:
    return path.suffix == ".tif" and is_segmentation(path)


def _clashing(names: dict[Path, Path]) -> list[Path]:
    """Case and accents count as Windows and macOS count them."""
    keys = {
        path: unicodedata.normalize("NFC", str(name)).casefold() for path, name in names.items()
    }
    counts = Counter(keys.values())
    return [path for path, key in keys.items() if counts[key] > 1]


def run_batch(
    model: Model,
    inputs: Sequence[Input],
    out: Path,
    with_objects: bool,
    on_outcome: Callable[[Outcome], object],
    work: Work,
) -> int:
    """Returns the number of files that failed. Each fails alone."""
    require_writable(out / "labels")
    with_objects |= is_table(out / "objects.csv", OBJECTS)  # or it would no longer be true
    segmenter, failures = Segmenter(model), 0

    def process(each: Input, own: Work) -> Outcome:
        try:
            image = read_image(each.path)
            segmentation = segmenter.segment(image, own)
            write_segmentation(each.output, segmentation, image, model.card.classes)
            return _measured(each, image, segmentation, model.card, with_objects)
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
    return failures


def _measured(
    source: Input, image: Image, segmentation: np.ndarray, card: ModelCard, with_objects: bool
) -> Outcome:
    outcome, size = Outcome(), image.metadata.pixel_size

    def area(pixels: int) -> float | None:
        return pixels * size.x * size.y if size else None

    for index, plane in enumerate(segmentation):
        where = (source.name, index // image.slices + 1, index % image.slices + 1)
        counts = class_pixels(plane).tolist()
        classified = plane.size - counts[NO_CLASS]
        status, note = ("ok", "") if classified else ("check", "All its pixels are NaN.")
        for each in card.classes:
            pixels = counts[each.value]
            figures = pixels, 100 * pixels / max(classified, 1), area(pixels)
            outcome.summary.append((*where, status, each.name, *figures, card.name, note))
            if with_objects and pixels:
                for number, own in enumerate(object_pixels(plane, each.value).tolist(), 1):
                    outcome.objects.append((*where, each.name, number, own, area(own)))
    return outcome
