"""QuPath's GeoJSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from foveate_core.files.labels.figures import Extent, Figure, hex_colour
from foveate_core.files.readers.limits import Unreadable
from foveate_core.files.text import read_json
from foveate_core.pixels.runs import Runs
from foveate_core.pixels.shapes import along, inside, under


def figures(path: Path, extent: Extent) -> Iterator[Figure]:
    features = [(each, each.get("properties") or {}) for each in _features(read_json(path))]
    has_cells = any(own.get("objectType") in ("cell", "detection") for _, own in features)
    for feature, properties in features:
        name, colour = _class(properties.get("classification"))
        is_searched_area = has_cells and not name and properties.get("objectType") == "annotation"
        if (geometry := feature.get("geometry", feature)) and not is_searched_area:
            place = geometry.get("plane") or {}
            plane = extent.plane(place.get("t", 0), place.get("z", 0))
            yield Figure(name, colour, plane, Runs.joined(list(_runs(geometry, extent))))


def _features(document: Any) -> list[Any]:
    """QuPath writes a collection, a list or a single one."""
    features = document if isinstance(document, list) else document.get("features", [document])
    if not all(isinstance(each, dict) and "type" in each for each in features):
        raise Unreadable("it is not GeoJSON. In QuPath, use File ▸ Export objects as GeoJSON.")
    return list(features)


def _class(given: Any) -> tuple[str, str]:
    if not isinstance(given, dict):
        return str(given or ""), ""
    colour = given.get("color") or given.get("colorRGB") or ()
    parts = [colour >> 16, colour >> 8, colour] if isinstance(colour, int) else colour
    name = given.get("name") or ": ".join(given.get("names", ()))
    return name, hex_colour(parts) if len(parts) >= 3 else ""


def _runs(geometry: Any, extent: Extent) -> Iterator[Runs]:
    def points(listed: list[list[float]]) -> np.ndarray:
        if not np.isfinite(found := np.array(listed, np.float64)[:, :2]).all():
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
