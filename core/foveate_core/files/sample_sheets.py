"""Reading a user's table of samples, however a spreadsheet has saved it."""

import csv
import io
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

from foveate_core.files.names import readable
from foveate_core.files.readers.limits import Unreadable
from foveate_core.files.readers.scene import blaming
from foveate_core.files.text import text_of, tidied
from foveate_core.project.grouping import SampleSheet
from foveate_core.words import free_name

MOST_MEGABYTES, MOST_ROWS, MOST_COLUMNS = 10, 100_000, 200
SUFFIXES = (".xlsx", ".xlsm", ".csv", ".tsv", ".txt")
_WAY_OUT = "Save it as an Excel workbook (.xlsx) with no password, or as CSV."
_TOO_LARGE = (
    f"it is too large. Keep only the table of samples, within {MOST_ROWS:,} rows, {MOST_COLUMNS} "
    f"columns and {MOST_MEGABYTES} MB."
)
Cells = list[list[str]]


def read_sheets(path: Path) -> list[SampleSheet]:
    """A workbook may have several. They have no keys yet."""
    name = readable(path.name)
    with blaming(path):
        if path.stat().st_size > MOST_MEGABYTES << 20:
            raise Unreadable(_TOO_LARGE)
        data = path.read_bytes()
        tables = _of_workbook(data) if data.startswith(b"PK\3\4") else [_of_text(data)]
        if sheets := [sheet for cells in tables if (sheet := _sheet(name, cells))]:
            return sheets
        raise Unreadable(
            "it has no table. It needs a row of titles, such as File, Mouse and Treatment, and a "
            "row below that for each image or sample."
        )


def _of_text(data: bytes) -> Cells:
    """With whichever separator gives the most rows of one width."""
    if data.startswith(b"\xd0\xcf\x11\xe0") or "\0" in (text := text_of(data).rstrip("\0\x1a")):
        raise Unreadable(f"it is in a form that Foveate does not read. {_WAY_OUT}")

    def split(mark: str, most: int) -> Cells:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True)
        return list(islice(rows, most))

    def regularity(mark: str) -> int:
        return max(Counter(len(row) for row in split(mark, 200) if row[1:]).values(), default=0)

    try:
        rows = split(max("\t;,|", key=regularity), MOST_ROWS + 1)
    except csv.Error as error:
        raise Unreadable(f"a quotation mark in it is never closed. {_WAY_OUT}") from error
    return [list(map(tidied, row)) for row in rows]


def _of_workbook(data: bytes) -> Iterator[Cells]:
    """A merged cell counts for all that it covers. Hidden sheets are passed over."""
    from openpyxl import load_workbook  # slow to import

    try:
        with warnings.catch_warnings(action="ignore"), ZipFile(io.BytesIO(data)) as parts:
            is_small = sum(each.file_size for each in parts.infolist()) < 5 * MOST_MEGABYTES << 20
            # Only the full reading knows merged cells, and only the other skips empty ones.
            books = [
                load_workbook(io.BytesIO(data), is_streamed, data_only=True, keep_links=False)
                for is_streamed in (False, True) * is_small
            ]
    except Exception as error:  # it has no error of its own
        raise Unreadable(f"it is damaged, or no Excel workbook. {_WAY_OUT}") from error
    if not books:
        raise Unreadable(_TOO_LARGE)
    for sheet, streamed in zip(*(book.worksheets for book in books), strict=True):
        if sheet.sheet_state == "visible":
            streamed.reset_dimensions()
            cells = [list(map(_text, row)) for row in islice(streamed.values, MOST_ROWS + 1)]
            for merged in sheet.merged_cells.ranges:
                left, rows = merged.min_col - 1, cells[merged.min_row - 1 : merged.max_row]
                for row in rows:
                    row += [""] * (left + 1 - len(row))
                    row[left] = rows[0][left]
            yield cells


def _text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else tidied(f"{value:.15g}" if type(value) is float else str(value))


def _sheet(name: str, cells: Cells) -> SampleSheet | None:
    """Its titles are the first row that is about as full as most, so a heading is passed over."""
    rows = [row for row in cells if sum(map(bool, row)) > 1]
    if len(rows) < 2:
        return None
    used = sorted({k for row in rows for k, cell in enumerate(row) if cell})
    if len(rows) > MOST_ROWS or len(used) > MOST_COLUMNS:
        raise Unreadable(_TOO_LARGE)
    filled = [1 + sum(map(bool, row[used[0] + 1 :])) for row in rows]  # R leaves a corner blank
    usual = sorted(filled)[len(filled) // 2]
    first = next(k for k, count in enumerate(filled) if count >= usual - (usual > 3))
    head, *body = (tuple(row[k] if k < len(row) else "" for k in used) for row in rows[first:])
    body = [row for row in dict.fromkeys(body) if row != head]  # printed pages repeat the titles
    return SampleSheet(name, _titles(head), tuple(body)) if body else None


def _titles(cells: Sequence[str]) -> tuple[str, ...]:
    titles: dict[str, str] = {}
    for number, cell in enumerate(cells, 1):
        title = free_name(cell or f"Column {number}", lambda each: each.casefold() in titles)
        titles[title.casefold()] = title
    return tuple(titles.values())
