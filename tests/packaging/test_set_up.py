import runpy
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

ROOT = Path(__file__).parents[2]
RUN = runpy.run_path(str(ROOT / "packaging/run.py"))


@contextmanager
def computer(python, system, processor, release=""):
    """On which pip fails."""
    with (
        mock.patch("sys.version_info", (*python, 0)),
        mock.patch("sysconfig.get_platform", return_value=system),
        mock.patch("sysconfig.get_config_var", return_value=None),
        mock.patch("platform.machine", return_value=processor),
        mock.patch("platform.mac_ver", return_value=(release, (), processor)),
        mock.patch("platform.libc_ver", return_value=("glibc" if release else "", release)),
        mock.patch("pathlib.Path.exists", return_value=False),
        mock.patch("subprocess.call", side_effect=lambda words, cwd: "pip" in words) as call,
    ):
        yield call


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        (((3, 14), "win-amd64", "AMD64"), "no build for this Python"),
        (((3, 13), "win-arm64", "ARM64"), r"installer \(64-bit\)"),
        (((3, 13), "win32", "AMD64"), r"installer \(64-bit\)"),
        (((3, 13), "win-amd64", "ARM64"), "internet"),
        (((3, 13), "macosx-10.13-universal2", "x86_64", "15.1"), "Apple processor"),
        (((3, 13), "macosx-10.13-universal2", "arm64", "11.7.10"), "macOS 12"),
        (((3, 13), "macosx-10.13-universal2", "arm64", "12.0"), "internet"),
        (((3, 11), "linux-x86_64", "x86_64", "2.17"), "glibc 2.28"),
        (((3, 11), "linux-x86_64", "x86_64"), "glibc 2.28"),
        (((3, 11), "linux-aarch64", "aarch64", "2.28"), "glibc 2.31"),
        (((3, 11), "linux-armv7l", "armv7l", "2.36"), "64-bit Linux"),
        (((3, 11), "linux-x86_64", "x86_64", "2.28"), "internet"),
    ],
)
def test_a_failed_set_up_names_its_cause(facts, cause):
    with computer(*facts), pytest.raises(SystemExit, match=cause):
        RUN["main"]([])


@pytest.mark.parametrize("python", [(3, 10), (3, 15)])
def test_a_python_that_cannot_work_is_refused_before_any_set_up(python):
    with (
        computer(python, "win-amd64", "AMD64") as call,
        pytest.raises(SystemExit, match=r"Get Python 3\.13"),
    ):
        RUN["main"]([])
    assert not call.called
