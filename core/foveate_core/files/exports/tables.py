"""CSV tables that spreadsheets open as they were meant."""

import codecs
import csv
import io
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.files.atomic import explained, make_room_for, replacing, scratch_file
from foveate_core.files.exports.columns import Cell, Columns, Row

NUMBER, WHOLE = "%.8g", 10**8  # whole numbers from there on are written in full


class Table:
    """Gathers rows on disk, so that memory stays flat, and appears only when it is saved."""

    def __init__(self, path: Path, columns: Sequence[str], more: Sequence[str] = ()) -> None:
        """It replaces only a table that begins with the same `columns`."""
        self._path, self._is_ascii = path, True
        require_table(path, columns)
        self._rows = io.TextIOWrapper(scratch_file(path.parent), "utf-8", newline="")
        self.add([[*columns, *more]])

    def add(self, rows: Iterable[Row]) -> None:
        if isinstance(rows, Columns):
            text = rows.printed(_line, _quoted, NUMBER, WHOLE)
        else:
            text = _written([_cell(value) for value in row] for row in rows)
        self._is_ascii &= text.isascii()
        with explained(self._path):
            self._rows.write(text)

    def save(self) -> None:
        # Excel needs a byte-order mark to show accents; scripts are better off without one.
        encoding = "utf-8" if self._is_ascii else "utf-8-sig"
        make_room_for(self._path)
        with replacing(self._path) as draft, draft.open("w", encoding=encoding, newline="") as out:
            self._rows.seek(0)
            shutil.copyfileobj(self._rows, out)

    def close(self) -> None:
        with suppress(OSError):  # rows that a full disk refused, which has been said
            self._rows.close()


def _written(rows: Iterable[Sequence[str]]) -> str:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def _line(cells: list[str]) -> str:
    return ",".join(cells) + "\r\n"


def _quoted(value: Cell) -> str:
    return _text(value) if isinstance(value, str) else _cell(value)


@lru_cache(256)
def _text(words: str) -> str:
    return _written([[_cell(words), ""]]).removesuffix(",\r\n")  # alone, a blank would be quoted


def _cell(value: Cell) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    if value is None or value != value:  # NaN
        return ""
    return NUMBER % value if value % 1 else str(int(value))


def is_table(path: Path, columns: Sequence[str]) -> bool:
    """Whether `path` holds a table that begins with these columns."""
    with suppress(OSError), path.open("rb") as stream:
        first = stream.readline(1000).removeprefix(codecs.BOM_UTF8).strip()
        return first.split(b",")[: len(columns)] == [each.encode() for each in columns]
    return False


def is_saved_as(path: Path, rows: Iterable[Row]) -> bool:
    with suppress(OSError, ValueError, csv.Error), path.open(encoding="utf-8-sig") as stream:
        return list(csv.reader(stream)) == [[_cell(value) for value in row] for row in rows]
    return False


def require_table(path: Path, columns: Sequence[str]) -> None:
    with explained(path):
        if path.exists() and not is_table(path, columns):
            raise FoveateError(
                f'"{path}" exists and is not a table that Foveate wrote. '
                "Move it, or choose another folder."
            )
