"""OME-TIFF images whose planes, or whose description, lie in several files."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from xml.etree import ElementTree

from tifffile import TiffFile

from foveate_core.files.readers.limits import Unreadable

START = 4096  # characters, within which a description names its own file
_OWN_ID = re.compile(r"""\sUUID=["']([^"']*)["']""")


class _Image(NamedTuple):
    element: ElementTree.Element
    files: tuple[str, ...]


class _Description(NamedTuple):
    tag: str
    by_file: dict[str, list[_Image]]
    in_files: int  # how many images name their files
    rest: list[ElementTree.Element]  # that any of them may need


def own_description(path: Path, tiff: TiffFile) -> str | None:
    """Of the images that have planes in the file, or tifffile would open a whole plate for each.

    None if the file's own description serves as it is.
    """
    companion = _companion(path, tiff)
    description = _description(companion, tiff)
    own = _images_by_file(description).get(path.name, [])
    whole = _parsed(_shared(description)) if own else None
    if whole is None or len(own) == whole.in_files:  # it is renamed, or all is its own
        return description if companion else None
    root, start = ElementTree.Element(whole.tag), _OWN_ID.search(description, 0, START)
    root.attrib["UUID"] = start[1] if start else ""
    root.extend([*(each.element for each in own), *whole.rest])
    return ElementTree.tostring(root, "unicode")


def _companion(path: Path, tiff: TiffFile) -> Path | None:
    """If the file leaves its description to another."""
    if "BinaryOnly" not in (own := tiff.ome_metadata or ""):
        return None
    pointer = ElementTree.fromstring(own).find("{*}BinaryOnly")
    other = _within(path.parent, "" if pointer is None else pointer.get("MetadataFile", ""))
    if not other.is_file():
        raise Unreadable(f'its description is in "{other.name}". Put that file beside it.')
    return other


def _description(companion: Path | None, tiff: TiffFile) -> str:
    if companion is None:
        return tiff.ome_metadata or ""
    if companion.suffix.lower() in (".ome", ".xml"):
        return companion.read_text("utf-8-sig")
    with TiffFile(companion) as master:
        return master.ome_metadata or ""


def sets_with(path: Path) -> list[list[Path]]:
    with suppress(Exception), TiffFile(path) as tiff:  # damage is reported when it is opened
        return sets_in(path, tiff)
    return []


def sets_in(path: Path, tiff: TiffFile) -> list[list[Path]]:
    """The files of each image that has planes in this one.

    The one where it begins is first, and any that only describes it is last.
    """
    other = _companion(path, tiff)
    images = _images_by_file(_description(other, tiff)).get(path.name, [])
    return [_set(path.parent, each.files, other) for each in images]


@lru_cache(16)  # each of a movie's thousands of files names them all
def _set(folder: Path, names: tuple[str, ...], companion: Path | None) -> list[Path]:
    own = [_within(folder, name) for name in names]
    return [*own, companion] if companion and companion not in own else own


def _images_by_file(description: str) -> Mapping[str, list[_Image]]:
    return _parsed(_shared(description)).by_file if "FileName" in description else {}


def _shared(description: str) -> str:
    """Without the one word in which the files of a plate differ, so that it is parsed once."""
    return _OWN_ID.sub("", description[:START], 1) + description[START:]


@lru_cache(2)
def _parsed(description: str) -> _Description:
    root, by_file = ElementTree.fromstring(description), dict[str, list[_Image]]()
    images = [_Image(each, _files(each)) for each in root.iterfind("{*}Image")]
    for each in images:
        for name in each.files:
            by_file.setdefault(name, []).append(each)
    rest = [*(each.element for each in images if not each.files)]
    rest += root.findall("{*}StructuredAnnotations")
    return _Description(root.tag, by_file, sum(bool(each.files) for each in images), rest)


def _files(image: ElementTree.Element) -> tuple[str, ...]:
    places = sorted(
        (sum(int(data.get(f"First{axis}", 0)) for axis in "TZC"), file.attrib["FileName"])
        for data in image.iterfind("{*}Pixels/{*}TiffData")
        for file in data.iterfind("{*}UUID[@FileName]")
    )
    return tuple(dict.fromkeys(name for _, name in places))


def _within(folder: Path, name: str) -> Path:
    return folder / PureWindowsPath(name).name
