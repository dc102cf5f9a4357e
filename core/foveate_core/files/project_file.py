"""The project as one HDF5 file. docs/project-format.md describes it."""

import errno
import io
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import msgspec
import numpy as np

from foveate_core.errors import Cancelled, FoveateError
from foveate_core.files.atomic import (
    explained,
    hidden_beside,
    remove_drafts,
    replacing,
    sync_name,
)
from foveate_core.files.locks import in_turn
from foveate_core.files.manifest import VERSION, ImageEntry, Manifest
from foveate_core.files.migration import OLDEST, Written, manifest_from, project_from
from foveate_core.pixels.packed import Chunks, LazyChunks, PackedPixels
from foveate_core.project.model import Arrays
from foveate_core.project.project import Project
from foveate_core.project.sets import LabelledImage
from foveate_core.work import Work

SUFFIX = ".foveate"
FORMAT = "foveate project"
SIGNATURE = b"\x89HDF\r\n\x1a\n"


class Stamp(NamedTuple):
    """What a file was like, to tell later whether someone has changed it."""

    time: int
    size: int
    contents: int | None = None  # a checksum, if it could be read as a project

    def matches(self, other: "Stamp") -> bool:
        """Times count only for want of better: a synced folder rounds them, and may keep them."""
        if self.contents is None or other.contents is None:
            return (self.time, self.size) == (other.time, other.size)
        return self.contents == other.contents


def stamp(path: Path) -> Stamp | None:
    """None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    with suppress(FoveateError), _file(path) as file:
        return Stamp(status.st_mtime_ns, status.st_size, _checksum(file))
    return Stamp(status.st_mtime_ns, status.st_size)


def save_project(project: Project, path: Path, replaces: Stamp | None, work: Work) -> Stamp | None:
    """Write beside `path`, then swap. `replaces` is the stamp of the file that may be lost."""
    with explained(path):
        target = path.resolve()
        target.parent.stat()  # or the lock would make a folder that has gone
    with in_turn(hidden_beside(target, "lock"), work):
        remove_drafts(path)
        with explained(path):
            if shutil.disk_usage(target.parent).free < _size(project):
                raise OSError(errno.ENOSPC, "no space")
        with replacing(path) as draft:
            with (
                _ForgivingFile(draft, "x+") as stream,
                h5py.File(stream, "w", libver=("v110", "v110")) as file,
            ):
                _write(project, path.absolute().parent, file, work)
            if stream.error:
                raise stream.error
            with _opened(draft) as (_, written):
                manifest_from(written)  # only a file that opens may replace the last good one
            if (found := stamp(path)) and not (replaces and replaces.matches(found)):
                raise FoveateError(
                    f'"{path.name}" was changed by someone else after you opened it. '
                    "Save under another name to keep both versions."
                )
            saved = stamp(draft)
        sync_name(path)
    return saved


def open_project(path: Path, work: Work) -> Project:
    project = open_quickly(path, work.part(0, 0.1))
    fetch_pixels(project, work.part(0.1, 1))
    return project


def open_quickly(path: Path, work: Work) -> Project:
    """Each image's pixels are read when they are first needed, or by `fetch_pixels`."""
    with _opened(path) as (file, written):
        total, done = sum(len(each["images"]) for each in written["sets"]), count()

        def chunks(entry: ImageEntry, name: str) -> Chunks:
            if name != "pixels":
                return _read_chunks(file, entry, name)
            work.report(next(done) / total)
            return LazyChunks(partial(read_pixels, path, entry))

        return project_from(written, path.absolute().parent, chunks, partial(_read_arrays, file))


def fetch_pixels(project: Project, work: Work) -> None:
    """Afterwards the project no longer needs its file."""
    list(replace(work, threads=1).map(_size_of, list(project.images.values())))


def read_pixels(path: Path, entry: ImageEntry) -> Chunks:
    with _file(path) as file:
        try:
            return _read_chunks(file, entry, "pixels")
        except (OSError, KeyError, ValueError, RuntimeError) as error:
            raise FoveateError(
                f'The image "{entry.name}" in "{path}" is damaged. Use a backup, or export its '
                "labels and remove it from the project, so that the rest can be saved."
            ) from error


def open_for_segmenting(path: Path) -> Project:
    """A project that has a model. Its images' pixels are not read."""
    project = open_quickly(path, Work())
    if project.model is None:
        raise FoveateError(f'"{path}" has no model yet. Train one first.')
    return project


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


def _size_of(image: LabelledImage) -> int:
    return sum(len(chunk) for stack in image.stacks.values() for chunk in stack.chunks.values())


def _size(project: Project) -> int:
    arrays = [array for model in project.models for array in model.arrays.values()]
    return sum(map(_size_of, project.images.values())) + sum(array.nbytes for array in arrays)


def _checksum(file: h5py.File) -> int:
    """Of the manifest, which names the models and the pixels, and of each stack's own checksum."""
    images = file.get("images", {}).values()
    stacks = [stack.attrs.get("crc32", 0) for image in images for stack in image.values()]
    return zlib.crc32(file["manifest"][()].tobytes() + np.array(stacks, "<u8").tobytes())


def _write(project: Project, folder: Path, file: h5py.File, work: Work) -> None:
    file.attrs["format"], file.attrs["version"] = np.bytes_(FORMAT), VERSION
    manifest = msgspec.json.encode(Manifest.of(project, folder))
    file.create_dataset("manifest", data=np.frombuffer(manifest, np.uint8), fletcher32=True)
    for done, image in enumerate(project.images.values()):
        work.report(done / len(project.images))
        for name, stack in image.stacks.items():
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
def _opened(path: Path) -> Iterator[tuple[h5py.File, Written]]:
    with _file(path) as file:
        yield file, msgspec.json.decode(file["manifest"][()].tobytes())


@contextmanager
def _file(path: Path) -> Iterator[h5py.File]:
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
            if file.attrs["version"] < OLDEST:
                raise FoveateError(
                    f'"{path}" is from Foveate 0.1, whose projects this version does not read. '
                    "Make it again from its images and labels."
                )
            yield file
    except (FoveateError, Cancelled, MemoryError):
        raise
    except Exception as error:  # HDF5 reports damage under many names
        raise FoveateError(
            f'"{path}" is damaged or incomplete, and cannot be opened. '
            "Copy it again from where it came from, or use a backup."
        ) from error


def _read_chunks(file: h5py.File, entry: ImageEntry, name: str) -> Chunks:
    dataset = file[f"images/{entry.key}/{name}"]
    places: list[tuple[int, ...]] = []
    dataset.id.chunk_iter(lambda chunk: places.append(chunk.chunk_offset))
    chunks = {(at[0], at[2], at[3]): dataset.id.read_direct_chunk(at)[1] for at in places}
    if PackedPixels(dataset.shape, dataset.dtype, chunks).checksum != dataset.attrs["crc32"]:
        raise ValueError(f"wrong checksum in {dataset.name}")
    return chunks


def _read_arrays(file: h5py.File, index: int) -> Arrays:
    group = file[f"models/{index}"]
    return {name: group[name][()] for name in group}
