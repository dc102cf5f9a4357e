"""Analysing, measuring and outlining a plane of very many objects, with no model's time in it."""

import sys
import time
from pathlib import Path

import numpy as np

PITCH, CELLS = 32, 16  # pixels from one pair of touching discs to the next; pairs along a tile


def run():
    from measuring import python, show

    for way in ("area", "counted"):
        (_, _, (few,)), (_, memory, (many,)) = (python(__file__, way, n) for n in (20, 200))
        figures = f"{float(many):.1f} s, {memory:.2f} GB; {float(many) / float(few):.1f}× a tenth"
        show(f"{'200,000 counted' if way == 'counted' else '100,000 pieces of an area'}", figures)


def analyse_discs(way, tiles):
    from analysed import objects_in, rules
    from foveate_core.analysis.analyse import analyse
    from foveate_core.analysis.outlines import trace
    from foveate_core.models.prediction import Prediction
    from foveate_core.pixels.frames import Frame
    from foveate_core.pixels.images import Image
    from foveate_core.pixels.objects import Objects
    from foveate_core.pixels.packed import PackedPixels
    from foveate_core.pixels.runs import Runs
    from foveate_core.pixels.stacks import ArrayPixels
    from foveate_core.project.edits import Edits
    from foveate_core.work import Work
    from scenes import disc

    left, right = (disc(16, x, 7.5, (PITCH, PITCH)) for x in (9, 22))
    pair = objects_in(np.where(left, 1, 2 * right))
    corners = PITCH * np.argwhere(np.ones((tiles * CELLS // 10, 20 * CELLS), bool)).astype("i4")
    rows, starts, ends = (
        (own + corners[:, [axis]]).ravel() for own, axis in zip(pair.runs, (0, 1, 1), strict=True)
    )
    told = Objects.keyed(
        Runs(rows, starts, ends), (pair.owners + 2 * np.arange(len(corners))[:, None]).ravel()
    )
    del rows, starts, ends
    values = np.tile((1 + (left | right)).astype("u1"), corners[-1] // PITCH + 1)
    classes = PackedPixels.pack(ArrayPixels(values[None, None]))
    del values
    frame = Frame(Image("discs", classes), 0)
    prediction = Prediction(classes, objects={2: told} if way == "counted" else {})
    own = rules((2,) * (way == "counted"), 2, min_pixels=10)
    start = time.process_time()
    analysis = analyse(frame, prediction, own, Edits(), Work(1))
    (listed,) = (each for each in analysis.listed() if each.of.value == 2)
    analysis.tables()
    assert sum(1 for _ in trace(listed.objects)) == len(corners) * (1 + (way == "counted"))
    print(time.process_time() - start)


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1]))
    analyse_discs(sys.argv[1], int(sys.argv[2]))
