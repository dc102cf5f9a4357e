"""Gathering the licences of what the program bundles."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions, version
from pathlib import Path

_LICENCE = re.compile(r"licen[cs]e|copying|notice|patents", re.IGNORECASE)
NOTICES = Path(__file__).with_name("notices")
PREFACE = """Foveate bundles the works below. The folders here hold their licences.

Qt and PySide6 (https://code.qt.io) and pylibCZIrw (https://github.com/ZEISS/pylibczirw) are used
under the LGPL, version 3, whose text is in the folder of pylibCZIrw. They and the other LGPL
libraries are separate files in the program's folder, which you may replace with your own builds.
Help > About Foveate credits the example images.

This software is based in part on the work of the Independent JPEG Group and of the FreeType Team.

Qt in turn holds the works of others. This program has Qt {bundled}, and the folder Qt has:

  qt.txt                  the notices that Qt's documentation gives for Qt {documented}, for every
                          system. Those of another version are at
                          https://doc.qt.io/qt-6/licenses-used-in-qt.html
  icu.txt                 those of ICU 73, which comes with Qt on Linux
  wayland-protocols.txt   those of the standard Wayland protocols, which Qt speaks on Linux
"""


def gather(sources: Iterable[str], folder: Path) -> None:
    """`sources` are the files that the program is made from."""
    shutil.rmtree(folder, ignore_errors=True)
    left, lines = {Path(each).resolve() for each in sources if each}, []
    for each in distributions():
        own = {Path(str(file.locate())).resolve() for file in each.files or ()}
        if own & left and each.name != "foveate":
            lines.append(f"{each.name} {each.version}: {_copy_from(each, folder / each.name)}")
        left -= own
    python = [
        Path(sysconfig.get_path("stdlib"), "LICENSE.txt"),
        Path(sys.base_prefix, "LICENSE.txt"),
    ]
    _copy(next(each for each in python if each.exists()), folder / "Python/LICENSE.txt")
    lines.append(f"Python {sys.version.split()[0]}: PSF")
    for package in _system_packages(left):
        _copy(Path("/usr/share/doc", package, "copyright"), folder / package / "copyright")
        lines.append(f"{package}: see its folder")
    for name in ("LGPL-2.1", "Apache-2.0") if shutil.which("dpkg") else ():  # those refer to these
        _copy(Path("/usr/share/common-licenses", name), folder / "common-licenses" / name)
    shutil.copytree(NOTICES, folder / "Qt")
    documented = re.findall(r"[\d.]+", (NOTICES / "qt.txt").read_text("utf-8"))[0]
    preface = PREFACE.format(bundled=version("PySide6-Essentials"), documented=documented)
    (folder / "README.txt").write_text(
        "\n".join([preface, *sorted(lines, key=str.lower), ""]), "utf-8"
    )


def _copy_from(distribution: Distribution, target: Path) -> str:
    """Returns the licence's name."""
    for file in distribution.files or ():
        if _LICENCE.search(str(file)) and file.suffix not in (".py", ".pyc"):
            _copy(Path(str(file.locate())), target.joinpath(*file.parts[1:]))
    known = distribution.metadata.json
    words = str(known.get("license_expression") or known.get("license") or "see its folder")
    if not target.exists():
        target.mkdir(parents=True)
        (target / "METADATA").write_text(distribution.read_text("METADATA") or "", "utf-8")
    return words if len(words) < 80 else "see its folder"


def _system_packages(paths: Iterable[Path]) -> list[str]:
    patterns = [
        f"*/{path.name}"
        for path in paths
        if path.is_relative_to("/usr/lib") or path.is_relative_to("/lib")
    ]
    if not patterns or not shutil.which("dpkg"):
        return []
    found = subprocess.run(["dpkg", "--search", *patterns], capture_output=True, text=True).stdout
    return sorted(
        {
            line.split(":")[0]
            for line in found.splitlines()
            if ": /" in line and " " not in line.split(":")[0]
        }
    )


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
