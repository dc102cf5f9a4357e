"""Foveate marks what it writes. Only a marked file is ever replaced, and none is taken as input."""

import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import tifffile
from PIL import Image

from foveate_core.errors import FoveateError
from foveate_core.files.atomic import explained, make_room_for, replacing
from foveate_core.project.classes import Class

CLASSES, OTHER = "Foveate segmentation", "Foveate result"  # class values, and anything else
GEOJSON_START = json.dumps({"type": "FeatureCollection", "creator": OTHER})[:-1]
HTML_START = f"<!DOCTYPE html><!-- {OTHER} -->"
SVG_START = f"<!-- {OTHER} -->"
IDS = "each value but 0 = one object"
TRACK_LIST = "res_track.txt"  # its format has no room for a mark, so its masks speak for it
LEGEND_TAG = 65100  # in an OME-TIFF, which has no ImageJ Info


def is_ours(path: Path) -> bool:
    return _mark(path)[0] in (CLASSES, OTHER)


def is_our_tiff(tiff: tifffile.TiffFile) -> bool:
    return tiff.pages.first.software in (CLASSES, OTHER)


def began_as_ours(workbook: Path) -> bool:
    """Even if someone has saved it since."""
    with suppress(Exception):  # whatever cannot be read is not ours
        return _authors(workbook) > 0
    return False


def legend_text(classes: Sequence[Class]) -> str:
    return "\n".join(["0 = no class", *(f"{each.value} = {each.name}" for each in classes)])


def signed(text: str, model: str) -> str:
    return f"{text}\nSegmented with the model: {model}" if model else text


def legend_in(path: Path) -> list[Class] | None:
    """The classes, if it is a class image of ours."""
    mark, text, colours = _mark(path)
    named = re.findall(r"^([1-9]\d?) = (.+)$", text, re.MULTILINE)
    classes = [Class(int(n), name, colours[int(n)] if colours else "") for n, name in named]
    return classes if mark == CLASSES else None


def holds_ids(path: Path) -> bool:
    mark, text, _ = _mark(path)
    return mark == OTHER and text.startswith(IDS)


def require_ours(path: Path) -> None:
    with explained(path.parent):
        if path.exists() and not is_ours(path) and not _is_blank(path):
            raise FoveateError(
                f'"{path}" exists and is not a Foveate result, so it was left as it is. '
                "Choose another name or folder."
            )


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """`replacing`, for a result."""
    require_ours(path)
    make_room_for(path)
    with replacing(path) as draft:
        yield draft


def _is_blank(path: Path) -> bool:
    """As a loss of power leaves a file that had not reached the disk."""
    with suppress(OSError), path.open("rb") as stream:
        return not any(any(block) for block in iter(partial(stream.read, 2**16), b""))
    return False


def _mark(path: Path) -> tuple[str, str, list[str]]:
    """With any legend, and the colour of each value."""
    kind = path.suffix.lower()
    with suppress(Exception):  # whatever cannot be read is not ours
        if kind == ".tif":
            with tifffile.TiffFile(path) as tiff:
                page = tiff.pages.first
                if not is_our_tiff(tiff):
                    return "", "", []
                text = (tiff.imagej_metadata or {}).get("Info") or page.tags.valueof(
                    LEGEND_TAG, b""
                )
                table = (
                    b"" if page.colormap is None else (page.colormap.T >> 8).astype("u1").tobytes()
                )
                return page.software, text if isinstance(text, str) else text.decode(), _hex(table)
        if path.is_dir():
            said = json.loads((path / ".zattrs").read_bytes())
            colours = bytearray(3 * 256)
            for each in said["image-label"].get("colors", ()):
                colours[3 * each["label-value"] : 3 * each["label-value"] + 3] = each["rgba"][:3]
            return said["foveate"]["software"], said["foveate"]["legend"], _hex(bytes(colours))
        if kind == ".png":
            with Image.open(path, formats=["PNG"]) as picture:
                table = bytes(picture.palette.palette) if picture.palette else b""
                return picture.info.get("Software", ""), picture.info.get("Legend", ""), _hex(table)
        if path.name == TRACK_LIST:
            return _mark(next(path.parent.glob("mask*.tif")))[0], "", []
        if kind == ".xlsx":  # Excel names whoever saves it next, and then it is theirs
            return OTHER * (_authors(path) == 2), "", []
        with path.open("rb") as stream:
            if kind == ".zip":  # its comment comes last; zipfile would first list every ROI
                stream.seek(-len(end := len(OTHER).to_bytes(2, "little") + OTHER.encode()), 2)
                return OTHER * (stream.read() == end), "", []
            starts = GEOJSON_START.encode(), HTML_START.encode(), SVG_START.encode()
            return OTHER * stream.read(200).startswith(starts), "", []
    return "", "", []


def _authors(workbook: Path) -> int:
    """How many of its first and its last author are Foveate."""
    with zipfile.ZipFile(workbook) as archive:
        return archive.read("docProps/core.xml").count(OTHER.encode())


def _hex(table: bytes) -> list[str]:
    return [f"#{table[at : at + 3].hex()}" for at in range(0, len(table), 3)]
