"""Unsaved work, kept up to date in a small database so that it survives a crash.

A transaction writes only what has changed, and leaves either the old state or the new.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.files.linked import LinkedPixels
from foveate_core.files.manifest import ImageEntry, Manifest
from foveate_core.files.migration import Written, project_from
from foveate_core.files.parcel import ArrayParts, arrays_from, parts_of
from foveate_core.files.project_file import Stamp, read_pixels
from foveate_core.pixels.packed import ChunkKey, Chunks, PackedPixels
from foveate_core.project.model import Arrays
from foveate_core.project.project import Project
from foveate_core.project.sets import LabelledImage, new_key
from foveate_core.work import Work

# New images are copied here too, in case their files go. Past these bytes, only their paths are.
PIXELS_AT_ONCE, MOST_PIXELS = 64 * 2**20, 2**30

_LIST = b"\xdd"  # in MessagePack, before its length in 32 bits


@dataclass
class Snapshot:
    path: str  # of the saved project, or empty
    stamp: Stamp | None
    time: datetime
    manifest: Written
    blobs: dict[str, str]  # the name of each stack that is here, by image key and kind

    @property
    def images(self) -> int:
        return sum(len(each["images"]) for each in self.manifest["sets"])


class Recovery:
    """For one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._names = WeakKeyDictionary[PackedPixels, str]()

    def write(
        self, project: Project, saved: Project, path: Path | None, stamp: Stamp | None
    ) -> bool:
        """`saved` is what the file at `path` holds. Returns whether nothing is left to copy."""
        with self._database() as database:
            sizes = dict(database.execute("SELECT name, length(data) FROM blobs"))
            blobs, spare, total, is_whole = {}, PIXELS_AT_ONCE, 0, True

            def put(name: str, contents: object) -> None:
                parts = _encoded(contents)
                sizes[name] = size = sum(map(len, parts))
                row = database.execute("REPLACE INTO blobs VALUES (?, zeroblob(?))", (name, size))
                with database.blobopen("blobs", "data", row.lastrowid or 0) as blob:
                    for part in parts:
                        blob.write(part)

            for image in project.images.values():
                for kind, stack in image.stacks.items():
                    name = image.key if kind == "pixels" else self._name_of(stack)
                    if kind == "pixels" and name not in sizes:
                        if (path and image.key in saved.images) or (
                            image.source.paths and total > MOST_PIXELS
                        ):
                            continue
                        if spare <= 0:
                            is_whole = False
                            continue
                        put(name, list(stack.chunks.items()))
                        spare -= sizes[name]
                    elif kind != "pixels" and not stack.chunks:
                        continue
                    elif name not in sizes:
                        put(name, list(stack.chunks.items()))
                    blobs[f"{image.key}/{kind}"], total = name, total + sizes[name]
            for model in project.models:
                if model.card.key not in sizes:
                    put(model.card.key, parts_of(model.arrays))
            now = datetime.now().astimezone()
            manifest = msgspec.to_builtins(Manifest.of(project, self.path.parent))
            put("state", Snapshot(str(path or ""), stamp, now, manifest, blobs))
            used = {"state", *blobs.values(), *(model.card.key for model in project.models)}
            database.executemany(
                "DELETE FROM blobs WHERE name = ?", [(n,) for n in sizes.keys() - used]
            )
        return is_whole

    def state(self) -> Snapshot | None:
        """None if the crash came before the first state was written."""
        with self._database() as database:
            data = _blob(database, "state")
            return msgspec.msgpack.decode(data, type=Snapshot) if data else None

    def restore(self, state: Snapshot, work: Work) -> Project:
        """An image whose pixels are nowhere to be found keeps its labels, as a moved file does."""
        done, lost = count(), list[str]()

        def chunks(entry: ImageEntry, kind: str) -> Chunks:
            if kind == "labels":
                work.report(next(done) / state.images)
            if name := state.blobs.get(f"{entry.key}/{kind}"):
                return dict(
                    msgspec.msgpack.decode(_blob(database, name), type=list[tuple[ChunkKey, bytes]])
                )
            if kind == "pixels":
                if (found := _pixels_elsewhere(entry, state.path)) is not None:
                    return found
                lost.append(entry.key)
            return {}

        def arrays(index: int) -> Arrays:
            data = _blob(database, state.manifest["models"][index]["key"])
            return arrays_from(msgspec.msgpack.decode(data, type=ArrayParts))

        with self._database() as database:
            project = project_from(state.manifest, self.path.parent, chunks, arrays)
        return project.with_changed(_as_moved(project.images[key]) for key in lost)

    def discard(self) -> None:
        for ending in ("", "-journal"):
            with suppress(OSError):
                Path(f"{self.path}{ending}").unlink()

    def _name_of(self, stack: PackedPixels) -> str:
        return self._names.get(stack) or self._names.setdefault(stack, new_key())

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path)) as database, database:
                database.execute("PRAGMA fullfsync = ON")  # for a loss of power on macOS
                database.execute(
                    "CREATE TABLE IF NOT EXISTS blobs (name TEXT PRIMARY KEY, data BLOB)"
                )
                yield database
        except (sqlite3.Error, OSError, msgspec.MsgspecError) as error:
            raise FoveateError(f'Cannot use the recovery file "{self.path}": {error}.') from error


def _encoded(contents: object) -> list[bytes]:
    """A list goes item by item, since copying a large image at once would hold up the window."""
    if not isinstance(contents, list):
        return [msgspec.msgpack.encode(contents)]
    items = [msgspec.msgpack.encode(each) for each in contents]  # `map` would keep the GIL
    return [_LIST + len(contents).to_bytes(4), *items]


def _blob(database: sqlite3.Connection, name: str) -> bytes:
    row = database.execute("SELECT data FROM blobs WHERE name = ?", (name,)).fetchone()
    return bytes(row[0]) if row else b""


def _pixels_elsewhere(entry: ImageEntry, project_path: str) -> Chunks | None:
    with suppress(FoveateError):
        return read_pixels(Path(project_path), entry)
    with suppress(FoveateError):
        if entry.source.paths:
            linked = LinkedPixels(entry.source, entry.shape, np.dtype(entry.dtype))
            return PackedPixels.pack(linked).chunks
    return None


def _as_moved(image: LabelledImage) -> LabelledImage:
    stored = image.stored
    source = replace(image.source, paths=image.source.paths or (stored.name,))
    pixels = LinkedPixels(source, stored.pixels.shape, stored.pixels.dtype)
    return replace(image, stored=replace(stored, pixels=pixels), source=source)
