"""Make the learned N-tree's starting weights, from drawn scenes alone.

python packaging/starting_weights/train.py
"""

import argparse
from collections import deque
from pathlib import Path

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

STEPS, BATCH, PATCH = 60_000, 4, 96
RATE, DECAY = 0.007, 0.025
KEPT, STEPS_A_SCENE = 600, 4  # drawing a scene takes nearly as long as a step
VARIETY = Variety(zoom=0.25, stretch=0.1, gain=0.6, offset=0.25, tint=0, noise=0.08)


def train(steps: int, work: Work) -> UNet:
    random = np.random.default_rng(0)
    descent = Descent(UNet.random(1, random), PATCH)
    scenes = deque(map(draw, range(min(KEPT, steps))), KEPT)
    for step in trange(steps, mininterval=10):
        if step % STEPS_A_SCENE == 0:
            scenes.append(draw(KEPT + step // STEPS_A_SCENE))
        cuts = [
            Cut.random(scenes[k], random.uniform(0.3, 0.7, 2) * SIDE, VARIETY, random)
            for k in random.integers(len(scenes), size=BATCH)
        ]
        descent.step(cuts, RATE * falling(step, steps), DECAY, work)
    return descent.network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--threads", type=int, default=usual_threads())
    parser.add_argument("--out", type=Path, default=STARTING_WEIGHTS)
    options = parser.parse_args()
    hold_blas_to_one_thread()
    keep_freed_memory()
    network = train(options.steps, Work(options.threads))
    np.save(options.out, network.values.astype(np.float16))


if __name__ == "__main__":
    main()
