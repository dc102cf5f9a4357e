"""Objects kept deflated, so that those of a long movie's frames fit in memory together."""

from collections.abc import Iterator, Mapping
from weakref import WeakValueDictionary

import imagecodecs
import numpy as np

from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import inflated
from foveate_core.pixels.runs import Runs


class PackedObjects(Mapping[int, Objects]):
    """By class value. Each is inflated when it is asked for, and stays so while it is in use."""

    def __init__(self, packed: Mapping[int, tuple[bytes, int]] | None = None) -> None:
        self._packed, self._in_use = dict(packed or {}), WeakValueDictionary[int, Objects]()

    def __or__(self, more: Mapping[int, Objects]) -> "PackedObjects":
        return PackedObjects(
            self._packed | {v: (deflated_objects(e), e.count) for v, e in more.items()}
        )

    def __getitem__(self, value: int) -> Objects:
        if (objects := self._in_use.get(value)) is None:
            objects = self._in_use[value] = inflated_objects(*self._packed[value])
        return objects

    def __contains__(self, value: object) -> bool:
        return value in self._packed

    def __iter__(self) -> Iterator[int]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)


def deflated_objects(objects: Objects) -> bytes:
    """As steps from run to run, whose high bytes lie together and are nearly all alike."""
    rows, starts, _ = objects.runs
    steps = np.diff(np.array([rows, starts, objects.owners], np.int32), prepend=np.int32(0))
    numbers = np.vstack([steps, objects.runs.lengths], dtype=np.int32, casting="unsafe")
    planes = numbers.view(np.uint8).reshape(-1, 4).T
    return bytes(imagecodecs.deflate_encode(planes.tobytes(), level=1))


def inflated_objects(data: bytes, count: int) -> Objects:
    planes = inflated(data).reshape(4, -1)
    *steps, lengths = np.stack(list(planes), 1).view(np.int32).reshape(4, -1)
    rows, starts, owners = (each.cumsum(dtype=np.int32) for each in steps)
    return Objects(Runs(rows, starts, starts + lengths), owners, count)
