import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foveate_core.files.labels.class_list import read_class_names
from foveate_core.files.text import text_of

NAMES = ["\u03b1-SMA", "背景", "Noyau é", "µ", "핵", "ядро", "Ã©"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_short_list_keeps_its_letters(tmp_path, name, encoding):
    (tmp_path / "classes.txt").write_text(f"Background\n{name}\n", encoding)
    assert read_class_names(tmp_path / "classes.txt") == ["Background", name]


@settings(derandomize=True)
@given(st.text())
def test_valid_utf8_is_utf8(text):
    assert text_of(f"a{text}".encode()) == f"a{text}"


@pytest.mark.parametrize(
    ("text", "legacy"),
    [
        ("glass\ncéll 1\n", "cp1252"),
        (" glass \r\n\r\ncéll\u00a01", "cp1252"),
        (" glass \r\rcéll\u00a01\r\r", "mac_roman"),  # only Macs end a line with a bare return
    ],
)
def test_class_lists_read_the_same_however_they_were_saved(tmp_path, text, legacy):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", legacy):
        (tmp_path / "classes.txt").write_bytes(text.encode(encoding))
        assert read_class_names(tmp_path / "classes.txt") == ["glass", "céll 1"]


def test_names_that_look_the_same_are_the_same(tmp_path):
    (tmp_path / "classes.txt").write_text("Noyau e\u0301\n\x1b[32mglass\x1b[0m\n\x1a", "utf-8")
    assert read_class_names(tmp_path / "classes.txt") == ["Noyau \xe9", "glass"]
