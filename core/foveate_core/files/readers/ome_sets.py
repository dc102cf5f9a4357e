"""OME-TIFF images whose planes, or whose description, lie in several files."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import compress
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

from tifffile import TiffFile

from foveate_core.files.readers.limits import Unreadable


def own_description(path: Path, tiff: TiffFile) -> str | None:
    """Of the images that have planes in the file, or tifffile would open a whole plate for each.

    None if the file's own description serves as it is.
    """
    companion = _companion(path, tiff)
    description = _description(companion, tiff)
    sets = _sets(description)
    is_renamed = not any(path.name in names for names in sets)
    are_foreign = [bool(names) and path.name not in names for names in sets]
    if is_renamed or not any(are_foreign):
        return description if companion else None
    root = ElementTree.fromstring(description)
    images = root.findall("{*}Image")
    foreign = set(compress(images, are_foreign))
    root[:] = [each for each in root if each not in foreign]
    return ElementTree.tostring(root, "unicode")


def _companion(path: Path, tiff: TiffFile) -> Path | None:
    """If the file leaves its description to another."""
    if "BinaryOnly" not in (own := tiff.ome_metadata or ""):
        return None
    pointer = ElementTree.fromstring(own).find("{*}BinaryOnly")
    other = _beside(path, "" if pointer is None else pointer.get("MetadataFile", ""))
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
    sets = (names for names in _sets(_description(other, tiff)) if path.name in names)
    files = ([_beside(path, name) for name in names] for names in sets)
    return [[*own, other] if other and other not in own else own for own in files]


@lru_cache(2)  # a file is opened right after its set is looked up
def _sets(description: str) -> Sequence[list[str]]:
    """The names of each image's files."""
    if "FileName" not in description:
        return ()
    return list(map(_files, ElementTree.fromstring(description).iterfind("{*}Image")))


def _files(image: ElementTree.Element) -> list[str]:
    places = sorted(
        (sum(int(data.get(f"First{axis}", 0)) for axis in "TZC"), file.attrib["FileName"])
        for data in image.iterfind("{*}Pixels/{*}TiffData")
        for file in data.iterfind("{*}UUID[@FileName]")
    )
    return list(dict.fromkeys(name for _, name in places))


def _beside(path: Path, name: str) -> Path:
    return path.parent / PureWindowsPath(name).name
