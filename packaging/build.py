"""Build dist/Foveate, the program that needs no Python, and this platform's installer.

python packaging/build.py           everything, in an environment of its own under build/
python packaging/build.py --quick   only the folder, for this processor, from this environment
"""

import argparse
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
PROGRAMS = {"win32": "Foveate/foveate-cli.exe", "darwin": "Foveate.app/Contents/MacOS/foveate"}


def call(*words: object, **variables: str) -> None:
    subprocess.run([str(each) for each in words], check=True, cwd=ROOT, env=os.environ | variables)


def in_own_environment() -> None:
    """So that nothing else that is installed here finds its way into the program."""
    python = BUILD / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    call(sys.executable, "-m", "venv", "--clear", BUILD / "venv")
    call(python, "-m", "pip", "install", "--quiet", ".[build]")
    call(python, __file__, "--here")


def compile_kernels(is_quick: bool) -> None:
    """By running the self-test, for each kind of processor whose code runs on this one."""
    from foveate_core.shipped_kernels import BUILDING, processors

    def fill(kind: str) -> None:
        variables = {BUILDING: str(BUILD / "kernels" / kind), "QT_QPA_PLATFORM": "offscreen"}
        call(sys.executable, "-m", "foveate_app", "self-test", **variables)

    shutil.rmtree(BUILD / "kernels", ignore_errors=True)
    with ThreadPoolExecutor() as pool:
        list(pool.map(fill, processors()[: 1 if is_quick else None]))


def build(is_quick: bool) -> None:
    import icons
    import installers
    from foveate_app.system_check import ALWAYS, FOR_X11, missing_libraries

    if sys.platform == "linux" and (problem := missing_libraries(ALWAYS | FOR_X11)):
        sys.exit(problem)  # PyInstaller would only warn, and the program would not start
    compile_kernels(is_quick)
    icons.write(BUILD / "icons")
    places = "--workpath", BUILD / "work", "--distpath", DIST
    call(
        sys.executable,
        "-m",
        "PyInstaller",
        "--noconfirm",
        "--clean",
        "--log-level",
        "WARN",
        *places,
        HERE / "foveate.spec",
    )
    call(DIST / PROGRAMS.get(sys.platform, "Foveate/foveate"), "self-test")
    if not is_quick:
        for path in installers.MAKERS[sys.platform](BUILD, DIST):
            print(f"Built {path} ({path.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--here", action="store_true", help="everything, from this environment")
    options = parser.parse_args()
    try:
        build(options.quick) if options.quick or options.here else in_own_environment()
    except subprocess.CalledProcessError as error:
        sys.exit(f"The build stopped at: {' '.join(error.cmd)}")
