"""A batch's memory over many files, and how long it takes to resume."""

import tempfile
from pathlib import Path

import tifffile
from measuring import command, show

from foveate_core.files.project_file import save_project
from foveate_core.jobs.train import train
from foveate_core.work import Work
from scenes import cells, project_of, strokes


def run():
    pixels, truth = cells(0, (256, 256))
    project = project_of((pixels, strokes(truth)))
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "p.foveate")
        save_project(project.with_model(train(project, Work())), path, None, Work())
        for count in (50, 500, 5000):
            (folder := Path(scratch, str(count))).mkdir()
            for index in range(count):
                tifffile.imwrite(folder / f"{index}.tif", pixels[0])
            words = "segment", path, folder, "--out", f"{folder} results", "--objects", "--report"
            (seconds, memory), (again, _) = command(*words), command(*words)
            show(
                f"{count:,} files of 256²",
                f"{seconds:.1f} s, {memory:.2f} GB a process; again, {again:.1f} s",
            )
