"""OME-TIFF images whose planes, or whose description, lie in several files."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

from tifffile import TiffFile

from foveate_core.files.readers.limits import Unreadable


def companion_description(path: Path, tiff: TiffFile) -> str | None:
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
        description = companion_description(path, tiff) or tiff.ome_metadata or ""
        if "FileName" in description:
            for pixels in ElementTree.fromstring(description).iterfind(".//{*}Pixels"):
                places = sorted(
                    (
                        sum(int(data.get(f"First{axis}", 0)) for axis in "TZC"),
                        file.attrib["FileName"],
                    )
                    for data in pixels.iterfind("{*}TiffData")
                    for file in data.iterfind("{*}UUID[@FileName]")
                )
                sets.append(list(dict.fromkeys(name for _, name in places)))
    return [[_beside(path, name) for name in names] for names in sets if path.name in names]


def _beside(path: Path, name: str) -> Path:
    return path.parent / PureWindowsPath(name).name
