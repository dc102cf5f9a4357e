"""Training the network, a batch of patches at a time."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from foveate_core.learners.unet.network import Planes, UNet, backward
from foveate_core.learners.unet.patches import Cut
from foveate_core.learners.unet.targets import TARGETS, loss_slopes
from foveate_core.work import Work

PARTS = 4  # of a batch, each with a sum of its own; fixed, unlike threads
MOMENTUM, MEMORY = 0.9, 0.99
ADAM_RATE = 0.3  # of the hidden layers' rate
FLOOR = np.float32(1e-12)  # keeps idle weights' moments from the tiny floats that are slow


class Descent:
    """Changes a network in place.

    Hidden layers move along their momentum with all its singular values made alike (Muon, by
    Jordan et al.), which needs neither batch normalisation nor many steps. The first and last
    layers and the biases follow Adam.
    """

    def __init__(self, network: UNet, side: int) -> None:
        self.network, self._side, self._steps = network, side, 0
        self._parts = [(Planes(), UNet.zeros(network.inputs)) for _ in range(PARTS)]
        self._momentum, self._squares = UNet.zeros(network.inputs), UNet.zeros(network.inputs)

    def step(self, cuts: Sequence[Cut], rate: float, decay: float, work: Work) -> None:
        """`rate` is about the share by which a hidden layer's weights change."""
        turned, self._steps = self.network.turned(), self._steps + 1

        def learn(part: int) -> None:
            (planes, total), side = self._parts[part], self._side
            total.values[:] = 0
            picture = planes.new("picture", side, side, self.network.inputs)
            targets = planes.new("targets", side - 2, side - 2, TARGETS)
            for cut in cuts[part::PARTS]:
                cut.fill(picture, targets)
                outputs = self.network.forward(picture, planes)
                loss_slopes(outputs, targets, slopes := planes.like("slopes", outputs))
                backward(turned, picture, planes, slopes, total)

        list(work.map(learn, range(PARTS)))
        names = list(self.network.layers)
        list(work.map(partial(self._move, rate, decay), [names[k::2] for k in range(2)]))

    def _move(self, rate: float, decay: float, names: list[str]) -> None:
        for name in names:
            for index, values in enumerate(self.network.layers[name]):
                slopes = sum((total.layers[name][index] for _, total in self._parts), FLOOR)
                momentum = self._momentum.layers[name][index]
                momentum += (1 - MOMENTUM) * (slopes - momentum)
                if values.ndim > 1 and name not in ("enter0", "out"):
                    ahead = momentum + (1 / MOMENTUM - 1) * slopes
                    values *= 1 - rate * decay
                    values -= evened(ahead.reshape(-1, values.shape[3]), rate).reshape(values.shape)
                else:
                    squares = self._squares.layers[name][index]
                    squares += (1 - MEMORY) * (slopes**2 - squares)
                    usual = np.sqrt(squares / (1 - MEMORY**self._steps))
                    values -= ADAM_RATE * rate * momentum / usual


def evened(matrix: np.ndarray, size: float) -> np.ndarray:
    """A tall matrix with all but its least singular values brought near `size`, by Newton and
    Schulz's iteration on its small Gram matrix."""
    gram = matrix.T @ matrix
    norm, unit = np.trace(gram), np.eye(len(gram), dtype=np.float32)
    gram, factor = gram / norm + np.float32(1e-6) * unit, unit * (size / np.sqrt(norm))
    for _ in range(4):
        step = 3.4445 * unit + gram @ (2.0315 * gram - 4.775 * unit)
        gram, factor = step @ gram @ step, factor @ step
    return matrix @ factor


def falling(step: int, steps: int) -> float:
    """The share of the full rate: it rises briefly, and falls to 0 over the last 70%."""
    return min((step + 1) / (5 + steps / 50), 1, (1 - step / steps) / 0.7)
