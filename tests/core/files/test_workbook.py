import openpyxl
from openpyxl.utils.escape import unescape

from foveate_core.files.exports.columns import Columns
from foveate_core.files.exports.marks import is_ours
from foveate_core.files.exports.workbook import Sheet, write_workbook
from foveate_core.jobs.batch.earlier import news_of
from foveate_core.project.classes import Use
from foveate_core.project.measuring import Measuring
from studies import field, sheet, stained, studied, write


def test_rows_in_blocks_are_what_the_library_would_have_written(tmp_path):
    rows = [["=1+1", 1.5, None], ["<&> \x01_x0041_ é", float("nan"), 3], [" 7", 1e-9, float("inf")]]
    long = Sheet("Long", "abc", blocks=map(Columns.of, [rows[:2], rows[2:]]), length=3)
    write_workbook(path := tmp_path / "a.xlsx", [Sheet("Short", "abc", rows), long])
    book = openpyxl.load_workbook(path, read_only=True)
    short, long = (
        [[unescape(c) if isinstance(c, str) else c for c in row] for row in own.values]
        for own in book
    )
    assert long[1:] == [rows[0], [rows[1][0], None, 3], [" 7", 1e-9, None]]
    assert [row[1:] for row in short] == [row[1:] for row in long]
    assert book["Long"]["A2"].data_type == "s" and is_ours(path)
    book.close()


def test_objects_fill_excel_and_past_that_the_user_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr("foveate_core.jobs.batch.reporting.spreadsheet.MOST_ROWS", 5)
    for count, rows in ((5, 5), (6, 1)):
        write(tmp_path / "in", "a.tif", field(*[200] * count))
        project = stained(Measuring(), Use.COUNTED)
        overview = studied(project, tmp_path / "in", has_objects=True).overview
        assert len(sheet(overview.batch.out, "Objects")) == rows
        assert ("cut objects.csv short" in " ".join(news_of(overview))) == (count > 5)
