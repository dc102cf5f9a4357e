"""The network: levels that each halve the one before, and then hand what they found back down."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from foveate_core.learners.unet import layers
from foveate_core.learners.unet.layers import NO_GATE
from foveate_core.pixels.box import Box

WIDTHS = (16, 32, 48, 64, 80)  # planes at each level
OUTPUTS = 16
TOP = len(WIDTHS) - 1
GRID = 2**TOP  # a picture's sides are multiples of this
SMALLEST = 4 * GRID  # and at least this
REACH = 7 * GRID  # no pixel from farther away has any effect
HANDED = 4  # pixels of any level, around those that are wanted, beyond which no lower one reads


def layer_shapes(inputs: int) -> dict[str, tuple[int, int, int, int]]:
    shapes = {"enter0": (3, 3, inputs, WIDTHS[0])}
    for level in range(1, TOP + 1):
        finer, width = WIDTHS[level - 1 : level + 1]
        shapes[f"enter{level}"] = 3, 3, finer, width
        shapes[f"rise{level}"] = 3, 3, width, width
        shapes[f"hand{level}"] = 1, 1, width, finer
        shapes[f"fall{level - 1}"] = 3, 3, finer, finer
    return shapes | {"out": (1, 1, WIDTHS[0], OUTPUTS)}


def aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """Starting on a cache line, as a vector that straddles two takes twice as long."""
    size = prod(shape)
    spare = np.zeros(size + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + size].reshape(shape)


class Layer(NamedTuple):
    weights: np.ndarray
    bias: np.ndarray


class Planes:
    """What one pass leaves behind, by name. The next pass of that size reuses the memory."""

    def __init__(self) -> None:
        self.kept: dict[str, np.ndarray] = {}

    def new(self, name: str, rows: int, columns: int, planes: int) -> np.ndarray:
        shape = rows + 2, columns + 2, planes
        if name not in self.kept or self.kept[name].shape != shape:
            self.kept[name] = aligned_zeros(shape)
        return self.kept[name]

    def like(self, name: str, other: np.ndarray, planes: int = 0, zoom: float = 1) -> np.ndarray:
        rows, columns = (int((side - 2) * zoom) for side in other.shape[:2])
        return self.new(name, rows, columns, planes or other.shape[2])


class Passing(Planes):
    """For a pass that nothing will go back through. Only the planes that are named are kept."""

    def __init__(self, *names: str) -> None:
        super().__init__()
        self._names = names

    def new(self, name: str, rows: int, columns: int, planes: int) -> np.ndarray:
        keeper = self if name in self._names else Planes()
        return Planes.new(keeper, name, rows, columns, planes)


@dataclass(frozen=True, eq=False)
class UNet:
    """Also holds a network's slopes, which have the shapes of its weights."""

    inputs: int
    values: np.ndarray  # all layers' weights and biases, one after another

    @classmethod
    def zeros(cls, inputs: int) -> "UNet":
        size = sum(prod(shape) + shape[3] for shape in layer_shapes(inputs).values())
        return cls(inputs, aligned_zeros((size,)))

    @classmethod
    def random(cls, inputs: int, random: np.random.Generator) -> "UNet":
        network = cls.zeros(inputs)
        for name, (weights, _) in network.layers.items():
            gain = 0.01 if name == "out" else 1.5 if len(weights) == 3 else 0.5
            weights[:] = random.normal(0, np.sqrt(gain / weights[..., 0].size), weights.shape)
        return network

    @classmethod
    def from_arrays(cls, inputs: int, arrays: Mapping[str, np.ndarray]) -> "UNet":
        """Inputs beyond those of the arrays get no weight."""
        network = cls.zeros(inputs)
        for name, (weights, bias) in network.layers.items():
            given = arrays[f"{name}.weights"]
            own = weights[:, :, : given.shape[2]] if name == "enter0" else weights
            if (given.shape, arrays[f"{name}.bias"].shape) != (own.shape, bias.shape):
                raise ValueError(f"{name} has the wrong shape")
            own[:], bias[:] = given, arrays[f"{name}.bias"]
        return network

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            f"{name}.{part}": array.copy()
            for name, layer in self.layers.items()
            for part, array in layer._asdict().items()
        }

    def reading(self, inputs: int) -> "UNet":
        """A copy with only its first inputs, or with more that have no weight."""
        arrays = self.to_arrays()
        arrays["enter0.weights"] = arrays["enter0.weights"][:, :, :inputs]
        return UNet.from_arrays(inputs, arrays)

    def copy(self) -> "UNet":
        other = UNet.zeros(self.inputs)
        other.values[:] = self.values
        return other

    @cached_property
    def layers(self) -> dict[str, Layer]:
        found, start = {}, 0
        for name, shape in layer_shapes(self.inputs).items():
            end = start + prod(shape)
            found[name] = Layer(
                self.values[start:end].reshape(shape), self.values[end:][: shape[3]]
            )
            start = end + shape[3]
        return found

    def forward(
        self,
        picture: np.ndarray,
        planes: Planes,
        check: Callable[[], object] = lambda: None,
        wanted: Box | None = None,
    ) -> np.ndarray:
        """The outputs for a picture, both framed as `layers` describes. They are right only where
        they are `wanted`: half the work is on the way down, which needs no wide surroundings."""

        def needed(level: int) -> Box | None:
            return wanted and Box(*(side >> level for side in wanted)).grown(HANDED)

        def through(name: str, source: np.ndarray, box: Box | None = None) -> np.ndarray:
            check()
            weights, bias = self.layers[name]
            out = planes.like(name, source, len(bias))
            layers.convolve(source, weights, bias, out if len(weights) == 3 else NO_GATE, out, box)
            return out

        def handed_down(level: int, coarse: np.ndarray, own: np.ndarray) -> np.ndarray:
            both = own if isinstance(planes, Passing) else planes.like(f"both{level}", own)
            layers.double_onto(through(f"hand{level + 1}", coarse, needed(level + 1)), own, both)
            return both

        risen = [through("enter0", picture)]
        for level in range(1, TOP + 1):
            layers.halve(risen[-1], half := planes.like(f"half{level}", risen[-1], zoom=0.5))
            risen.append(through(f"rise{level}", through(f"enter{level}", half)))
        found = risen.pop()
        for level in reversed(range(TOP)):
            found = through(f"fall{level}", handed_down(level, found, risen.pop()), needed(level))
        return through("out", found, wanted)

    def turned(self) -> dict[str, Layer]:
        """The layers that carry slopes from each one's outputs back to its inputs."""
        turned = {}
        for name, (weights, _) in list(self.layers.items())[1:]:
            back = weights[::-1, ::-1].swapaxes(2, 3)
            turned[name] = Layer(aligned_zeros(back.shape), np.zeros(back.shape[3], np.float32))
            turned[name].weights[:] = back
        return turned


