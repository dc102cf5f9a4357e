"""What the benchmarks share."""

import os
import subprocess
import sys
import time

from foveate_core.files.finding import files_in
from foveate_core.files.images import open_image
from scenes import SHARED, project_of

DATA = SHARED / "data"
THREADS = 2


def seconds(function, repeats=3):
    """The best of some runs, after one that loads the kernels."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def command(*arguments, threads=THREADS):
    """Run `foveate`, and return its seconds and peak gigabytes, start-up included."""
    return python("-m", "foveate_app", *arguments, "--threads", threads)[:2]


def python(*arguments):
    """The same for any script, with what it printed."""
    # Linux hands the peak on to a child, so the command is started by a small go-between.
    go_between = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    words = [sys.executable, *map(str, arguments)]
    start = time.perf_counter()
    *lines, peak = subprocess.check_output(
        [sys.executable, "-c", go_between, *words], text=True
    ).splitlines()
    unit = 1 if os.uname().sysname == "Darwin" else 1024
    return time.perf_counter() - start, int(peak) * unit / 2**30, lines


def train_command(project, folder, labels, *options):
    sources = "--images", folder / "images", "--labels", folder / labels
    return command("train", project, *sources, "--zero", "unlabelled", *options)


def real_project(name, labels, **options):
    folder = DATA / name / "train"
    masks = {path.stem: open_image(path, as_mask=True) for path in files_in(folder / labels)}
    paths = [path for path in files_in(folder / "images") if path.stem in masks]
    return project_of(*((open_image(p), masks[p.stem].pixels.read(0)[0]) for p in paths), **options)


def brief(number):
    return f"{float(f'{number:.2g}'):g}"


def show(title, figures, target=""):
    print(f"  {title:46}{figures:44}{target and 'target: '}{target}".rstrip(), flush=True)
