"""Excel workbooks, in which a user's words are always text."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from foveate_core.files.atomic import scratch_folder
from foveate_core.files.exports.marks import OTHER, writing
from foveate_core.files.exports.tables import Row

MOST_ROWS = 1_048_575  # that Excel takes below the titles
WIDTHS = {"File": 36, "Message": 70}


class Sheet(NamedTuple):
    name: str
    titles: Sequence[str]
    rows: Iterable[Row]


def write_workbook(path: Path, sheets: Sequence[Sheet]) -> None:
    from xlsxwriter.exceptions import FileCreateError  # slow to import

    with writing(path) as draft, scratch_folder(path) as scratch:
        try:
            draft.write_bytes(_packed(sheets, scratch))
        except FileCreateError as error:  # of its temporary files
            raise error.args[0] from error


def _packed(sheets: Sequence[Sheet], scratch: Path) -> bytes:
    from xlsxwriter import Workbook

    # Packed in memory, as xlsxwriter cannot tidy up after a write that fails.
    book = Workbook(packed := io.BytesIO(), {"constant_memory": True, "tmpdir": scratch})
    book.set_properties({"author": OTHER})
    heading = book.add_format({"bold": True, "text_wrap": True, "bottom": 1, "valign": "top"})
    fraction = book.add_format({"num_format": "0.00"})
    prose = book.add_format({"text_wrap": True, "valign": "top"})
    with book:
        for name, titles, rows in sheets:
            sheet, is_prose = book.add_worksheet(name), len(titles) == 1
            sheet.freeze_panes(1, int(not is_prose))
            for column, title in enumerate(titles):
                sheet.set_column(column, column, 120 if is_prose else WIDTHS.get(title, 14))
                sheet.write_string(0, column, title, heading)
            for number, row in enumerate(rows, 1):
                if number == MOST_ROWS:
                    sheet.write_string(number, 0, "Excel holds no more rows. summary.csv has all.")
                    break
                if is_prose:  # not every spreadsheet fits a row to its wrapped text
                    sheet.set_row(number, 15 * (len(str(row[0])) // 110 + 2))
                for column, value in enumerate(row):
                    if isinstance(value, str):
                        if value:
                            sheet.write_string(
                                number, column, str(value), prose if is_prose else None
                            )
                    elif value is not None and value == value:  # not NaN
                        sheet.write_number(number, column, value, fraction if value % 1 else None)
    return packed.getvalue()
