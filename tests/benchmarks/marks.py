"""How often a batch marks an image "check": as it is, and once it is made pale or blurred."""

from dataclasses import replace

import numpy as np
from measuring import DATA, real_project, show
from scipy import ndimage

from foveate_core.files.finding import files_in
from foveate_core.files.images import open_image
from foveate_core.jobs.train import train
from foveate_core.models.habits import Habits
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.frames import Frame
from foveate_core.pixels.stacks import ArrayPixels
from foveate_core.work import Work

CHANGES = {
    "as it is": lambda pixels: pixels,
    "pale": lambda pixels: 0.6 * pixels + 0.4 * np.percentile(pixels, 99),
    "blurred": lambda pixels: ndimage.gaussian_filter(pixels, (0, 2, 2)),
}


def run():
    for name in sorted(path.parent.name for path in DATA.glob("*/baseline.json")):
        if not (DATA / name / "train/strokes").is_dir():
            continue
        model = train(real_project(name, "strokes"), Work())
        images = [open_image(path) for path in files_in(DATA / name / "test/images")[:10]]
        counts = (
            f"{sum(is_marked(model, each, change) for each in images)} {title}"
            for title, change in CHANGES.items()
        )
        show(f"{name}, of {len(images)}", ", ".join(counts))


def is_marked(model, image, change):
    pixels = change(image.pixels.read(0).astype("f4")).astype(image.pixels.dtype)
    image = replace(image, pixels=ArrayPixels(pixels[None]))
    segmenter = Segmenter(model)
    doubt = segmenter.predict(Frame(image, 0), Work()).doubt
    return bool(Habits.of(model).remarks(segmenter, image, 0, doubt))
