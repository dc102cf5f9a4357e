"""Excel workbooks, in which a user's words are always text."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from html import escape
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from foveate_core.files.atomic import scratch_folder
from foveate_core.files.exports.marks import OTHER, writing
from foveate_core.files.exports.tables import Row

MOST_ROWS = 1_048_575  # that Excel takes below the titles
MOST_LETTERS = 32_767  # in a cell
WIDTHS = {"File": 36, "file": 36, "Figure": 44, "Message": 70}
BYTES_IN_CELL = 60  # at a guess; a part of over 2 GB must be announced before it is written


class Sheet(NamedTuple):
    name: str
    titles: Sequence[str]
    rows: Iterable[Row] = ()
    blocks: Iterable[Sequence[Row]] = ()  # instead, for very many rows, which get no formats
    length: int = 0  # of the rows in the blocks


def write_workbook(path: Path, sheets: Sequence[Sheet]) -> None:
    from xlsxwriter.exceptions import FileCreateError  # slow to import

    with writing(path) as draft, scratch_folder(path) as scratch:
        try:
            packed = _packed(sheets, scratch)
        except FileCreateError as error:  # of its temporary files
            raise error.args[0] from error
        long = {f"xl/worksheets/sheet{k}.xml": s for k, s in enumerate(sheets, 1) if s.length}
        _write_with_blocks(draft, packed, long)


def _packed(sheets: Sequence[Sheet], scratch: Path) -> io.BytesIO:
    from xlsxwriter import Workbook

    # Packed in memory, as xlsxwriter cannot tidy up after a write that fails.
    book = Workbook(packed := io.BytesIO(), {"constant_memory": True, "tmpdir": scratch})
    book.set_properties({"author": OTHER})
    looks = {
        "title": {"bold": True, "text_wrap": True, "bottom": 1, "valign": "bottom"},
        "prose": {"text_wrap": True, "valign": "top"},
        "fraction": {"num_format": "0.00"},
        "small": {"num_format": "0.00000"},
    }
    formats = {name: book.add_format(look) for name, look in looks.items()}
    with book:
        for each in sheets:
            _fill(book.add_worksheet(each.name), each, formats)
    return packed


def _fill(sheet: Any, of: Sheet, formats: Mapping[str, object]) -> None:
    is_prose = len(of.titles) == 1
    sheet.freeze_panes(1, int(not is_prose))
    for column, title in enumerate(of.titles):
        usual = min(max(14, len(title) // 2 + 3, *(len(word) + 3 for word in title.split())), 40)
        sheet.set_column(column, column, 120 if is_prose else WIDTHS.get(title, usual))
        sheet.write_string(0, column, title, formats["title"])
    for number, row in enumerate(of.rows, 1):
        if number == MOST_ROWS:
            sheet.write_string(number, 0, "Excel holds no more rows. summary.csv has all.")
            break
        if is_prose:  # not every spreadsheet fits a row to its wrapped text
            sheet.set_row(number, 15 * (len(str(row[0])) // 110 + 2))
        for column, value in enumerate(row):
            if isinstance(value, str):
                if value:
                    look = formats["prose"] if is_prose else None
                    sheet.write_string(number, column, str(value), look)
            elif value is not None and isfinite(value):
                look = formats["small" if abs(value) < 0.1 else "fraction"] if value % 1 else None
                sheet.write_number(number, column, value, look)


def _write_with_blocks(path: Path, packed: io.BytesIO, long: Mapping[str, Sheet]) -> None:
    """xlsxwriter would take minutes over a million rows, so they go straight into their part."""
    with ZipFile(packed) as parts, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in parts.namelist():
            if (sheet := long.get(name)) is None:
                book.writestr(name, parts.read(name))
                continue
            head, end, tail = parts.read(name).partition(b"</sheetData>")
            head = re.sub(rb'(<dimension ref="A1:[A-Z]+)1', rb"\g<1>%d" % (sheet.length + 1), head)
            is_huge = sheet.length * len(sheet.titles) * BYTES_IN_CELL > 2**31
            with book.open(name, "w", force_zip64=is_huge) as part:
                part.write(head)
                for block in sheet.blocks:
                    part.write("".join(map(_row, block)).encode())
                part.write(end + tail)


def _row(row: Row) -> str:
    cells = [
        _text(each)
        if isinstance(each, str)
        else f"<c><v>{each:.10g}</v></c>"
        if each is not None and isfinite(each)
        else "<c/>"
        for each in row
    ]
    return f"<row>{''.join(cells)}</row>"


@lru_cache(256)
def _text(words: str) -> str:
    """What XML cannot hold is spelt as Excel does, and so is whatever would look like that."""
    odd = r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)"
    safe = re.sub(odd, lambda found: f"_x{ord(found[0]):04X}_", words[:MOST_LETTERS])
    return f'<c t="inlineStr"><is><t xml:space="preserve">{escape(safe)}</t></is></c>'
