"""Accuracy from strokes that people drew, and how much the result depends on the coarse grid."""

import numpy as np
from baseline import FULL, Baseline
from labelled_sets import LabelledSet
from measuring import DATA, THREADS, real_project, show

from foveate_core.files.finding import files_in
from foveate_core.files.images import open_image
from foveate_core.jobs.train import train
from foveate_core.work import Work
from scenes import segmented


def run():
    data = LabelledSet(DATA / "wbc_scribbles")
    paths = files_in(data.root / "test" / "images")
    for labels in ("labels", "annotator2", "annotator3"):
        model = train(real_project(data.root.name, labels), Work(THREADS))
        ours = data.score({path.stem: segmented(model, open_image(path)) for path in paths})
        theirs = data.score(Baseline(data.pairs("train", labels), FULL, THREADS).segment(paths))
        show(f"wbc_scribbles, {labels}", f"F1 {ours.f1:.1f}, baseline {theirs.f1:.1f}", "no lower")
    for name in ("monuseg", "isbi2012"):
        model = train(real_project(name, "strokes"), Work(THREADS))
        pixels = open_image(files_in(DATA / name / "test" / "images")[0]).pixels.read(0)
        changed = segmented(model, pixels)[5:, 5:] != segmented(model, pixels[:, 5:, 5:])
        show(
            f"{name}, cropped by 5 pixels",
            f"{np.mean(changed[160:-160, 160:-160]):.2%} of labels change",
        )
