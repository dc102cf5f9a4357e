"""Images, their labels and the sets that they belong to."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from uuid import uuid4

import numpy as np

from foveate_core.project.box import Shape
from foveate_core.project.pixels import PackedPixels, Pixels


@dataclass(frozen=True, order=True)
class PixelSize:
    """In micrometres."""

    x: float
    y: float


@dataclass(frozen=True)
class Metadata:
    frames: int = 1  # an image's planes run through its z slices, frame after frame
    is_rgb: bool = False
    pixel_size: PixelSize | None = None
    z_step: float | None = None  # micrometres


@dataclass(frozen=True, eq=False)
class Image:
    name: str
    pixels: Pixels
    metadata: Metadata = Metadata()

    @property
    def planes(self) -> int:
        return self.pixels.shape[0]

    @property
    def slices(self) -> int:
        return self.planes // self.metadata.frames

    @property
    def channels(self) -> int:
        return self.pixels.shape[1]

    @property
    def shape(self) -> Shape:
        return self.pixels.shape[2], self.pixels.shape[3]

    @property
    def depth(self) -> str:
        dtype = self.pixels.dtype
        return "floating-point" if dtype.kind == "f" else f"{8 * dtype.itemsize}-bit"


def new_key() -> str:
    return uuid4().hex


@dataclass(frozen=True, eq=False)
class LabelledImage:
    """An image in a project. Its labels have one channel of class values, and may be empty."""

    image: Image
    labels: PackedPixels
    source: str = ""  # the file that the pixels were copied from
    key: str = field(default_factory=new_key)  # stays the same through edits

    @classmethod
    def of(cls, image: Image, source: str = "") -> "LabelledImage":
        labels = PackedPixels((image.planes, 1, *image.shape), np.dtype(np.uint8))
        return cls(replace(image, pixels=PackedPixels.pack(image.pixels)), labels, source)

    @property
    def has_labels(self) -> bool:
        return bool(self.labels.chunks)


class Role(StrEnum):
    TRAINING = "training"
    TESTING = "testing"
    SEGMENTING = "segmenting"


@dataclass(frozen=True)
class ImageSet:
    name: str
    role: Role = Role.TRAINING
    images: tuple[LabelledImage, ...] = ()
    key: str = field(default_factory=new_key)
