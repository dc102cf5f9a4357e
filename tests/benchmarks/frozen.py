"""The program in dist/ against the source install, on the same batch."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import tifffile
from measuring import THREADS, seconds, show

from foveate_core.files.project_file import save_project
from foveate_core.jobs.train import train
from foveate_core.work import Work
from scenes import cells, project_of, strokes

BUILT = Path(__file__).resolve().parents[2] / "dist/Foveate"


def run():
    if not BUILT.is_dir():
        print("  skipped: run packaging/build.py first")
        return
    show("size", f"{sum(p.lstat().st_size for p in BUILT.rglob('*')) / 1e6:.0f} MB", "400 MB")
    pixels, truth = cells(0, (1024, 1024), 3)
    project = project_of((pixels, strokes(truth)))
    with tempfile.TemporaryDirectory() as scratch:
        path, folder = Path(scratch, "p.foveate"), Path(scratch, "images")
        save_project(project.with_model(train(project, Work())), path, None, Work())
        folder.mkdir()
        for index in range(50):
            tifffile.imwrite(folder / f"{index}.tif", np.moveaxis(pixels, 0, 2))
        frozen, source = (
            seconds(partial(segment, program, path, folder))
            for program in ([BUILT / "foveate"], [sys.executable, "-m", "foveate_app"])
        )
    show("50 RGB images of 1024²", f"{frozen / source:.2f} times the source's time", "1.15")


def segment(program, project, folder):
    with tempfile.TemporaryDirectory() as out:
        words = "segment", project, folder, "--out", out, "--threads", str(THREADS)
        subprocess.run([*program, *words], check=True, capture_output=True)
