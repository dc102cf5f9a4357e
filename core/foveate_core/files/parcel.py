"""A project as plain values, which MessagePack can carry."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from foveate_core.files.manifest import Manifest
from foveate_core.pixels.packed import ChunkKey
from foveate_core.project.model import Arrays
from foveate_core.project.project import Project

ArrayParts = dict[str, tuple[str, tuple[int, ...], bytes]]


def parts_of(arrays: Arrays) -> ArrayParts:
    return {name: (own.dtype.str, own.shape, own.tobytes()) for name, own in arrays.items()}


def arrays_from(parts: ArrayParts) -> Arrays:
    return {
        name: np.frombuffer(raw, kind).reshape(shape).copy()
        for name, (kind, shape, raw) in parts.items()
    }


@dataclass
class Parcel:
    """For another process that has the same working folder."""

    manifest: Manifest
    stacks: dict[str, dict[str, dict[ChunkKey, bytes]]]  # by their image's key, and their names
    arrays: list[ArrayParts]

    @classmethod
    def of(cls, project: Project) -> "Parcel":
        stacks = {
            key: {name: dict(stack.chunks) for name, stack in image.stacks.items()}
            for key, image in project.images.items()
        }
        arrays = [parts_of(model.arrays) for model in project.models]
        return cls(Manifest.of(project, Path()), stacks, arrays)

    def project(self) -> Project:
        return self.manifest.project(
            Path(),
            lambda entry, name: self.stacks[entry.key][name],
            lambda index: arrays_from(self.arrays[index]),
        )
