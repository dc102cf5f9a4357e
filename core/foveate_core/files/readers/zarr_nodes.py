"""The groups and arrays of a Zarr folder, in versions 2 and 3 of Zarr."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from foveate_core.files.readers.blocks import Blocks, Slices, in_squares
from foveate_core.files.readers.limits import Unreadable

# A store names its own codecs, and one that the library knows would unpickle its chunks.
CODECS = {
    *("bytes", "transpose", "sharding_indexed", "crc32c", "blosc", "zstd", "gzip", "zlib"),
    *("lz4", "bz2", "lzma", "delta", "shuffle", "fletcher32", "crc32", "adler32"),
}


@dataclass(frozen=True)
class Node:
    path: Path
    root: Path  # nothing outside it is read

    def __truediv__(self, name: object) -> "Node":
        path = self.path / str(name)
        if not path.resolve().is_relative_to(self.root.resolve()):
            raise Unreadable(f'it refers to "{name}", outside its own folder. Export it again.')
        return Node(path, self.root)

    def _json(self, name: str) -> dict[str, Any]:
        path = self.path / name
        return json.loads(path.read_bytes()) if path.is_file() else {}

    @cached_property
    def _header(self) -> dict[str, Any]:
        return self._json("zarr.json") or self._json(".zarray")

    @cached_property
    def attributes(self) -> dict[str, Any]:
        own = self._header.get("attributes") or self._json(".zattrs")
        return own | own.get("ome", {})

    @property
    def is_array(self) -> bool:
        return "shape" in self._header

    @property
    def shape(self) -> tuple[int, ...]:
        if not self.is_array:
            name = self.path.relative_to(self.root).as_posix()
            raise Unreadable(f'its part "{name}" is missing. Copy the whole folder again.')
        return tuple(map(int, self._header["shape"]))

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(self._header.get("data_type") or self._header["dtype"])

    @property
    def axis_names(self) -> list[object]:
        return self._header.get("dimension_names") or self.attributes.get("_ARRAY_DIMENSIONS", [])

    def blocks(self, axes: str) -> Blocks:
        """The library opens it only when it is first read, as a plate has thousands."""
        header = self._header
        codecs = _codecs(header)
        if unknown := _names(codecs) - CODECS:
            raise Unreadable(
                f'its pixels are packed as "{min(unknown)}", which Foveate does not unpack. '
                "Export it again with blosc or zstd."
            )
        grids = [header.get("chunk_grid", {}), *codecs]
        shapes = filter(None, (each.get("configuration", {}).get("chunk_shape") for each in grids))
        *_, chunks = header.get("chunks"), *shapes  # the innermost, if they lie in shards

        @cache
        def array() -> Any:
            import zarr  # slow to import

            store = zarr.storage.LocalStore(self.path.absolute(), read_only=True)
            opened = zarr.open_array(store, mode="r", zarr_format=header["zarr_format"])
            if _names(_codecs(opened.metadata.to_dict())) - CODECS:
                raise Unreadable("it has changed since it was opened. Add it again.")
            return opened

        def fetch(slices: Slices) -> np.ndarray:
            self.path.stat()  # a chunk that is not there is blank, but its array must be
            return np.asarray(array()[slices])

        return Blocks(fetch, self.shape, in_squares(chunks, axes), self.dtype, axes)


def _codecs(header: dict[str, Any]) -> list[dict[str, Any]]:
    """With those inside others."""
    keys = "codecs", "index_codecs", "filters"
    listed = [header.get("compressor"), *(each for key in keys for each in header.get(key) or ())]
    own = [each if isinstance(each, dict) else {"name": each} for each in filter(None, listed)]
    return [found for each in own for found in (each, *_codecs(each.get("configuration", {})))]


def _names(codecs: list[dict[str, Any]]) -> set[str]:
    """Version 2 goes by a codec's id and version 3 by its name, so both must be known."""
    said = (each[key] for each in codecs for key in ("id", "name") if key in each)
    return {str(name).removeprefix("numcodecs.") for name in said}
