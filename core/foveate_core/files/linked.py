"""Pixels that stay in their own file, since they are too many for a project to hold."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from threading import Lock
from weakref import WeakValueDictionary

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.files.images import fingerprint, open_images
from foveate_core.files.names import readable
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image
from foveate_core.pixels.stacks import Pixels
from foveate_core.project.sets import LabelledImage, Source


class _Scenes(list[Image]):
    """The images of one open file."""


_open_files = WeakValueDictionary[Source, _Scenes]()  # a plate's scenes must not each open it


class MissingFile(FoveateError):
    """A linked file has moved or changed."""


class LinkedPixels:
    """Opens its file when it is first read, so a project opens even if the file is away."""

    def __init__(self, source: Source, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self.source, self.shape, self.dtype = source, shape, dtype
        self._scenes: _Scenes | None = None
        self._lock = Lock()

    @property
    def levels(self) -> Sequence[Pixels]:
        return self.opened().levels

    def read(self, plane: int, box: Box | None = None) -> np.ndarray:
        return self.opened().read(plane, box)

    def opened(self) -> Pixels:
        with self._lock:
            file = replace(self.source, scene=0)
            self._scenes = self._scenes or _open_files.get(file)
            if self._scenes is None:
                paths = [Path(each) for each in self.source.paths]
                absent = [path for path in paths if not path.is_file()]
                if absent or fingerprint(paths) != self.source.fingerprint:
                    cause = "is no longer there" if absent else "is not the file that was added"
                    raise MissingFile(
                        f'"{(absent or paths)[0]}" {cause}, and the project holds only its labels. '
                        "Put the file back, or choose Images ▸ Find moved file."
                    )
                self._scenes = _open_files[file] = _Scenes(open_images(paths))
            return self._scenes[self.source.scene].pixels


def relinked(images: Iterable[LabelledImage], given: Path) -> list[LabelledImage]:
    """Those linked images that are the `given` file, or lie beside it under their own names."""
    found = []
    for image in filter(lambda each: each.is_linked, images):
        beside = [given.parent / PureWindowsPath(path).name for path in image.source.paths]
        for paths in (beside, [given]):
            if all(map(Path.is_file, paths)) and fingerprint(paths) == image.source.fingerprint:
                source = replace(image.source, paths=tuple(map(readable, paths)))
                pixels = LinkedPixels(source, image.stored.pixels.shape, image.stored.pixels.dtype)
                found.append(
                    replace(image, stored=replace(image.stored, pixels=pixels), source=source)
                )
                break
    return found
