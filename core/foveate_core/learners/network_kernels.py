"""The network's training steps. Matrix products go to BLAS."""

from typing import Any, NamedTuple

import numpy as np

from foveate_core.compiled import kernel


class Preparation(NamedTuple):
    """How a stored sample becomes the network's inputs."""

    turns: np.ndarray
    contrast: np.ndarray
    noise: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    noise_table: np.ndarray


class Batches(NamedTuple):
    """The plan for some steps."""

    steps: np.ndarray
    rates: np.ndarray
    rows: np.ndarray  # this and the rest are (steps, batch)
    turns: np.ndarray
    gains: np.ndarray
    noise_starts: np.ndarray


@kernel
def descend(
    state: np.ndarray,
    sizes: tuple[int, int, int, int],
    taps: np.ndarray,
    targets: np.ndarray,
    preparation: Preparation,
    batches: Batches,
    decay: float,
) -> None:
    """`state` is (3, parameters): the weights and Adam's two moments."""
    batch, count = batches.rows.shape[1], taps.shape[1]
    inputs = np.zeros((batch, sizes[0]), np.float32)
    wanted = np.empty((batch, sizes[3]), np.float32)
    gradient = np.empty(state.shape[1], np.float32)
    turns, contrast, noise, mean, scale, table = preparation
    stored = np.empty((batch, count), np.int16)
    for step in range(len(batches.steps)):
        for i in range(batch):  # in a loop of its own, so that reads from memory overlap
            row = batches.rows[step, i]
            for k in range(count):
                stored[i, k] = taps[row, k]
            for k in range(sizes[3]):
                wanted[i, k] = targets[row, k]
        for i in range(batch):
            turn, gain = batches.turns[step, i], batches.gains[step, i]
            out, jitter = inputs[i], table[batches.noise_starts[step, i] :]
            for k in range(count):
                out[k] = stored[i, np.uint32(turns[turn, k])]
            for k in range(count):
                value = out[k] + out[k] * gain * contrast[k]
                out[k] = (value - mean[k]) * scale[k] + jitter[k] * noise[k]
            for k in range(count, sizes[0]):
                out[k] = k == count + turn
        backpropagate(state[0], sizes, inputs, wanted, gradient)
        _adam(state, gradient, batches.rates[step], batches.steps[step] + 1, decay)


@kernel
def backpropagate(
    parameters: np.ndarray, sizes: Any, inputs: np.ndarray, wanted: np.ndarray, gradient: np.ndarray
) -> None:
    """Set `gradient` to that of the mean cross-entropy."""
    one, two, three = _layers(parameters, sizes)
    to_one, to_two, to_three = _layers(gradient, sizes)
    first = _forward(inputs, one, np.float32(0))
    second = _forward(first, two, np.float32(0))
    errors = _forward(second, three, np.float32(-np.inf))
    for i in range(len(errors)):
        top, total = np.float32(-np.inf), np.float32(0)
        for k in range(sizes[3]):
            top = max(top, errors[i, k])
        for k in range(sizes[3]):
            errors[i, k] = np.exp(max(errors[i, k] - top, np.float32(-20)))  # no slow denormals
            total += errors[i, k]
        for k in range(sizes[3]):
            errors[i, k] = (errors[i, k] / total - wanted[i, k]) / len(errors)
    _blame(second, errors, to_three)
    errors = _backward(errors, three, second)
    _blame(first, errors, to_two)
    _blame(inputs, _backward(errors, two, first), to_one)


@kernel
def _layers(flat: np.ndarray, sizes: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each is (inputs + 1, outputs), with the bias as its last row."""
    a = (sizes[0] + 1) * sizes[1]
    b = a + (sizes[1] + 1) * sizes[2]
    return (
        flat[:a].reshape(-1, sizes[1]),
        flat[a:b].reshape(-1, sizes[2]),
        flat[b:].reshape(-1, sizes[3]),
    )


@kernel
def _forward(inputs: np.ndarray, layer: np.ndarray, floor: float) -> np.ndarray:
    outputs, bias = np.dot(inputs, layer[:-1]), layer[-1]
    for i in range(len(outputs)):
        for k in range(len(bias)):
            outputs[i, k] = max(outputs[i, k] + bias[k], floor)
    return outputs


@kernel
def _backward(errors: np.ndarray, layer: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    earlier = np.dot(errors, layer[:-1].T)
    for i in range(len(earlier)):
        for k in range(earlier.shape[1]):
            earlier[i, k] *= np.float32(inputs[i, k] > 0)
    return earlier


@kernel
def _blame(inputs: np.ndarray, errors: np.ndarray, gradient: np.ndarray) -> None:
    np.dot(inputs.T, errors, gradient[:-1])
    bias = gradient[-1]
    bias[:] = 0
    for i in range(len(errors)):
        for k in range(len(bias)):
            bias[k] += errors[i, k]


@kernel
def _adam(state: np.ndarray, gradient: np.ndarray, rate: float, step: int, decay: float) -> None:
    weights, drift, energy = state[0], state[1], state[2]
    size = np.float32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
    keep = np.float32(1 - rate * decay)
    for k in range(len(weights)):
        slope = gradient[k] + np.float32(1e-15)  # keeps a dead unit's moments from going denormal
        drift[k] += np.float32(0.1) * (slope - drift[k])
        energy[k] += np.float32(0.01) * (slope * slope - energy[k])
        weights[k] = weights[k] * keep - size * drift[k] / (np.sqrt(energy[k]) + np.float32(1e-7))
