"""Each form of a result, and a batch's tables, against packing or copying the same bytes."""

import json
import tempfile
import zipfile
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile
import zarr
from matplotlib.figure import Figure

from commands.batches import SHAPES, image, movie
from commands.cases import Case, Feature, counter, field, megapixels, save
from foveate_core.files.images import open_image
from foveate_core.files.project_file import open_for_segmenting
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.plan import plan_batch
from foveate_core.jobs.batch.reporting.report import write_report
from foveate_core.jobs.batch.reporting.spreadsheet import write_spreadsheet
from foveate_core.jobs.batch.reporting.study import Study
from foveate_core.jobs.batch.reporting.tables import object_rows, write_objects
from foveate_core.jobs.batch.run import run_batch
from foveate_core.jobs.outputs import write_outputs
from foveate_core.jobs.results import result_of
from foveate_core.models.segmenter import Segmenter
from foveate_core.project.edits import Edits
from foveate_core.project.outputs import Output
from foveate_core.viewing.overlay import Display
from foveate_core.work import Work

WORK = Work(1)


@cache
def result(folder, path, is_tracked=False):
    project = open_for_segmenting(counter(folder))
    project = replace(project, measuring=replace(project.measuring, is_tracked=is_tracked))
    rules = project.rules_for(project.model)
    return result_of(Segmenter(project.model), open_image(path), rules, Edits(), WORK, folder)


def exporting(output, floor, folder, size):
    """`floor` is given the files that were written, and says how to make their like."""

    def write(out):
        def place(output, part):
            return Path(out, part if output is Output.CTC else f"a{part}{output.suffix}")

        return write_outputs(found, [output], place, Display(), WORK)

    def work():
        with tempfile.TemporaryDirectory() as out:
            write(out)

    is_movie = output is Output.CTC
    found = result(folder, (movie if is_movie else image)(folder, size), is_movie)
    with tempfile.TemporaryDirectory() as out:
        words = f"{size} frames" if is_movie else megapixels(*size)
        return Case(words, work, floor(*write(out)))


def deflating(*paths):
    arrays = [
        imagecodecs.imread(p) if p.suffix == ".png" else tifffile.imread(p)
        for p in paths
        if p.suffix != ".txt"
    ]
    return lambda: [imagecodecs.deflate_encode(each, level=1) for each in arrays]


def zipping(path):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}

    def floor():
        with tempfile.TemporaryFile() as file, zipfile.ZipFile(file, "w") as archive:
            for name, data in parts.items():
                archive.writestr(name, data)

    return floor


def encoding(path):
    return partial(json.dumps, json.loads(path.read_bytes()))


def packing(path):
    arrays = [zarr.open(path / name)[...] for name in ("0", "labels/objects/0")]
    return lambda: [imagecodecs.zstd_encode(each, level=3) for each in arrays]


@cache
def finished(folder, count):
    """A batch of so many images, each with some 1,600 objects."""
    pixels, project = field(1000, 1000)[1], open_for_segmenting(counter(folder))
    for k in range(count):
        save(folder / f"plate {count}" / f"{k}.tif", np.roll(pixels, 7 * k, 0))
    inputs = plan_batch([folder / f"plate {count}"], project.reading, WORK)
    batch = Batch(project, folder / f"results {count}", has_objects=True)
    return run_batch(batch, inputs, True, lambda *_: None, WORK)


def of_batch(write, floor, name, folder, count):
    def work():
        with tempfile.TemporaryDirectory() as out:
            write(Path(out, name), overview)

    overview = finished(folder, count)
    objects = object_rows(overview, WORK)[1]
    return Case(f"{objects:,} objects", work, floor(overview.batch.out / name, overview))


def printing(path, overview):
    numbers = [
        n for rows in object_rows(overview, WORK)[2] for r in rows for n in r if type(n) is float
    ]
    return lambda: ("%.8g," * len(numbers)) % tuple(numbers)


def drawing(path, overview):
    def floor():
        for _ in range(path.read_text("utf-8").count("<svg")):
            (figure := Figure()).subplots().plot([0, 1])
            with tempfile.TemporaryFile() as file:
                figure.savefig(file, format="svg")

    return floor


def table(path, overview):
    write_objects(path, overview, WORK)


def workbook(path, overview):
    write_spreadsheet(path, Study.of(overview, WORK), [], WORK)


def report(path, overview):
    write_report(path, Study.of(overview, WORK), [], WORK)


def of_output(title, output, floor, words, sizes=SHAPES):
    return Feature(f"Writing {title}", partial(exporting, output, floor), sizes, words)


PLATES = 1, 24
FEATURES = [
    of_output("classes", Output.LABELS, deflating, "deflating them"),
    of_output("ids", Output.IDS, deflating, "deflating them"),
    of_output("probabilities", Output.PROBABILITIES, deflating, "deflating them"),
    of_output("an overlay", Output.OVERLAYS, deflating, "deflating it"),
    of_output("GeoJSON", Output.GEOJSON, encoding, "`json.dumps`"),
    of_output("ROIs", Output.ROIS, zipping, "zipfile"),
    of_output("OME-Zarr", Output.ZARR, packing, "Zstandard"),
    of_output("tracks as masks", Output.CTC, deflating, "deflating them", (5, 60)),
    Feature(
        "Writing `objects.csv`",
        partial(of_batch, table, printing, "objects.csv"),
        PLATES,
        "printing its numbers",
    ),
    Feature(
        "Writing the workbook",
        partial(of_batch, workbook, printing, "results.xlsx"),
        PLATES,
        "printing its numbers",
    ),
    Feature(
        "Writing the report",
        partial(of_batch, report, drawing, "report.html"),
        PLATES,
        "as many bare plots",
    ),
]
