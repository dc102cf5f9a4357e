"""Reading a box of a TIFF page, and no more of the file than that needs."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import product
from math import prod
from threading import Lock

import numpy as np
from tifffile import COMPRESSION, FileHandle, TiffFrame, TiffPage, TiffPageSeries

from foveate_core.cache import ArrayCache
from foveate_core.files.readers.jpeg_damage import check_jpeg
from foveate_core.files.readers.limits import check_piece
from foveate_core.pixels.box import Box

SMALL_PAGE = 16 * 2**20  # bytes; decoded whole
CACHED = 64 * 2**20  # bytes; neighbouring boxes overlap
BAND = 2560  # rows of the largest tile that a model reads

Page = TiffPage | TiffFrame


class Pages:
    """The pages of one series, for any number of threads."""

    def __init__(self, series: TiffPageSeries, lock: Lock) -> None:
        self._series, self._key, self._lock = series, series.keyframe, lock
        self._start = series.dataoffset  # if they lie end to end, uncompressed
        self._is_jpeg = self._key.compression == COMPRESSION.JPEG and not self._key.jpegheader
        channels = series.size // max(self._key.size, 1) if {*series.axes} & {*"CE"} else 1
        piece = prod(self._key.chunks) * series.dtype.itemsize
        if self._key.imagedepth > 1 or self._start is None:
            check_piece(self._key.nbytes if self._key.imagedepth > 1 else piece)
        if not self._key.is_tiled:  # a row of boxes shares its strips
            piece = max(piece, self._key.nbytes * BAND // max(self._key.imagelength, BAND))
        piece = max(piece * (self._start is None), min(self._key.nbytes, SMALL_PAGE))
        self._cache = ArrayCache(max(CACHED, min(piece * channels, 16 * CACHED)))

    def read(self, number: int, layer: int, box: Box) -> np.ndarray:
        """(samples, rows, columns). A page has several layers only if it is a volume."""
        key = self._key
        if key.nbytes <= SMALL_PAGE or key.imagedepth > 1:
            values = self._cache.get(number, lambda: self._whole(number))[:, layer, *box.slices]
        elif self._start is not None:
            values = self._stored(self._start + number * key.nbytes, box)
        else:
            values = self._assembled(number, box)
        return values.transpose(0, 3, 1, 2).reshape(-1, *box.shape)

    def blocks(self, shape: tuple[int, ...]) -> Callable[[int], np.ndarray]:
        """The series as one run of numbers, cut into arrays of this shape."""
        size, each = prod(shape), self._key.size
        check_piece(size * self._series.dtype.itemsize)

        def block(number: int) -> np.ndarray:
            first, skipped = divmod(number * size, each)
            values = np.empty((-(-(skipped + size) // each), each), self._series.dtype)
            for k, page in enumerate(values):
                page[:] = self._whole(first + k).ravel()
            return values.ravel()[skipped : skipped + size].reshape(shape)

        def cached(number: int) -> np.ndarray:
            with one_at_a_time:
                return self._cache.get(("block", number), lambda: block(number))

        one_at_a_time = Lock()
        return cached

    def tagged(self, number: int) -> TiffPage:
        """With all its own tags, which a series reads only for its first page."""
        page = self._page(number)
        with self._handle(page):
            return page.aspage()

    def _stored(self, start: int, box: Box) -> np.ndarray:
        planes, layers, rows, columns, samples = self._key.shaped
        dtype = self._series.dtype.newbyteorder(self._key.parent.byteorder)
        values = np.empty((planes * layers, *box.shape, samples), dtype)
        stretch = box.shape[0] if box.shape[1] == columns else 1  # rows that one read can take
        with self._handle(self._key) as handle:
            for plane, y in product(range(len(values)), range(0, box.shape[0], stretch)):
                pixel = (plane * rows + box.top + y) * columns + box.left
                out = values[plane, y : y + stretch].reshape(-1).view(np.uint8)
                handle.seek(start + pixel * samples * dtype.itemsize)
                if handle.readinto(out.data) != len(out):  # type: ignore[arg-type]
                    raise EOFError
        return values

    def _page(self, number: int) -> Page:
        with self._lock:
            page = self._series[number]
        assert page is not None
        return page

    def _whole(self, number: int) -> np.ndarray:
        key = self._key
        whole = Box(0, 0, key.imagelength, key.imagewidth)
        if self._is_jpeg and key.imagedepth == 1:  # piece by piece, each checked
            return self._assembled(number, whole).reshape(key.shaped)
        if self._start is not None:
            return self._stored(self._start + number * key.nbytes, whole).reshape(key.shaped)
        page = self._page(number)
        with self._handle(page):
            return page.asarray(maxworkers=1).reshape(self._key.shaped)

    @contextmanager
    def _handle(self, page: Page) -> Iterator[FileHandle]:
        """The other files of an OME set may be thousands, so they are open only while in use."""
        with self._lock, ExitStack() as stack:
            if (handle := page.parent.filehandle).closed:
                handle.open()
                stack.callback(handle.close)
            yield handle

    def _assembled(self, number: int, box: Box) -> np.ndarray:
        key, page = self._key, self._page(number)
        planes, _, rows, columns, samples = key.shaped
        height, width = (
            (key.tilelength, key.tilewidth) if key.is_tiled else (key.rowsperstrip, columns)
        )
        down, across = -(-rows // height), -(-columns // width)
        values = np.empty((planes, *box.shape, samples), key.dtype)
        for plane in range(planes):
            for y in range(box.top // height, -(-box.bottom // height)):
                for x in range(box.left // width, -(-box.right // width)):
                    index = (plane * down + y) * across + x
                    piece = self._cache.get((number, index), self._decoder(page, index))
                    cell = Box(0, 0, height, width).moved(y * height, x * width)
                    shared = cell.clipped(box)
                    values[plane, *shared.within(box).slices] = piece[
                        0, *shared.within(cell).slices
                    ]
        return values

    def _decoder(self, page: Page, index: int) -> Callable[[], np.ndarray]:
        def decode() -> np.ndarray:
            size = page.databytecounts[index]
            with self._handle(page) as handle:
                handle.seek(page.dataoffsets[index])
                data = handle.read(size) if size else None
            if data and self._is_jpeg:
                check_jpeg(data, page.jpegtables)
            piece, _, shape = self._key.decode(
                data, index, jpegtables=page.jpegtables, jpegheader=self._key.jpegheader
            )
            return np.zeros(shape, self._key.dtype) if piece is None else piece

        return decode
