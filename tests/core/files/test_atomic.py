"""Writing files, with mocks of what Windows and macOS do."""

import errno
import os
import sys
import zipfile
from contextlib import closing
from unittest import mock

import pytest

from foveate_core.errors import DiskFull, FileInUse, FoveateError
from foveate_core.files.atomic import move, remove_drafts_in, replacing, require_writable
from foveate_core.files.exports.tables import Table
from foveate_core.files.exports.workbook import Sheet, write_workbook
from foveate_core.files.spill import SpilledChunks


@pytest.fixture
def pauses():
    with mock.patch("time.sleep") as sleep:
        yield lambda: sum(call.args[0] for call in sleep.call_args_list)


def write(path, words):
    with replacing(path) as draft:
        draft.write_text(words)


def refusing(name, number, times):
    """The first calls of a function in `os` fail."""
    errors = [OSError(number, os.strerror(number))] * times
    return mock.patch(f"os.{name}", wraps=getattr(os, name), side_effect=[*errors, mock.DEFAULT])


@pytest.mark.parametrize("step", ["open", "replace"])
@pytest.mark.parametrize("number", [errno.EACCES, errno.EBUSY])
def test_a_file_that_a_virus_scanner_holds_for_a_moment_is_replaced(tmp_path, pauses, step, number):
    (path := tmp_path / "a.tif").write_text("old")
    with refusing(step, number, 3):
        write(path, "new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("new", [path])


@pytest.mark.parametrize(("name", "holder"), [("a.xlsx", "Excel"), ("a.tif", "virus scanner")])
def test_a_file_that_stays_open_elsewhere_is_kept_and_named(tmp_path, pauses, name, holder):
    (path := tmp_path / name).write_text("old")
    with (
        refusing("replace", errno.EACCES, 99),
        pytest.raises(FileInUse, match=f"{name}.*{holder}.*Close it"),
    ):
        write(path, "new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    assert 1 < pauses() < 2


def test_a_move_waits_likewise_and_names_the_file_that_is_held(tmp_path, pauses):
    (source := tmp_path / "a.xlsx").write_text("old")
    with refusing("replace", errno.EACCES, 99), pytest.raises(FileInUse, match=r"a\.xlsx"):
        move(source, tmp_path / "b.xlsx")
    with refusing("replace", errno.EACCES, 3):
        move(source, tmp_path / "b.xlsx")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("b.xlsx", "old")]


def test_another_refusal_is_not_blamed_on_a_program(tmp_path, pauses):
    with refusing("replace", errno.EPERM, 99), pytest.raises(FoveateError, match="not permitted"):
        write(tmp_path / "a.csv", "new")
    assert pauses() == 0


@pytest.mark.parametrize("outcome", [None, OSError(errno.ENOTSUP, "on a network drive")])
def test_macos_is_asked_to_empty_the_drives_cache_before_the_swap(tmp_path, outcome):
    path, asked = tmp_path / "a", []

    def fcntl(descriptor, command):
        asked.append((command, os.fstat(descriptor).st_size, path.exists()))
        if outcome:
            raise outcome

    with (
        mock.patch("sys.platform", "darwin"),
        mock.patch.dict(sys.modules, fcntl=mock.Mock(F_FULLFSYNC=51, fcntl=fcntl)),
    ):
        write(path, "new")
    assert (asked, path.read_text()) == ([(51, 3, False)], "new")


@pytest.mark.parametrize(
    "use", [require_writable, SpilledChunks, lambda folder: Table(folder / "a.csv", ["File"])]
)
def test_a_folder_that_windows_may_not_write_to_is_refused_at_the_first_try(tmp_path, use):
    """There `os.access` approves of any folder, so tempfile takes a refusal for a name in use."""
    with (
        mock.patch("tempfile._os", mock.Mock(wraps=os, path=os.path, W_OK=os.W_OK)) as windows,
        mock.patch("tempfile._O_TMPFILE_WORKS", False, create=True),
        refusing("open", errno.EACCES, 99) as tries,
        pytest.raises(FoveateError, match="permission denied"),
    ):
        windows.name = "nt"
        use(tmp_path)
    assert tries.call_count == 1


def test_tables_and_workbooks_need_no_temporary_folder(tmp_path):
    with mock.patch("tempfile.tempdir", str(tmp_path / "unusable")):
        with closing(Table(tmp_path / "out/a.csv", ["File", "Count"])) as table:
            table.add([["x.tif", 3]])
            table.save()
        write_workbook(tmp_path / "out/a.xlsx", [Sheet("Images", ["File"], [["x.tif"]])])
    assert (tmp_path / "out/a.csv").read_bytes() == b"File,Count\r\nx.tif,3\r\n"
    with zipfile.ZipFile(tmp_path / "out/a.xlsx") as book:
        assert b"x.tif" in book.read("xl/worksheets/sheet1.xml")
    assert sorted(each.name for each in tmp_path.rglob("*")) == ["a.csv", "a.xlsx", "out"]


def test_a_workbook_that_fails_leaves_none_of_its_parts(tmp_path):
    def rows():
        yield ["x.tif"]
        raise OSError(errno.ENOSPC, "No space left")

    with pytest.raises(DiskFull, match=r"a\.xlsx"):
        write_workbook(tmp_path / "a.xlsx", [Sheet("Images", ["File"], rows())])
    assert not list(tmp_path.iterdir())


def test_only_the_drafts_of_what_is_named_are_removed(tmp_path):
    own = ".a[1].csv.0123abcd.part", "labels/A/.x.tif.0123abcd.part", ".a.xlsx.0123abcd.part/sheet"
    others = {".work.foveate.0123abcd.part", "mine/.x.tif.0123abcd.part", "labels/x.part"}
    for name in (*own, *others):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    remove_drafts_in(tmp_path, ["a[1].csv", "a.xlsx", "labels", "absent"])
    left = {each.relative_to(tmp_path).as_posix() for each in tmp_path.rglob("*") if each.is_file()}
    assert left == others
