"""From the built folder to what each platform's users install."""

import platform
import shutil
import subprocess
import tarfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from foveate_app.system_check import ALWAYS

HERE, VERSION = Path(__file__).resolve().parent, version("foveate")

CONTROL = """Package: foveate
Version: {version}
Architecture: {architecture}
Maintainer: The Foveate project
Section: science
Priority: optional
Installed-Size: {size}
Depends: libc6 (>= {libc}), libxcb1, {libraries}, fonts-dejavu-core
Description: Trainable image segmentation for biologists
 Paint a few examples of each class, and segment whole folders of microscope
 images into class images and tables.
"""


def linux(build: Path, dist: Path) -> list[Path]:
    name = f"Foveate-{VERSION}-linux-{platform.machine()}"
    with tarfile.open(archive := dist / f"{name}.tar.gz", "w:gz", compresslevel=6) as tar:
        tar.add(dist / "Foveate", "Foveate", filter=_without_owner)
    shutil.rmtree(root := build / "deb", ignore_errors=True)
    shutil.copytree(dist / "Foveate", root / "opt/foveate", symlinks=True)
    files = {
        "applications/foveate.desktop": HERE / "linux/foveate.desktop",
        "mime/packages/foveate.xml": HERE / "linux/foveate.xml",
        "icons/hicolor/scalable/apps/foveate.svg": build / "icons/foveate.svg",
    }
    for place, source in files.items():
        (target := root / "usr/share" / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    for place, own in (
        ("bin/foveate", "foveate"),
        ("share/doc/foveate/licences", "_internal/licences"),
    ):
        (link := root / "usr" / place).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(f"/opt/foveate/{own}")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    control = CONTROL.format(
        version=VERSION,
        architecture=architecture,
        size=sum(path.lstat().st_size for path in root.rglob("*")) // 1024,
        libc=platform.libc_ver()[1],
        libraries=", ".join(debian for debian, _ in ALWAYS.values()),
    )
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/control").write_text(control, "utf-8")
    package = dist / f"foveate_{VERSION}_{architecture}.deb"
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)
    subprocess.run(
        ["dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build", root, package], check=True
    )
    return [package, archive]


def windows(build: Path, dist: Path) -> list[Path]:
    installer = dist / f"Foveate-{VERSION}-windows-setup.exe"
    facts = {
        "VERSION": VERSION,
        "FOLDER": dist / "Foveate",
        "ICON": build / "icons/foveate.ico",
        "OUT": installer,
    }
    compiler = shutil.which("makensis") or r"C:\Program Files (x86)\NSIS\makensis.exe"
    definitions = [f"-D{name}={value}" for name, value in facts.items()]
    subprocess.run([compiler, "-V2", "-WX", *definitions, HERE / "windows/foveate.nsi"], check=True)
    return [installer]


def macos(build: Path, dist: Path) -> list[Path]:
    image = dist / f"Foveate-{VERSION}-macos-{platform.machine()}.dmg"
    shutil.rmtree(root := build / "dmg", ignore_errors=True)
    subprocess.run(["ditto", dist / "Foveate.app", root / "Foveate.app"], check=True)
    (root / "Applications").symlink_to("/Applications")
    options = "-volname", "Foveate", "-format", "ULFO", "-ov", "-srcfolder"
    subprocess.run(["hdiutil", "create", *options, root, image], check=True)
    return [image]


def _without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


MAKERS: dict[str, Callable[[Path, Path], list[Path]]] = {
    "linux": linux,
    "win32": windows,
    "darwin": macos,
}
