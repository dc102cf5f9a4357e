"""Make the learned N-tree's starting weights, from drawn scenes alone.

python packaging/starting_weights/train.py
"""

import argparse
from collections import deque
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fields import SIDE
from tqdm import trange

from foveate_core.allocator import keep_freed_memory
from foveate_core.compiled import hold_blas_to_one_thread
from foveate_core.learners.unet.descent import Descent, falling
from foveate_core.learners.unet.network import UNet
from foveate_core.learners.unet.patches import Cut, Variety
from foveate_core.work import Work, usual_threads
from foveate_resources import STARTING_WEIGHTS
from scenes import draw

BATCH, PATCH, DECAY = 4, 96, 0.025
KEPT, STEPS_A_SCENE = 600, 4  # drawing a scene takes nearly as long as a step
VARIETY = Variety(zoom=0.25, stretch=0.1, gain=0.6, offset=0.25, tint=0, noise=0.08)


class Course(NamedTuple):
    steps: int
    rate: float
    first_scene: int
    seamless_share: float


# The first teaches it to look for any sign of an edge, and the second to go by shape without one.
COURSES = Course(60_000, 0.007, 0, 0), Course(6_000, 0.0025, 20_000, 0.25)


def train(network: UNet, course: Course, random: np.random.Generator, work: Work) -> np.ndarray:
    """Returns the weights as they are stored."""
    descent = Descent(network, PATCH)
    drawn = (draw(number, course.seamless_share) for number in count(course.first_scene))
    scenes = deque(islice(drawn, KEPT), KEPT)
    for step in trange(course.steps, mininterval=10):
        if step % STEPS_A_SCENE == 0:
            scenes.append(next(drawn))
        cuts = [
            Cut.random(scenes[k], random.uniform(0.3, 0.7, 2) * SIDE, VARIETY, random)
            for k in random.integers(len(scenes), size=BATCH)
        ]
        descent.step(cuts, course.rate * falling(step, course.steps), DECAY, work)
    return network.values.astype(np.float16)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=usual_threads())
    parser.add_argument("--out", type=Path, default=STARTING_WEIGHTS)
    options = parser.parse_args()
    hold_blas_to_one_thread()
    keep_freed_memory()
    random = np.random.default_rng(0)
    network = UNet.random(1, random)
    for number, course in enumerate(COURSES, 1):
        network.values[:] = stored = train(network, course, random, Work(options.threads))
        random = np.random.default_rng(number)
    np.save(options.out, stored)


if __name__ == "__main__":
    main()
