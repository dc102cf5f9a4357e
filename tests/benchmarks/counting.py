"""The learned N-tree: its layers, its training, a click's proposal, and a batch with ids."""

import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile
from loops import limit
from measuring import DATA, THREADS, command, seconds, show, train_command

from foveate_core.files.project_file import open_project
from foveate_core.jobs.train import train
from foveate_core.learners.unet.network import Planes, UNet, backward, layer_shapes
from foveate_core.models.learned.proposal import proposed
from foveate_core.models.learned.training import PATCH
from foveate_core.pixels.frames import Frame
from foveate_core.work import Work
from nuclei import nuclei
from scenes import image_of

LABELS = {"60 outlines": ("few_labels", "few_objects"), "all outlines": ("labels", "objects")}


def run():
    layers()
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("dsb2018_nuclei", "consep_kinds"):
            few = training(DATA / "objects" / name, Path(scratch, name))
            if name == "dsb2018_nuclei":
                clicks(open_project(few, Work()).model)
                batches(few, Path(scratch))


def layers():
    """All of a pass, with its halving and doubling, of which only multiply-adds count as work."""
    network, planes, peak = UNet.random(1, np.random.default_rng(0)), Planes(), limit()
    picture = planes.new("picture", PATCH, PATCH, 1)
    outputs, turned, total = network.forward(picture, planes), network.turned(), UNet.zeros(1)
    needed = sum(
        planes.kept[name][1:-1, 1:-1, 0].size * np.prod(shape)
        for name, shape in layer_shapes(1).items()
    )
    ahead = needed / seconds(lambda: network.forward(picture, planes), 200) / peak
    back = (
        2 * needed / seconds(lambda: backward(turned, picture, planes, outputs, total), 200) / peak
    )
    show("one core's limit", f"{peak / 1e9:.0f} G multiply-adds/s")
    title = f"layers, {needed / PATCH**2:,.0f} multiply-adds a pixel"
    show(title, f"forward {ahead:.0%}, backward {back:.0%} of the limit", "60%")


def training(root, scratch):
    """The whole command, and as in the window. Returns the project with 60 outlines."""
    scratch.mkdir()
    counted = "--classes", root / "classes.txt", "--count", "object"
    for (title, (labels, ids)), most in zip(LABELS.items(), ("6 s", "30 s"), strict=True):
        path, folder = scratch / f"{labels}.foveate", root / "train"
        taken, memory = train_command(path, folder, labels, *counted, "--ids", folder / ids)
        show(f"{root.name}, {title}", f"{taken:.1f} s, {memory:.2f} GB", f"{most}, 1.5 GB")
    project, drafts = open_project(scratch / "few_labels.foveate", Work()), []
    for _ in range(2):
        start = time.perf_counter()
        train(project, Work(THREADS), lambda _: drafts.append(time.perf_counter()))
    figures = f"draft {drafts[-1] - start:.1f} s, final {time.perf_counter() - start:.1f} s"
    show(f"{root.name}, 60 outlines, live", figures)
    return scratch / "few_labels.foveate"


def clicks(model):
    pixels, ids = nuclei(0, 20, 40)
    frame, click = Frame(image_of(pixels), 0), np.argwhere(ids == 1).mean(0).astype(int).tolist()
    taken = [
        seconds(lambda m=m: proposed(frame, *click, 2, m, Work(THREADS))) for m in (model, None)
    ]
    show("a click's proposal: with a model, without", "{:.2f} s, {:.2f} s".format(*taken))


def batches(project, scratch):
    field = nuclei(0, 20, 52)[0][0, :1024, :1024]
    for times, count in ((1, 80), (2, 20), (10, 1)):
        (folder := scratch / f"{times}").mkdir()
        for k in range(count):
            tifffile.imwrite(folder / f"{k}.tif", np.roll(np.tile(field, (times, times)), k))
        outputs = "--out", scratch / f"out{times}", "--objects", "--also", "ids"
        taken, memory = command("segment", project, folder, *outputs)
        figures = f"{count * times**2 * field.size / taken / 1e6:.1f} Mpx/s, {memory:.2f} GB"
        show(f"batch with ids and tables, {count} of {1024 * times}²", figures, "4 Mpx/s")
