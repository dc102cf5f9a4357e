"""Whole commands that have next to nothing to do, and a project's file."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from commands.cases import Case, Feature, area_model, field, save
from foveate_core.files.project_file import open_project, save_project
from foveate_core.project.project import Project
from foveate_core.project.sets import ImageSet
from foveate_core.work import Work
from scenes import labelled, strokes

KERNEL = "import h5py, tifffile, numpy; from foveate_core.pixels.run_kernels import find_runs;"
KERNEL += "find_runs(numpy.zeros((2, 2), 'u1'))"


def python(*words):
    subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)


def command(*words):
    python("-m", "foveate_app", *words)


def asked(folder, option):
    return Case(f"`{option}`", lambda: command(option), lambda: python("-c", "import argparse"))


def inspected(folder, side):
    path = save(folder / f"field {side}.tif", field(side, side)[1])
    floor = "-c", "import sys, tifffile; tifffile.imread(sys.argv[1]).mean()", path
    return Case(f"{side:,}²", lambda: command("inspect", path), lambda: python(*floor))


def segmented(folder, side):
    project, path = area_model(folder), save(folder / f"field {side}.tif", field(side, side)[1])

    def work():
        with tempfile.TemporaryDirectory() as out:
            command("segment", project, path, "--out", out, "--threads", 1)

    return Case(f"{side:,}²", work, lambda: python("-c", KERNEL))


def project_of(count):
    ids, pixels = field(300, 400)
    image = labelled(pixels[None], strokes(1 + (ids > 0).astype(np.uint8)))
    images = [replace(image, key=f"{k:032x}") for k in range(count)]
    return Project().with_new_class().with_new_class().with_images(ImageSet("All"), images)


def saving(folder, count):
    project = project_of(count)

    def work():
        with tempfile.TemporaryDirectory() as out:
            save_project(project, Path(out, "p.foveate"), None, Work(1))

    def floor():
        with tempfile.TemporaryFile() as file:
            for image in project.images.values():
                file.writelines(c for own in image.stacks.values() for c in own.chunks.values())

    return Case(f"{count:,} images", work, floor)


def opening(folder, count):
    if not (path := folder / f"{count}.foveate").exists():
        save_project(project_of(count), path, None, Work(1))
    return Case(f"{count:,} images", lambda: open_project(path, Work(1)), path.read_bytes)


FEATURES = [
    Feature("Starting", asked, ("--version", "--help"), "Python with argparse"),
    Feature("`inspect`, with its start", inspected, (300, 3000), "Python with tifffile"),
    Feature("`segment`, with its start", segmented, (100, 700), "Python with one kernel"),
    Feature("Saving a project", saving, (30, 2000), "writing its bytes"),
    Feature("Opening a project", opening, (30, 2000), "reading its bytes"),
]
