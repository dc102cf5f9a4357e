"""Writing files, with mocks of what Windows and macOS do."""

import errno
import os
import sys
from unittest import mock

import pytest

from foveate_core.errors import FileInUse, FoveateError
from foveate_core.files.atomic import replacing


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
