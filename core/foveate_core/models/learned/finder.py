"""A network that finds the objects of some counted classes, and how it looks at an image."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import numpy as np

from foveate_core.features.resampling import resample, source_box
from foveate_core.features.scaling import mix
from foveate_core.features.view import View
from foveate_core.learners.unet.network import (
    GRID,
    REACH,
    SMALLEST,
    Passing,
    Planes,
    UNet,
    aligned_zeros,
)
from foveate_core.learners.unet.targets import INSIDE
from foveate_core.models.learned.basins import DEEP, basins_under, find_basins
from foveate_core.models.learned.brightness import Brightness, Evening
from foveate_core.models.learned.pieces import Pieces, Terms
from foveate_core.models.learned.stacking import Stacking, strengths_of
from foveate_core.pixels.box import Box, Shape
from foveate_core.pixels.runs import Runs
from foveate_core.project.model import Arrays, part, under

MOST_ZOOM = 4.0
# For sizing tiles. It takes 160 while it works, but its long reach makes small tiles slow.
BYTES_PER_PIXEL = 100
HIDDEN, HIDDEN_STEP = "fall2", 4  # the layer that tells most about an object as a whole
STEP = 2  # pixels around a box in which `basins_under` may look
NO_EVENING, NO_STACKING = Evening(), Stacking()


class Lens(NamedTuple):
    """From a model's channels to the network's inputs. In the first, objects tend to be bright."""

    mixing: np.ndarray  # (inputs, channels)
    offsets: np.ndarray  # (inputs,)
    zoom: float
    slices: tuple[int, ...] = ()  # how far away the others are that it reads, above and below
    evening: Evening = NO_EVENING

    @classmethod
    def plain(cls, view: View) -> "Lens":
        """Its inputs are the model's channels."""
        count = view.scaling.channels(view.space)
        return cls(np.eye(count, dtype=np.float32), np.zeros(count, np.float32), 1.0)

    @property
    def inputs(self) -> int:
        """For each distance, two more: the first one's bend and slope through z."""
        return len(self.mixing) + 2 * len(self.slices)

    def shape(self, view: View) -> Shape:
        rows, columns = view.shape
        return max(1, round(rows * self.zoom)), max(1, round(columns * self.zoom))

    def zoomed(self, view: View) -> View:
        """The network's plane."""
        return replace(view, shape=self.shape(view))

    def around(self, view: View, box: Box, reach: int = 0, grid: int = 1) -> tuple[np.ndarray, Box]:
        """Like `View.around` in the network's plane, but (rows, columns, inputs)."""
        view = self.zoomed(view)
        channels, region = view.around(box, reach, grid)
        mixed = mix(self.mixing, channels)
        inputs = np.zeros((*region.shape, self.inputs), np.float32)
        inputs[..., : len(mixed)] = np.moveaxis(mixed, 0, 2) + self.offsets
        for k, z in enumerate(self.slices if view.z_scale else ()):
            one, two = (mix(self.mixing[:1], view.around(box, reach, grid, s)[0]) for s in (-z, z))
            inputs[..., len(mixed) + 2 * k] = one[0] + two[0] - 2 * mixed[0]
            inputs[..., len(mixed) + 2 * k + 1] = two[0] - one[0]
        if self.evening.usual and view.z_scale:
            ground, contrast = Brightness.of(view, self.mixing)
            gain = self.evening.gain(contrast)
            inputs[..., 0] += (gain - 1) * (mixed[0] - ground)
            inputs[..., len(mixed) :] *= gain
        return inputs, region


def outputs_for(
    network: UNet,
    picture: np.ndarray,
    planes: Planes,
    check: Callable[[], object] = lambda: None,
    wanted: Box | None = None,
) -> np.ndarray:
    """They start a row and a column before the picture, and end at least as far after it."""
    rows, columns = (max(ceil(side / GRID) * GRID, SMALLEST) for side in picture.shape[:2])
    framed = aligned_zeros((rows + 2, columns + 2, network.inputs))
    framed[Box.of(picture.shape[:2]).moved(1, 1).slices] = picture
    return network.forward(framed, planes, check, wanted)


