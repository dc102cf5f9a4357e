"""What every reader hands over, and how that becomes planes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path

import numpy as np

from foveate_core.errors import Cancelled, FoveateError
from foveate_core.files.names import readable
from foveate_core.files.readers.limits import MAX_SCENES, Unreadable, check_count, check_size
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image, Metadata, PixelSize
from foveate_core.pixels.stacks import Pixels

Index = tuple[int, ...]


@dataclass(frozen=True)
class Scene:
    """One image of a file: an array of pictures, each of one or more samples for each pixel."""

    axes: str  # of that array: T, Z, C, or Q for one that the file does not name
    lengths: Index
    picture: tuple[int, int, int]  # samples, rows, columns
    dtype: np.dtype
    read: Callable[[Index, Box], np.ndarray]  # a box of one picture: (samples, rows, columns)
    metadata: Metadata = field(default_factory=Metadata)
    name: str = ""
    levels: Sequence["Scene"] = ()

    def count(self, axes: str) -> int:
        return prod(n for axis, n in zip(self.axes, self.lengths, strict=True) if axis in axes)

    def split(self, axis: str) -> list["Scene"]:
        """A scene for each step along the axes of this letter, such as the stage's positions."""
        if (k := self.axes.find(axis)) < 0:
            return [self]
        check_count(self.count(axis), MAX_SCENES, "scenes")

        def at(step: int) -> "Scene":
            return replace(
                self,
                axes=self.axes[:k] + self.axes[k + 1 :],
                lengths=self.lengths[:k] + self.lengths[k + 1 :],
                read=lambda index, box: self.read((*index[:k], step, *index[k:]), box),
                name=f"{self.name} {step + 1}".strip() if self.lengths[k] > 1 else self.name,
                levels=(),
            )

        return [each for step in range(self.lengths[k]) for each in at(step).split(axis)]

    def image(self, path: Path, name: str) -> Image:
        pixels, known = _FilePixels(self, path), self.metadata
        if self.dtype.kind not in "buif":
            raise Unreadable("its pixels are not plain numbers. Save it as an ordinary TIFF.")
        check_size(pixels.shape, self.dtype.itemsize)
        names = tuple(" ".join(str(each or "").split()) for each in known.channel_names)
        is_rgb = known.is_rgb and pixels.shape[1] == 3
        is_named = any(names) and not is_rgb
        names = tuple(name or f"Channel {k}" for k, name in enumerate(names, 1))
        is_named &= len(set(names)) == len(names) == pixels.shape[1]
        metadata = replace(
            known,
            frames=self.count("T"),
            is_rgb=is_rgb,
            z_step=known.z_step if self.count("ZQ") > 1 else None,
            time_step=known.time_step if self.count("T") > 1 else None,
            channel_names=names if is_named else (),
            is_guessed=known.is_guessed or self.count("Q") > 1,
        )
        return Image(name, pixels, metadata)


def calibrated(x: float | None, y: float | None) -> PixelSize | None:
    return PixelSize(x, y or x) if x else None


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong in reading `path` into a sentence."""
    try:
        yield
    except (FoveateError, Cancelled):
        raise
    except Exception as error:  # decoders report damage under many names
        raise FoveateError(f'Cannot read "{readable(path)}": {_reason(error)}') from error


def _reason(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, MemoryError):
        return "it does not fit in this computer's memory. Crop or split it."
    if isinstance(error, OSError) and error.filename:
        return f"{str(error.strerror).lower()}. Check its name and place."
    return "it is damaged or was cut short. Copy or export it again."


@dataclass(frozen=True, eq=False)
class _FilePixels:
    """An axis that the file does not name counts as z."""

    scene: Scene
    path: Path

    @cached_property
    def shape(self) -> tuple[int, ...]:
        samples, rows, columns = self.scene.picture
        return self.scene.count("TZQ"), self.scene.count("C") * samples, rows, columns

    @property
    def dtype(self) -> np.dtype:
        stored = self.scene.dtype
        return np.dtype(np.uint8) if stored.kind == "b" else stored.newbyteorder("=")

    @property
    def levels(self) -> Sequence[Pixels]:
        return [_FilePixels(level, self.path) for level in self.scene.levels]

    def read(self, plane: int, box: Box | None = None) -> np.ndarray:
        scene, box = self.scene, box or Box.of(self.shape)
        choices: list[Sequence[int]] = [range(length) for length in scene.lengths]
        for wanted in ("ZQ", "T"):
            for k in reversed([k for k, axis in enumerate(scene.axes) if axis in wanted]):
                plane, position = divmod(plane, scene.lengths[k])
                choices[k] = [position]
        with blaming(self.path):
            parts = [scene.read(index, box) for index in product(*choices)]
            values = parts[0] if len(parts) == 1 else np.concatenate(parts)
            if values.shape != (self.shape[1], *box.shape):
                raise ValueError(f"{values.shape} for {box}")
        if values.dtype == bool:
            return (values.view(np.uint8) > 0) * np.uint8(255)
        return values.astype(self.dtype, copy=False)
