"""The project as one HDF5 file. docs/project-format.md describes it."""

import errno
import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import msgspec
import numpy as np

from foveate_core.errors import Cancelled, FoveateError
from foveate_core.files.atomic import explained, remove_abandoned_drafts, replacing
from foveate_core.project.classes import Class
from foveate_core.project.images import Image, ImageSet, LabelledImage, Metadata, Role
from foveate_core.project.model import Model, ModelCard
from foveate_core.project.pixels import PackedPixels
from foveate_core.project.project import Project
from foveate_core.project.settings import Settings
from foveate_core.work import Work

SUFFIX = ".foveate"
FORMAT, VERSION = "foveate project", 1
SIGNATURE = b"\x89HDF\r\n\x1a\n"

Stamp = tuple[int, int]  # changes whenever a file does


@dataclass
class _ImageEntry:
    key: str
    name: str
    source: str
    metadata: Metadata


@dataclass
class _SetEntry:
    key: str
    name: str
    role: Role
    images: list[_ImageEntry]


@dataclass
class _Manifest:
    classes: tuple[Class, ...]
    settings: Settings
    sets: list[_SetEntry]
    models: list[ModelCard]


def stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def save_project(project: Project, path: Path, replaces: Stamp | None, work: Work) -> Stamp | None:
    """Write beside `path`, then swap. `replaces` is the stamp of the file that may be lost."""
    remove_abandoned_drafts(path)
    with explained(path):
        if shutil.disk_usage(path.resolve().parent).free < _size(project):
            raise OSError(errno.ENOSPC, "no space")
    with replacing(path) as draft:
        with (
            _ForgivingFile(draft, "x+") as stream,
            h5py.File(stream, "w", libver=("v110", "v110")) as file,
        ):
            _write(project, file, work)
        if stream.error:
            raise stream.error
        with _opened(draft):
            pass  # only a file that opens may replace the last good one
        if stamp(path) not in (None, replaces):
            raise FoveateError(
                f'"{path.name}" was changed by someone else after you opened it. '
                "Save under another name to keep both versions."
            )
    return stamp(path)


def open_project(path: Path, work: Work) -> Project:
    with _opened(path) as (file, manifest):
        total, done, sets = sum(len(each.images) for each in manifest.sets), 0, []
        for each in manifest.sets:
            images = []
            for entry in each.images:
                work.report((done := done + 1) / total)
                group = file["images"][entry.key]
                image = Image(entry.name, _read_packed(group["pixels"]), entry.metadata)
                labels = _read_packed(group["labels"])
                images.append(LabelledImage(image, labels, entry.source, entry.key))
            sets.append(ImageSet(each.name, each.role, tuple(images), each.key))
        models = tuple(_read_model(file, manifest, k) for k in range(len(manifest.models)))
        return Project(manifest.classes, tuple(sets), manifest.settings, models)


def open_model(path: Path) -> Model:
    """The project's current model, without reading its images."""
    with _opened(path) as (file, manifest):
        if not manifest.models:
            raise FoveateError(f'"{path}" has no model yet. Train one first.')
        return _read_model(file, manifest, len(manifest.models) - 1)


class _ForgivingFile(io.FileIO):
    """Keeps the first failure for later, since HDF5 can crash the process when a write fails."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        try:
            while rest and not self.error:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.error = error
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.error = self.error or error
            return size or 0


def _packed(image: LabelledImage) -> dict[str, PackedPixels]:
    return {"pixels": PackedPixels.pack(image.image.pixels), "labels": image.labels}


def _size(project: Project) -> int:
    stacks = [each for image in project.images.values() for each in _packed(image).values()]
    arrays = [array for model in project.models for array in model.arrays.values()]
    chunks = sum(len(chunk) for stack in stacks for chunk in stack.chunks.values())
    return chunks + sum(array.nbytes for array in arrays)


def _write(project: Project, file: h5py.File, work: Work) -> None:
    file.attrs["format"], file.attrs["version"] = np.bytes_(FORMAT), VERSION
    sets = [
        _SetEntry(
            each.key,
            each.name,
            each.role,
            [_ImageEntry(i.key, i.image.name, i.source, i.image.metadata) for i in each.images],
        )
        for each in project.sets
    ]
    cards = [model.card for model in project.models]
    manifest = msgspec.json.encode(_Manifest(project.classes, project.settings, sets, cards))
    file.create_dataset("manifest", data=np.frombuffer(manifest, np.uint8), fletcher32=True)
    for done, image in enumerate(project.images.values()):
        work.report(done / len(project.images))
        for name, stack in _packed(image).items():
            dataset = file.create_dataset(
                f"images/{image.key}/{name}",
                stack.shape,
                stack.dtype,
                chunks=(1, *stack.chunk_shape),
                compression="gzip",
            )
            dataset.attrs["crc32"] = stack.checksum
            for (plane, top, left), chunk in stack.chunks.items():
                dataset.id.write_direct_chunk((plane, 0, top, left), chunk)
    for index, model in enumerate(project.models):
        for name, array in model.arrays.items():
            file.create_dataset(f"models/{index}/{name}", data=array, fletcher32=array.size > 0)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[h5py.File, _Manifest]]:
    foreign = FoveateError(f'"{path}" is not a Foveate project. Choose a {SUFFIX} file.')
    try:
        with path.open("rb") as stream:
            if stream.read(len(SIGNATURE)) != SIGNATURE:
                raise foreign
    except OSError as error:
        cause = str(error.strerror).lower()
        raise FoveateError(f'Cannot open "{path}": {cause}. Check its name and place.') from error
    try:
        with h5py.File(path, "r", locking=False) as file:
            if "format" not in file.attrs or file.attrs["format"] != FORMAT.encode():
                raise foreign
            if file.attrs["version"] > VERSION:
                raise FoveateError(f'"{path}" was saved by a newer Foveate. Update to open it.')
            yield file, msgspec.json.decode(file["manifest"][()].tobytes(), type=_Manifest)
    except (FoveateError, Cancelled, MemoryError):
        raise
    except Exception as error:  # HDF5 reports damage under many names
        raise FoveateError(
            f'"{path}" is damaged or incomplete, and cannot be opened. '
            "Copy it again from where it came from, or use a backup."
        ) from error


def _read_packed(dataset: h5py.Dataset) -> PackedPixels:
    places: list[tuple[int, ...]] = []
    dataset.id.chunk_iter(lambda chunk: places.append(chunk.chunk_offset))
    chunks = {(at[0], at[2], at[3]): dataset.id.read_direct_chunk(at)[1] for at in places}
    stack = PackedPixels(dataset.shape, dataset.dtype, chunks)
    if stack.checksum != dataset.attrs["crc32"]:
        raise ValueError(f"wrong checksum in {dataset.name}")
    return stack


def _read_model(file: h5py.File, manifest: _Manifest, index: int) -> Model:
    group = file[f"models/{index}"]
    return Model(manifest.models[index], {name: group[name][()] for name in group})
