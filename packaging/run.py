"""Set up Foveate in a private environment, then start it or test it. Needs only Python.

python packaging/run.py [ARGUMENTS]        the `foveate` command
python packaging/run.py test [ARGUMENTS]   pytest
"""

import hashlib
import os
import platform
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
WARM_UP = (
    "from foveate_core.jobs.warm_up import warm_up; from foveate_core.work import Work; "
    "warm_up(Work())"
)
GET_PYTHON = "Get Python 3.13 from python.org, and run this again with it."


def lack_of_wheels() -> "str | None":
    """Why some library does not come ready-made for this computer, as in docs/building.md."""
    system, processor = sysconfig.get_platform(), platform.machine()
    if sys.version_info >= (3, 14) or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return (
            f"The CZI reader has no build for this Python, {sys.version.split()[0]}. {GET_PYTHON}"
        )
    if system.startswith("win") and system != "win-amd64":
        return (
            "The CZI reader needs the Python for 64-bit Intel processors, which Windows 11 on ARM "
            'runs too. Get Python 3.13 from python.org as "Windows installer (64-bit)".'
        )
    if system.startswith("macosx"):
        if processor != "arm64":
            return f"Foveate needs a Mac with an Apple processor. If this is one: {GET_PYTHON}"
        if numbers(platform.mac_ver()[0]) < (12,):
            return "Foveate's window needs macOS 12 or later. Update macOS."
    if system.startswith("linux"):
        oldest = {"x86_64": "2.28", "aarch64": "2.31"}.get(processor)
        library, version = platform.libc_ver()
        if not oldest or sys.maxsize < 2**32:
            return "Foveate needs a 64-bit Linux and Python, on an x86-64 or ARM processor."
        if library != "glibc" or numbers(version) < numbers(oldest):
            return f"Foveate's window needs a Linux with glibc {oldest} or later."
    return None


def numbers(version: str) -> "tuple[int, ...]":
    return tuple(map(int, version.split(".")[:2]))


def set_up(extras: str) -> None:
    """Does nothing when all is in place, so that later starts are quick and need no network."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT) + extras.encode()
    done = ENVIRONMENT / f"ready-{hashlib.sha256(recipe).hexdigest()[:12]}"
    if done.exists() and PYTHON.exists():
        return
    print("Setting up Foveate. This takes a few minutes, once.", flush=True)
    if not PYTHON.exists() or not any(ENVIRONMENT.glob("ready-*")):
        step(
            [sys.executable, "-m", "venv", "--clear", ENVIRONMENT],
            "Python could not make an environment. On Debian or Ubuntu, run: "
            "sudo apt install python3-venv",
        )
    step(
        [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"],
        "The libraries could not be installed. "
        + (lack_of_wheels() or "Check the internet connection, and try again."),
    )
    step([PYTHON, "-c", WARM_UP], "Foveate's models could not be compiled on this computer.")
    done.touch()


def step(command: "list[str | Path]", failure: str) -> None:
    if subprocess.call(command, cwd=ROOT):
        sys.exit(failure)


def main(arguments: "list[str]") -> int:
    if not (3, 11) <= sys.version_info < (3, 15):
        sys.exit(f"Foveate's libraries do not run on Python {sys.version.split()[0]}. {GET_PYTHON}")
    if arguments[:1] == ["test"]:
        set_up("[test]")
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    set_up("")
    return subprocess.call([PYTHON, "-m", "foveate_app", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
