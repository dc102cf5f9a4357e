"""OME-TIFF images whose planes, or whose description, lie in several files."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

from tifffile import TiffFile

from foveate_core.files.readers.limits import Unreadable


def own_description(path: Path, tiff: TiffFile) -> str | None:
    """Of the images that have planes in the file, or tifffile would open a whole plate for each."""
    description = _companion(path, tiff) or tiff.ome_metadata or ""
    if "FileName" not in description:
        return None
    root = ElementTree.fromstring(description)
    others = [each for each in root.iterfind("{*}Image") if path.name not in _files(each)]
    if len(others) < len(root.findall("{*}Image")):  # or it has been renamed
        for image in filter(_files, others):
            root.remove(image)
    return ElementTree.tostring(root, "unicode")


def _companion(path: Path, tiff: TiffFile) -> str | None:
    """If the file leaves its description to another."""
    if "BinaryOnly" not in (own := tiff.ome_metadata or ""):
        return None
    pointer = ElementTree.fromstring(own).find("{*}BinaryOnly")
    other = _beside(path, "" if pointer is None else pointer.get("MetadataFile", ""))
    if not other.is_file():
        raise Unreadable(f'its description is in "{other.name}". Put that file beside it.')
    if other.suffix.lower() in (".ome", ".xml"):
        return other.read_text("utf-8-sig")
    with TiffFile(other) as master:
        return master.ome_metadata


def sets_with(path: Path) -> list[list[Path]]:
    """The files of each image that has planes in this one, from the file where it begins."""
    sets = []
    with suppress(Exception), TiffFile(path) as tiff:  # damage is reported when it is opened
        description = _companion(path, tiff) or tiff.ome_metadata or ""
        if "FileName" in description:
            sets = list(map(_files, ElementTree.fromstring(description).iterfind("{*}Image")))
    return [[_beside(path, name) for name in names] for names in sets if path.name in names]


def _files(image: ElementTree.Element) -> list[str]:
    places = sorted(
        (sum(int(data.get(f"First{axis}", 0)) for axis in "TZC"), file.attrib["FileName"])
        for data in image.iterfind("{*}Pixels/{*}TiffData")
        for file in data.iterfind("{*}UUID[@FileName]")
    )
    return list(dict.fromkeys(name for _, name in places))


def _beside(path: Path, name: str) -> Path:
    return path.parent / PureWindowsPath(name).name