@dataclass(frozen=True, eq=False)
class Finder:
    values: tuple[int, ...]  # of its classes
    lens: Lens
    network: UNet
    smallest: float  # an object's least area, in the network's pixels
    deep: float = DEEP
    stacking: Stacking = NO_STACKING

    @classmethod
    def all_in(cls, arrays: Arrays) -> tuple["Finder", ...]:
        finders: list[Finder] = []
        while own := part(f"finder{len(finders)}", arrays):
            values, slices = (tuple(own[name].tolist()) for name in ("values", "slices"))
            zoom, smallest, deep = (float(own[name][0]) for name in ("zoom", "smallest", "deep"))
            evening = Evening(*map(float, own["evening"]))
            lens = Lens(own["mixing"], own["offsets"], zoom, slices, evening)
            network = UNet.from_arrays(lens.inputs, part("net", own))
            stacking = Stacking(*map(float, own["stacking"]))
            finders.append(cls(values, lens, network, smallest, deep, stacking))
        return tuple(finders)

    def to_arrays(self, index: int) -> Arrays:
        own = {
            "values": np.array(self.values, np.uint8),
            "mixing": self.lens.mixing,
            "offsets": self.lens.offsets,
            "zoom": np.array([self.lens.zoom]),
            "slices": np.array(self.lens.slices, np.int32),
            "evening": np.array(self.lens.evening, np.float64),
            "stacking": np.array(self.stacking, np.float64),
            "deep": np.array([self.deep]),
            "smallest": np.array([self.smallest]),
        }
        return under(f"finder{index}", own | under("net", self.network.to_arrays()))

    def look(self, view: View, tile: Box, check: Callable[[], object]) -> "Sight":
        """At a tile of the image's own pixels."""
        zoomed = self.lens.zoomed(view)
        near, planes = _near(zoomed, tile, STEP + 1), Passing(HIDDEN)
        picture, region = self.lens.around(view, near, REACH, GRID)
        outputs = outputs_for(self.network, picture, planes, check, near.within(region))
        light = picture[..., 0].copy() if view.z_scale else None
        return Sight(self, zoomed, outputs, planes.kept[HIDDEN], region.grown(1), light)


@dataclass(frozen=True, eq=False)
class Sight:
    """What a finder makes of a tile. Boxes are of the image's own pixels, within that tile."""

    finder: Finder
    view: View  # the network's plane
    outputs: np.ndarray
    hidden: np.ndarray  # within the frames, a pixel for each HIDDEN_STEP² of the outputs
    region: Box  # where the outputs start in the network's plane
    light: np.ndarray | None = None  # the first input, in a stack

    def odds(self, box: Box) -> np.ndarray:
        """(rows, columns): the logarithm of those of lying in an object."""

        def find(source: Box) -> np.ndarray:
            return self.outputs[None, *source.within(self.region).slices, INSIDE].copy()

        view = self.view
        return resample(lambda at: view.throughout(at, find, 1), view.shape, view.image.shape, box)[
            0
        ]

    def pieces(self, box: Box, values: np.ndarray, otherwise: np.ndarray) -> Pieces:
        """From the box's classes, and those that its pixels would have if they were no objects."""
        table = np.zeros(256, np.uint8)
        table[list(self.finder.values)] = self.finder.values
        values = table.take(values)
        extent, own_shape = self.view.extent, self.view.image.shape
        near, zooms = _near(self.view, box, STEP), np.divide(self.view.shape, own_shape)
        basins, depths = find_basins(
            self.outputs, near.within(self.region), extent.within(self.region), self.finder.deep
        )
        rows, columns = (
            ((np.arange(box[k], box[k + 2]) + 0.5) * zooms[k] - 0.5).clip(near[k], near[k + 2] - 1)
            for k in (0, 1)
        )
        found = basins_under(values, rows, columns, self.outputs, basins, self.region[:2], near[:2])
        keys = found << 12 | otherwise.astype(np.uint32) << 6 | values  # a class has six bits
        runs, keys = Runs.valued(keys * (values > 0), *box[:2])
        overlaps = 2 * (ceil(zooms.max()) + STEP + 1) * np.not_equal(box, Box.of(own_shape))
        if (inner := Box(*(near + overlaps * (1, 1, -1, -1)).tolist())).area:
            basins[inner.within(near).slices] = 0
        stacking, scale = self.finder.stacking, zooms.prod()
        least = self.finder.smallest / scale, stacking.smallest * self.view.z_scale / scale
        return Pieces(
            runs,
            keys >> 12,
            (keys & 63).astype(np.uint8),
            (keys >> 6 & 63).astype(np.uint8),
            self._strengths(runs.moved(-box.top, -box.left), rows, columns),
            depths,
            *Runs.valued(basins, *near[:2]),
            Terms(self.finder.values, *least, stacking.waist, stacking.cap),
        )

    def _strengths(self, runs: Runs, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Of runs in a box whose pixels lie at `rows` and `columns` of the network's plane."""
        if self.light is None:
            return runs.lengths
        y, x = ((at + 0.5).astype(int) - self.region[k] - 1 for k, at in enumerate((rows, columns)))
        ground = self.finder.stacking.ground
        return strengths_of(y[runs.rows], *runs[1:], x, self.outputs, self.light, ground)


def _near(view: View, box: Box, margin: int) -> Box:
    """The network's pixels around a box of the image's, or the nearest that were imaged."""
    own, (top, left, bottom, right) = source_box(view.shape, view.image.shape, box), view.extent
    least, most = (top, left, top + 1, left + 1), (bottom - 1, right - 1, bottom, right)
    return Box(*np.clip(own.grown(margin), least, most).tolist())
