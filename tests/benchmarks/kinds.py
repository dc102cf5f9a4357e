"""What kinds, children, rings and regions add to a batch."""

import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import tifffile
from measuring import THREADS, show
from scipy import ndimage

from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.plan import plan_batch
from foveate_core.jobs.batch.region_files import with_region_files
from foveate_core.jobs.batch.run import run_batch
from foveate_core.jobs.kinds import with_kinds
from foveate_core.jobs.train import train
from foveate_core.project import tags
from foveate_core.project.classes import Use
from foveate_core.project.counting import Counting, Ring
from foveate_core.work import Work
from questions import clicked
from scenes import disc, project_of, stained, strokes

PITCH, SIDE = 32, 25  # pixels from one nucleus to the next; nuclei along a field
CORNERS = [[100, 50], [700, 200], [600, 750], [50, 600], [100, 50]]
REGION = {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [CORNERS]}}
WORK = Work(THREADS)


def field(seed, spots):
    """625 nuclei, of which the first have a spot."""
    pixels, classes, kinds = stained(seed, (PITCH * SIDE,) * 2, PITCH)
    ids, dot = ndimage.label(kinds)[0], disc(4, 4, 2.6, (8, 8))
    for y, x in ndimage.center_of_mass(ids > 0, ids, range(1, spots + 1)) if spots else ():
        box = np.s_[int(y) - 4 : int(y) + 4, int(x) - 4 : int(x) + 4]
        pixels[1][box][dot], classes[box][dot] = 250, 3
    return pixels, classes, kinds


def projects(spots):
    """One that only counts, and one with the same model that asks everything."""
    pixels, classes, kinds = (each[..., 384:576, :256] for each in field(0, spots))
    labels = np.where(classes == 3, 3, strokes(classes, 8)).astype("u1")
    plain = project_of((pixels.copy(), labels))
    for each in plain.classes:
        plain = plain.with_class(
            replace(each, use=Use.COUNTED if each.value > 1 else Use.BACKGROUND)
        )
    asking = plain.with_counting(Counting(3, parent=2 * bool(spots)))
    model = train(asking, WORK)
    asking = tags.with_usual_kinds(asking.with_model(model), 2)
    asking = asking.with_counting(replace(asking.measuring.of(2), ring=Ring(4)))
    asking = asking.with_changed([clicked(asking.training_images[0], kinds, 8)])
    return plain.with_model(model), with_kinds(asking, WORK)


def batch_seconds(project, folder, regions=None):
    """Of the processor, which other programs disturb less than the clock."""
    with tempfile.TemporaryDirectory() as out:
        start, inputs = time.process_time(), plan_batch([folder], project.reading, WORK)
        if regions:
            project, inputs = with_region_files(project, inputs, regions, WORK)
        done = run_batch(
            Batch(project, Path(out), has_objects=True), inputs, False, lambda *_: 0, WORK
        )
        spent = time.process_time() - start
        counts = (own[0].record.counts for own in done.images())
        return spent, sum(each[2] + each.get(3, 0) for each in counts)


def compared(plain, asking, spots, fields):
    """The seconds without and with the questions, and the number of objects."""
    with tempfile.TemporaryDirectory() as images, tempfile.TemporaryDirectory() as regions:
        pixels = field(1, spots)[0]
        for k in range(fields):
            tifffile.imwrite(
                Path(images, f"{k}.tif"), pixels, imagej=True, metadata={"axes": "CYX"}
            )
            Path(regions, f"{k}.geojson").write_text(json.dumps(REGION))
        without, _ = batch_seconds(plain, Path(images))
        return without, *batch_seconds(asking, Path(images), Path(regions))


def run():
    def show_added(title, without, seconds, objects):
        figures = f"{without:.1f} s to {seconds:.1f} s, {seconds / without - 1:+.0%}"
        show(f"{title}, {objects:,} objects", figures, "+25%")

    plain, asking = projects(0)
    _, few, many = (compared(plain, asking, 0, n) for n in (1, 16, 160))  # one loads the kernels
    show_added("Kinds, rings and regions", *many)
    show("Ten times the objects", f"{many[1] / few[1]:.1f}× the time", "about 10×")
    show_added("With children too", *compared(*projects(375), 375, 10))
