"""How time and memory grow with threads, pixels and labels."""

import tempfile
from pathlib import Path

import numpy as np
import tifffile
from measuring import seconds, show, train_command

from foveate_core.project.settings import Method, Settings
from scenes import cells, segmented, strokes, trained


def run():
    pixels, truth = cells(0, (1024, 1024), 3)
    large = np.tile(pixels, (1, 4, 4))[:, :3238, :3238].copy()
    models = {
        "N-tree from strokes": trained((pixels, strokes(truth, 200))),
        "N-tree from masks": trained((pixels, truth)),
        "SCMMO": trained((pixels, truth), settings=Settings(Method.SCMMO)),
    }
    for name, model in models.items():
        compare(name, model, pixels, large)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for kind, values in (("images", np.moveaxis(pixels, 0, 2)), ("labels", truth)):
            (folder / kind).mkdir()
            for index in range(200):
                tifffile.imwrite(folder / kind / f"{index}.tif", np.roll(values, index, 0))
        time, memory = train_command(folder / "p.foveate", folder, "labels")
        show(
            "training on 200 RGB masks of a megapixel",
            f"{time:.0f} s, {memory:.2f} GB",
            "90 s, 2 GB",
        )


def compare(name, model, small, large):
    one, two = (seconds(lambda n=n: segmented(model, large, n), 2) for n in (1, 2))
    show(f"{name}: 2 threads against 1", f"{one / two:.2f} times as fast", "1.8")
    ratio = two / seconds(lambda: segmented(model, small, 2))
    show(f"{name}: 10 times the pixels", f"{ratio:.1f} times as long", "11")
