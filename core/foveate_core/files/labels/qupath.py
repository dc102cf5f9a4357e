"""QuPath's GeoJSON."""

import gzip
import re
import zipfile
from collections.abc import Iterator
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np

from foveate_core.files.exports.marks import is_ours
from foveate_core.files.exports.outlines import COUNTED, PAINTED, SECTION_OF
from foveate_core.files.labels.figures import Extent, Figure, Sort, hex_colour, zipped
from foveate_core.files.readers.limits import Unreadable, check_count
from foveate_core.files.text import MAX_MEGABYTES, json_of, read_bytes, tidied
from foveate_core.pixels.runs import Runs
from foveate_core.pixels.shapes import along, inside, under

SUFFIXES = (".geojson", ".json")
REGION = "Region*"  # QuPath's class for a place to work in, on which it never trains
_AROUND_ROLE = re.compile(r"^path|object$|_")


def figures(path: Path, extent: Extent) -> Iterator[Figure]:
    features = [(each, _role(each)) for each in _features(json_of(_unpacked(path), _lean))]
    cells = () if is_ours(path) else ("cell", "detection")  # ours are detections if they are many
    has_cells = any(role in cells for _, role in features)
    for feature, role in features:
        name, colour = _class((said := _properties(feature)).get("classification"))
        is_searched_area = has_cells and not name and role == "annotation"
        is_place = is_searched_area or name == REGION or role == "tmacore"
        geometry, is_wanted = feature.get("geometry", feature), not is_place
        if extent.are_places:
            name = name * (name != REGION) or tidied(str(said.get("name") or ""))
            is_wanted = role not in (*cells, "tile", "tmacore") and _is_area(
                geometry or {"type": ""}
            )
        if geometry and is_wanted:
            place = geometry.get("plane") or {}
            plane = extent.plane(int(place.get("t") or 0), int(place.get("z") or 0))
            sort = Sort.CELL if role in cells or said.get(COUNTED) else Sort.OUTLINE
            if role == "tile" or said.get(PAINTED) or not _is_area(geometry):
                sort = Sort.STROKE
            parts, section_of = list(_runs(geometry, extent)), int(said.get(SECTION_OF) or 0)
            runs = parts[0] if len(parts) == 1 else Runs.joined(parts)
            yield Figure(name, colour, plane, runs, sort, section_of)


def _unpacked(path: Path) -> bytes:
    """QuPath offers to compress the file with gzip or zip."""
    if path.suffix.lower() == ".gz":
        with gzip.open(path) as stream:
            size = stream.seek((MAX_MEGABYTES + 1) << 20)  # stops at the end, and keeps nothing
            check_count(size >> 20, MAX_MEGABYTES, "MB of text or more")
            stream.rewind()
            return stream.read()
    if path.suffix.lower() not in (".zip", ".roi"):
        return read_bytes(path)
    with zipfile.ZipFile(path) as archive:
        if not (entries := zipped(archive, *SUFFIXES)):
            raise Unreadable("it holds no ImageJ ROIs. Unzip it, and import the files inside.")
        if entries[1:]:
            raise Unreadable("it holds several GeoJSON files. Unzip it, and import those.")
        return archive.read(entries[0])


def _lean(own: dict[str, Any]) -> dict[str, Any]:
    """As Python's lists and numbers, a slide's cells would take gigabytes."""
    own.pop("measurements", None)
    own.pop("nucleusGeometry", None)
    if own.get("type") == "Polygon" and isinstance(rings := own.get("coordinates"), list):
        own["coordinates"] = [np.array(ring, np.float64) for ring in rings]
    return own


def _features(document: Any) -> Iterator[Any]:
    """QuPath writes a collection, a list or a single one, and may nest one in another."""
    is_collection = isinstance(document, dict) and "features" in document
    listed = document["features"] if is_collection else document
    for each in listed if isinstance(listed, list) else [listed]:
        if not (isinstance(each, dict) and "type" in each):
            raise Unreadable("it is not GeoJSON. In QuPath, use File ▸ Export objects as GeoJSON.")
        yield each
        if children := _properties(each).get("childObjects"):
            yield from _features(children)


def _properties(feature: Any) -> Any:
    return feature.get("properties") or {}


def _role(feature: Any) -> str:
    """Such as "cell". Earlier versions of QuPath wrote object_type, or the id PathCellObject."""
    own = _properties(feature)
    given = own.get("objectType") or own.get("object_type") or feature.get("id")
    return _AROUND_ROLE.sub("", str(given).lower())


def _class(given: Any) -> tuple[str, str]:
    if not isinstance(given, dict):
        return tidied(str(given or "")), ""
    colour = given.get("color") or given.get("colorRGB") or ()
    parts = colour if isinstance(colour, list) else []
    if isinstance(colour, int | float):
        parts = [int(colour) >> shift for shift in (16, 8, 0)]
    name = given.get("name") or ": ".join(given.get("names", ()))
    return tidied(str(name)), hex_colour(parts) if len(parts) >= 3 else ""


def _is_area(geometry: Any) -> bool:
    members = geometry.get("geometries", ())
    return bool(geometry["type"].endswith("Polygon")) or any(map(_is_area, members))


def _runs(geometry: Any, extent: Extent) -> Iterator[Runs]:
    def points(listed: list[list[float]]) -> np.ndarray:
        if not isfinite((found := np.asarray(listed, np.float64)[:, :2]).sum()):
            raise Unreadable("an outline has a point that is not a number. Export it again.")
        return found

    def near(listed: list[list[float]]) -> np.ndarray:
        extent.check_near(found := points(listed))
        return found

    for member in geometry.get("geometries", ()):
        yield from _runs(member, extent)
    kind, given = geometry["type"], geometry.get("coordinates") or []
    for part in filter(None, given if kind.startswith("Multi") else [given]):
        if kind.endswith("Polygon"):
            yield inside([near(part[0]), *map(points, part[1:])], extent.shape)
        elif kind.endswith("LineString"):
            yield along(near(part), extent.shape)
        else:
            yield under(near([part]), extent.shape)
