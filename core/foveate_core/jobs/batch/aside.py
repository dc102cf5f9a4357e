"""Keeping what a run would replace but cannot make again: other images' results, and edits."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import chain, count
from pathlib import Path

from foveate_core.files.atomic import explained
from foveate_core.files.images import fingerprint

ASIDE, FOLDER = "earlier results", ".foveate"  # the second is for notes


def aside_in(out: Path) -> Path:
    """Named for when the tables were written, so that what one run wrote stays together."""
    if not (summary := out / "summary.csv").exists():
        return out / ASIDE / "unfinished"
    written = datetime.fromtimestamp(summary.stat().st_mtime).astimezone()
    return out / ASIDE / f"{written:%Y-%m-%d %H.%M.%S.%f}"[:-3]


def set_aside(out: Path, names: Iterable[str]) -> None:
    with explained(out):
        for path in files_inside(out, names):
            usual = aside_in(out) / path.relative_to(out)
            others = (usual.with_stem(f"{usual.stem} ({number})") for number in count(2))
            usual.parent.mkdir(parents=True, exist_ok=True)
            path.rename(next(each for each in chain([usual], others) if not each.exists()))


def edited(out: Path, fingerprints: Mapping[str, int]) -> list[str]:
    """The files that are there, but not as they were written."""
    there = (name for name in fingerprints if (out / name).is_file())
    return [name for name in there if fingerprint([out / name]) != fingerprints[name]]


def files_inside(out: Path, names: Iterable[str]) -> list[Path]:
    """Those that are in the folder, whatever a record may say."""
    paths = (out / name for name in names)
    return [path for path in paths if out.resolve() in path.resolve().parents and path.is_file()]
