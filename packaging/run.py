"""Set up Foveate in a private environment, then start it or test it. Needs only Python.

python packaging/run.py [ARGUMENTS]        the `foveate` command
python packaging/run.py test [ARGUMENTS]   pytest
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
WARM_UP = (
    "from foveate_core.jobs.warm_up import warm_up; from foveate_core.work import Work; "
    "warm_up(Work())"
)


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
        "The libraries could not be installed. Check the internet connection, and try again.",
    )
    step([PYTHON, "-c", WARM_UP], "Foveate's models could not be compiled on this computer.")
    done.touch()


def step(command: "list[str | Path]", failure: str) -> None:
    if subprocess.call(command, cwd=ROOT):
        sys.exit(failure)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Foveate needs Python 3.11 or later. Get it from python.org.")
    if arguments[:1] == ["test"]:
        set_up("[test]")
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    set_up("")
    return subprocess.call([PYTHON, "-m", "foveate_app", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
