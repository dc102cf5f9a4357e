"""A trained model as it is kept: plain values and arrays, and all that segmenting needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from foveate_core.pixels.images import PixelSize
from foveate_core.project.classes import Class
from foveate_core.project.score import Score
from foveate_core.project.sets import LabelledImage, new_key
from foveate_core.project.settings import Settings

Arrays = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class ImageKind:
    """What a model was trained on, and so what it can segment."""

    channels: int
    depth: str
    is_rgb: bool
    pixel_size: PixelSize | None
    channel_names: tuple[str, ...] = ()
    is_grey: bool = False  # even if saved as RGB


@dataclass(frozen=True)
class Sorter:
    """What was learned about the kinds of one class, from the objects that a model finds."""

    value: int  # of the class
    kinds: tuple[int, ...]  # those that have examples
    examples: tuple[int, ...]  # how many each has
    takes: ImageKind
    trees: tuple[bytes, ...] = field(repr=False)


@dataclass(frozen=True)
class ModelCard:
    name: str
    created: datetime
    settings: Settings
    classes: tuple[Class, ...]  # those that had labels, in the order of the model's outputs
    kind: ImageKind
    lessons: int  # the project's fingerprint at training
    taught: tuple[int, ...] = ()  # the identities of the images that it learned from
    images: int = 0
    labelled: int = 0  # pixels
    is_kept: bool = False  # if not, the next training replaces it
    score: Score | None = None
    key: str = field(default_factory=new_key)
    sorters: tuple[Sorter, ...] = ()
    sorted_from: int | None = 0  # the project's `kind_lessons` then; None if they came with it

    def knows(self, image: LabelledImage) -> bool:
        return not set(self.taught).isdisjoint(image.identity)


@dataclass(frozen=True, eq=False)
class Model:
    card: ModelCard
    arrays: Arrays


def under(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """Name a part's arrays for keeping beside those of a model's other parts."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """The inverse of `under`."""
    start = f"{prefix}."
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}
