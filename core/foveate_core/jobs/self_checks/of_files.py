"""Checks that what is written comes back the same."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile
from PIL import Image as Pillow

from foveate_core.files.exports.workbook import Sheet, write_workbook
from foveate_core.files.formats import READERS
from foveate_core.files.images import open_image
from foveate_core.files.labels.class_list import read_class_names
from foveate_core.files.labels.reading import read_labels
from foveate_core.files.project_file import open_project, save_project
from foveate_core.files.recovery import Recovery
from foveate_core.files.sample_sheets import read_sheets
from foveate_core.jobs.batch.assistants import hired
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.folder import Folder
from foveate_core.jobs.batch.plan import plan_batch
from foveate_core.jobs.batch.run import run_batch
from foveate_core.jobs.evaluate import evaluate
from foveate_core.jobs.plot_files import printed, save_plot
from foveate_core.jobs.self_checks.basics import blobs, project_of_blobs, require
from foveate_core.jobs.train import train
from foveate_core.project.measuring import Cleanup, Tidying
from foveate_core.project.outputs import Output
from foveate_core.project.project import Project
from foveate_core.project.sets import LabelledImage, Source
from foveate_core.project.settings import Settings
from foveate_core.viewing.batch_charts import Scatter
from foveate_core.viewing.charts import Series
from foveate_core.viewing.plate_chart import Plates
from foveate_core.work import Work

LOSSLESS = (
    "zlib",
    "lzw",
    "packbits",
    "zstd",
    "lzma",
    "png",
    "jpegxl",
    "jpeg2000",
    "jpegxr",
    "lerc",
)


def check_project(folder: Path, work: Work) -> None:
    project = project_of_blobs(Settings())
    project = project.with_model(train(project, work))
    save_project(project, folder / "projekt ä.foveate", None, work)
    (recovery := Recovery(folder / "recovery")).write(project, Project(), None, None)
    state = recovery.state()
    for copy in (
        open_project(folder / "projekt ä.foveate", work),
        state and recovery.restore(state, work),
    ):
        require(copy and copy.models and not copy.is_model_behind, "it came back changed")
        require(
            copy and all(copy.images[k].identity == i.identity for k, i in project.images.items()),
            "its pixels changed",
        )


def check_codecs(folder: Path, work: Work) -> None:
    pixels = blobs(0)[0].pixels.read(0)
    colours = np.moveaxis(pixels, 0, 2)
    for codec in (*LOSSLESS, "jpeg", "webp"):
        tifffile.imwrite(folder / f"{codec}.tif", colours, compression=codec)
    for suffix in ("png", "bmp", "jpg", "gif"):
        Pillow.fromarray(colours).save(folder / f"picture.{suffix}")
    for path in sorted(folder.iterdir()):
        is_lossy = path.stem in ("jpeg", "webp") or path.suffix in (".jpg", ".gif")
        difference = np.abs(open_image(path).pixels.read(0) - pixels.astype(int)).mean()
        require(difference <= 20 * is_lossy, f"{path.name} came back changed")


def check_readers(folder: Path, work: Work) -> None:
    for reader in READERS:
        import_module(f"foveate_core.files.readers.{reader.module}")
    require(imagecodecs.lz4h5_decode(imagecodecs.lz4h5_encode(b"ims")) == b"ims", "LZ4 is wrong")
    zarr, values = import_module("zarr"), np.arange(64, dtype="u2").reshape(8, 8)
    zarr.create_array(folder / "a.zarr", data=values, chunks=(2, 2), shards=(4, 4))
    require((open_image(folder / "a.zarr").pixels.read(0) == values).all(), "a Zarr has changed")
    for name in ("imagej", "qupath", "labkit", "ilastik"):
        import_module(f"foveate_core.files.labels.{name}")
    (folder / "classes.txt").write_text("célula", "utf-16")
    require(read_class_names(folder / "classes.txt") == ["célula"], "text came back changed")


def check_groups(folder: Path, work: Work) -> None:
    write_workbook(folder / "mice.xlsx", [Sheet("Mice", ["Mouse", "Dose"], [["M1", 0.5]])])
    rows = read_sheets(folder / "mice.xlsx")[0].rows
    require(rows == (("M1", "0.5"),), "a sample sheet came back changed")
    series = [Series("µm²", "#0072b2", *np.array([[0, 1], [1, 100], [0, 1]]))]
    for chart in (Scatter(series=series, logs=(False, True)), Plates(series=series, shape=(2, 3))):
        save_plot(chart, folder / "plot.svg")
        require("µm²" in (folder / "plot.svg").read_text("utf-8"), "a plot has no words")
        require(np.asarray(printed(chart)).min() < 99, "a plot is blank")


def check_results(folder: Path, work: Work) -> None:
    project = project_of_blobs(Settings())
    cleanup = Cleanup(55, (Tidying(2, 30, True, True, True),))
    project = replace(project.with_model(train(project, work)), cleanup=cleanup)
    require(evaluate(project, work).score.mean_f1 > 50, "the score is too low")
    image, _ = blobs(2)
    tifffile.imwrite(folder / "2.tif", np.moveaxis(image.pixels.read(0), 0, 2))
    batch = Batch(project, folder / "out", frozenset(Output), True)
    inputs = plan_batch([folder], project.reading, work)
    overview = run_batch(batch, inputs, True, lambda *_: None, work)
    require(not overview.failures, " ".join(each.message for each in overview.failures))
    with Folder.begun(batch.out, "") as held, hired(1, overview.batch, held, work) as assistants:
        ends = [each.done(inputs[0]) for each in assistants]
    require(ends == [overview.finished[0]._replace(is_reused=True)], "an assistant has failed")
    blank = LabelledImage.of(image, Source())
    written = [
        next((batch.out / kind).iterdir())
        for kind in (Output.LABELS, Output.PNG, Output.ROIS, Output.GEOJSON, Output.ZARR)
    ]
    counts = [read_labels({"": path}, blank, work).counts for path in written]
    require(
        all(sorted(each.values()) == sorted(counts[0].values()) for each in counts),
        "the exports differ",
    )
