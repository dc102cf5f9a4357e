"""Rows that are printed by column are those that are printed cell by cell."""

from contextlib import closing

import numpy as np
import openpyxl
import pytest

from foveate_core.files.exports.columns import Columns
from foveate_core.files.exports.tables import Table
from foveate_core.files.exports.workbook import Sheet, write_workbook

NUMBERS = [0, -0.0, 3], [1 / 3, 99_999_999.7, -1e-9], [1, 123_456_789_012, 2], [np.nan, 1.5, 2]
WORDS = ["=1", None, 'a,"b"\n'], "100% é, %s", "", None, 2.5
ALL = Columns(3, [*map(np.array, NUMBERS), np.arange(3), *WORDS])


@pytest.mark.parametrize("block", [ALL, ALL.picked([6, 7]), ALL.picked([0, 1])])
def test_in_a_csv_file(tmp_path, block):
    for name, rows in ("a", block), ("b", list(block)):
        with closing(Table(tmp_path / name, ["first"])) as table:
            table.add(rows)
            table.save()
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_in_a_workbook(tmp_path):
    blocks = ALL, Columns.of(list(ALL))
    sheets = [Sheet(f"{k}", "abcdefghij", (), [own], 3) for k, own in enumerate(blocks)]
    write_workbook(tmp_path / "a.xlsx", sheets)
    one, other = (list(own.values) for own in openpyxl.load_workbook(tmp_path / "a.xlsx"))
    assert one == other and one[2][2] == 123_456_789_012
