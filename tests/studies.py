"""Batches of a pretended model, which reads each pixel's class from its brightness."""

from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from unittest import mock

import numpy as np
import openpyxl
import tifffile

from batches import run
from foveate_core.jobs.batch.reporting.study import Study
from foveate_core.jobs.train import train
from foveate_core.models.habits import Signs
from foveate_core.models.prediction import Prediction
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.stacks import ArrayPixels
from foveate_core.project.classes import Class, Use
from foveate_core.project.grouping import Grouping
from foveate_core.project.measuring import Measuring
from foveate_core.work import Work
from scenes import project_of

STEP = 80  # of brightness, from one class to the next
COLUMNS = ("Dose", (0, 0)), ("Mouse", (1, 0))
GROUPED = Measuring(columns=COLUMNS, grouping=Grouping(("Dose",), ("Mouse",)))


@cache
def _trained():
    labels = (np.arange(48 * 48).reshape(48, 48) // (16 * 48) + 1).astype("u1")
    project = project_of((labels[None] * STEP - np.uint8(40), labels))
    return project.with_model(train(project, Work(1)))


def stained(measuring=GROUPED, use=Use.AREA):
    """Glass, Tissue and Stain."""
    project = _trained().with_class(Class(1, "Glass", "#56b4e9", Use.BACKGROUND))
    project = project.with_class(Class(2, "Tissue", "#e69f00"))
    return replace(project.with_class(Class(3, "Stain", "#009e73", use)), measuring=measuring)


def slide(tissue, stain):
    """40 × 50, with so many columns of tissue and of stain."""
    return np.repeat([[40, 120, 200]] * 40, [50 - tissue - stain, tissue, stain], 1).astype("u1")


def field(*brightness):
    """A square of stain, 4 × 4, for each brightness from 160."""
    pixels = slide(50, 0)
    for k, value in enumerate(brightness):
        pixels[2 + 6 * (k // 8) :, 2 + 6 * (k % 8) :][:4, :4] = value
    return pixels


def write(folder, name, pixels, size=0.5, interval=None):
    about = {"unit": "um", "axes": "TYX"[-pixels.ndim :]} | {"finterval": interval or 0}
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(folder / name, pixels, imagej=True, resolution=(1 / size,) * 2, metadata=about)


@contextmanager
def pretending():
    """An image is marked if its name says so."""

    def predict(_, frame, *__, **___):
        pixels = frame.image.pixels
        values = np.zeros(pixels.shape, "u1")
        values[frame.plane] = (pixels.read(frame.plane) // STEP + 1).clip(1, 3)
        return Prediction(PackedPixels.pack(ArrayPixels(values)))

    def signs(_, analysis, __):
        return Signs(["It is odd."] * ("odd" in analysis.frame.image.name), 0)

    with (
        mock.patch.object(Segmenter, "predict", predict),
        mock.patch("foveate_core.jobs.batch.measuring._signs", signs),
    ):
        yield


def studied(project, folder, **options):
    with pretending():
        return Study.of(run(project, folder, **options), Work())


def sheet(out, name):
    titles, *rows = openpyxl.load_workbook(out / "results.xlsx")[name].values
    return [dict(zip(titles, row, strict=True)) for row in rows]
