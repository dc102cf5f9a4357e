"""Excel workbooks, in which a user's words are always text."""

import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from html import escape
from itertools import chain, islice
from math import inf, isfinite
from pathlib import Path
from textwrap import wrap
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from foveate_core.files.atomic import scratch_folder
from foveate_core.files.exports.columns import Cell, Columns, Row
from foveate_core.files.exports.marks import OTHER, writing

MOST_ROWS = 1_048_575  # that Excel takes below the titles
MOST_LETTERS = 32_767  # in a cell
WIDTHS = {"Message": 70}
UNSEEN = {"File": 36}  # the widths of columns whose cells come later, in blocks
SEEN = 500  # rows, by which the columns are laid out
LINE = 15  # points
TITLE = {"bold": True, "text_wrap": True, "bottom": 1}
PROSE = {"text_wrap": True, "valign": "top"}
NUMBER = "<c><v>%.12g</v></c>"
BYTES_IN_CELL = 60  # at a guess; a part of over 2 GB must be announced before it is written


class Sheet(NamedTuple):
    name: str
    titles: Sequence[str]
    rows: Iterable[Row] = ()
    blocks: Iterable[Columns] = ()  # instead, for very many rows, which get no formats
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
    look = cache(lambda **traits: book.add_format(traits))
    with book:
        for each in sheets:
            _fill(book.add_worksheet(each.name), each, look)
    return packed


def _fill(sheet: Any, of: Sheet, look: Callable[..., object]) -> None:
    rows, is_prose = iter(of.rows), len(of.titles) == 1
    first = list(islice(rows, SEEN))
    columns = list(zip(*first, strict=True)) or [()] * len(of.titles)
    looks = [look(**(PROSE if is_prose else _look_for(cells))) for cells in columns]
    widths = [120 if is_prose else _width(*each) for each in zip(of.titles, columns, strict=True)]
    lines = max(len(wrap(title, width - 3)) for title, width in zip(of.titles, widths, strict=True))
    sheet.freeze_panes(1, int(not is_prose))
    sheet.set_row(0, LINE * lines + 3)  # not every spreadsheet fits a row to its wrapped text
    for k, (title, cells) in enumerate(zip(of.titles, columns, strict=True)):
        sheet.set_column(k, k, widths[k])
        side = {"align": "center"} if of.length else {} if is_prose else _look_for(cells)
        sheet.write_string(0, k, title, look(**TITLE, **side))
    for number, row in enumerate(chain(first, rows), 1):
        if number == MOST_ROWS:
            sheet.write_string(number, 0, "Excel holds no more rows. summary.csv has all.")
            break
        if is_prose:
            sheet.set_row(number, LINE * (len(str(row[0])) // 120 + 2))
        for k, value in enumerate(row):
            if isinstance(value, str):
                if value:
                    sheet.write_string(number, k, str(value), looks[k])
            elif value is not None and isfinite(value):
                sheet.write_number(number, k, value, None if 0 < abs(value) < 1e-3 else looks[k])


def _look_for(cells: Row) -> dict[str, object]:
    """A column's numbers all get the same decimals, and its title stands over them."""
    numbers = [abs(each) for each in cells if isinstance(each, float | int) and isfinite(each)]
    if not numbers:
        return {"align": "left", "indent": 1}
    if not any(each % 1 for each in numbers):
        return {"align": "right"}
    is_fine = any(0 < each < 0.1 for each in numbers)
    return {"align": "right", "num_format": "0.0000" if is_fine else "0.00"}


def _width(title: str, cells: Row) -> int:
    words = [*title.split(), *(each for each in cells if isinstance(each, str))]
    fixed = WIDTHS if cells else WIDTHS | UNSEEN
    return fixed.get(title) or min(max(12, len(title) // 2 + 5, *(len(w) + 4 for w in words)), 50)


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
                    part.write(block.printed(_row, _cell, NUMBER, inf).encode())
                part.write(end + tail)


def _row(cells: list[str]) -> str:
    return f"<row>{''.join(cells)}</row>"


def _cell(value: Cell) -> str:
    if isinstance(value, str):
        return _text(value)
    return NUMBER % value if value is not None and isfinite(value) else "<c/>"


@lru_cache(256)
def _text(words: str) -> str:
    """What XML cannot hold is spelt as Excel does, and so is whatever would look like that."""
    odd = r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)"
    safe = re.sub(odd, lambda found: f"_x{ord(found[0]):04X}_", words[:MOST_LETTERS])
    return f'<c t="inlineStr"><is><t xml:space="preserve">{escape(safe)}</t></is></c>'
