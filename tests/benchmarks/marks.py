"""Whether a batch points out the images whose area is wrong: by a mark, or early in its review.

Each set's batch holds its test images as they are, and one spoiled copy of each.
"""

from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tifffile
from measuring import DATA, real_project, show
from scipy import ndimage

import batches
from foveate_core.files.finding import files_in
from foveate_core.files.images import open_image
from foveate_core.jobs.batch.overview import most_doubtful_first
from foveate_core.jobs.batch.reporting.study import Study
from foveate_core.jobs.train import train
from foveate_core.work import Work

SETS = ["ctc_dic_hela", "ctc_fluo_hela16", "ctc_phase_psc", "isbi2012", "monuseg", "wbc2"]
IMAGES, WRONG, FIRST = 10, 0.25, 0.2


def faded(pixels, gain):
    if len(pixels) == 3:
        return 255 * (pixels / 255) ** gain
    return np.median(pixels) + gain * (pixels - np.median(pixels))


SPOILED = {
    "faint": lambda pixels: faded(pixels, 0.3),
    "dim": lambda pixels: pixels.min() + 0.6 * (pixels - pixels.min()),
    "blurred": lambda pixels: ndimage.gaussian_filter(pixels, (0, 4, 4)),
    "pale": lambda pixels: faded(pixels, 0.6),
}


def run():
    rows = []
    for name in SETS:
        rows += (own := list(outcomes(name)))
        show(name, in_words(own))
    show("All", in_words(rows), "90%")
    show("The spoiled copies alone", in_words([each for each in rows if each[0]]))


def in_words(rows):
    _, is_wrong, is_marked, is_early = np.array(rows).T
    caught, false = (is_wrong & (is_marked | is_early)).sum(), (is_marked & ~is_wrong).sum()
    return (
        f"{caught} of {is_wrong.sum()} wrong caught; {false} of {(~is_wrong).sum()} others marked "
    )


def outcomes(name):
    """For each image: whether it is spoiled, wrong, marked, and early in the list."""
    project, folder = real_project(name, "strokes"), DATA / name / "test"
    project = project.with_model(train(project, Work()))
    masks = {path.stem: path for path in files_in(folder / "labels")}
    with TemporaryDirectory() as scratch:
        images, areas = Path(scratch, "images"), {}
        images.mkdir()
        for path, kind in zip(files_in(folder / "images")[:IMAGES], cycle(SPOILED)):
            pixels = open_image(path).pixels.read(0)
            truth = open_image(masks[path.stem], as_mask=True).pixels.read(0)
            spoiled = np.rint(SPOILED[kind](pixels.astype("f4"))).astype(pixels.dtype)
            for title, own in (f"{path.stem}.tif", pixels), (f"{kind} {path.stem}.tif", spoiled):
                tifffile.imwrite(images / title, np.moveaxis(own, 0, 2).squeeze())
                areas[title] = np.bincount(truth.ravel(), minlength=len(project.classes) + 1)
        entries = most_doubtful_first(Study.of(batches.run(project, images), Work()).entries)
    rarest = sum(areas.values())[1:].argmin() + 1
    for rank, each in enumerate(entries):
        error = each.record.pixels.get(rarest, 0) / areas[each.title][rarest] - 1
        is_spoiled = each.title.split()[0] in SPOILED
        yield is_spoiled, abs(error) > WRONG, bool(each.record.remarks), rank < FIRST * len(entries)