def backward(
    turned: dict[str, Layer], picture: np.ndarray, planes: Planes, slopes: np.ndarray, total: UNet
) -> None:
    """Add the weights' slopes to `total`, given the outputs' and the forward pass's `planes`."""

    def back(name: str, before: str, after: np.ndarray, is_relu: bool = True) -> np.ndarray:
        """The slopes of the planes `before` a layer, from those `after` it."""
        source = planes.kept[before]
        layers.add_weight_slopes(source, after, *total.layers[name])
        own = planes.like(f"{before} slopes", source)
        layers.convolve(after, *turned[name], source if is_relu else NO_GATE, own)
        return own

    slopes, skipped = back("out", "fall0", slopes), []
    for level in range(1, TOP + 1):
        skipped.append(back(f"fall{level - 1}", f"both{level - 1}", slopes, False))
        handed = planes.like(f"hand{level} slopes", skipped[-1], zoom=0.5)
        layers.double_back(skipped[-1], handed)
        slopes = back(f"hand{level}", f"fall{level}" if level < TOP else f"rise{TOP}", handed)
    for level in range(TOP, 0, -1):
        entered = back(f"rise{level}", f"enter{level}", slopes)
        half, slopes = back(f"enter{level}", f"half{level}", entered, False), skipped.pop()
        layers.halve_back(half, planes.kept[f"rise{level - 1}" if level > 1 else "enter0"], slopes)
    layers.add_weight_slopes(picture, slopes, *total.layers["enter0"])
