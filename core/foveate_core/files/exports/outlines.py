"""Objects' outlines, as ROIs for Fiji and GeoJSON for QuPath."""

import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from foveate_core.files.exports.marks import GEOJSON_START, OTHER, writing
from foveate_core.files.labels.turning import unturned_points
from foveate_core.files.names import file_safe
from foveate_core.files.readers.pictures import UPRIGHT
from foveate_core.pixels.frames import t_and_z
from foveate_core.pixels.images import Image
from foveate_core.project.classes import Class, rgb_of

SHORT = 2**15 - 1  # the most that ImageJ's plain polygons can count or reach
MAX_ANNOTATIONS = 1000  # QuPath is slow with more, and quick with any number of detections
WORTH_PACKING = 1000  # bytes of an ROI; deflate takes as long to start as the rest does to write
COUNTED = "counted"  # a property of the objects of such a class
PAINTED = "painted"  # a property of labels that are no object
SECTION_OF = "section_of"  # a property of a slice through an object, with the object's number
UNTURNED = "unturned"  # at the start of a file that fits a photograph as it is stored


class Outline(NamedTuple):
    plane: int
    kind: Class
    number: int  # as in the table of objects
    polygons: Sequence[Sequence[np.ndarray]]  # each a ring and its holes, of (n, 2) x and y
    is_stroke: bool = False
    is_section: bool = False  # its object goes through a stack

    @property
    def properties(self) -> dict[str, int]:
        if self.is_stroke:
            return {PAINTED: True}
        own = {COUNTED: self.kind.is_counted, SECTION_OF: self.is_section and self.number}
        return {key: value for key, value in own.items() if value}


def fiji_channels(image: Image) -> int:
    """ImageJ holds 8-bit RGB in one."""
    return 1 if image.metadata.is_rgb and image.pixels.dtype == np.uint8 else image.channels


def is_unturned(path: Path) -> bool:
    if path.is_dir():
        return False
    with path.open("rb") as stream:
        return UNTURNED.encode() in stream.read(100)


def write_rois(path: Path, outlines: Iterable[Outline], image: Image) -> None:
    from roifile import ROI_TYPE, ImagejRoi  # seldom needed

    lengths = image.metadata.frames, image.slices, fiji_channels(image)
    is_hyperstack, planes = sum(length > 1 for length in lengths) > 1, image.planes
    mark = f"{UNTURNED}-" * (image.metadata.turn != UPRIGHT)
    with writing(path) as draft, zipfile.ZipFile(draft, "w", compresslevel=1) as archive:
        archive.comment = OTHER.encode()
        for count, each in enumerate(_unturned(outlines, image), 1):
            plane, kind, number, polygons, *_ = each
            rings = [ring for polygon in polygons for ring in polygon]
            points = np.concatenate([polygon[0] for polygon in polygons])  # holes lie within
            left, top = points.min(0).tolist()
            right, bottom = points.max(0).tolist()
            props = _java_properties(kind.name, *each.properties.items())
            roi = ImagejRoi(name=_JavaText(f"{kind.name}-{number}"), props=props)
            roi.stroke_color = bytes.fromhex(f"ff{kind.colour[1:]}")
            if len(rings) == 1 and max(len(points), right, bottom) <= SHORT:
                roi.roitype, roi.n_coordinates = ROI_TYPE.TRACED, len(points)
                roi.integer_coordinates = points - (left, top)
            else:
                roi.roitype, roi.multi_coordinates = ROI_TYPE.RECT, _path(rings)
                roi.shape_roi_size = len(roi.multi_coordinates)
            roi.left, roi.top, roi.right, roi.bottom = (
                min(n, SHORT) for n in (left, top, right, bottom)
            )
            if is_hyperstack:
                roi.t_position, roi.z_position = (n + 1 for n in t_and_z(plane, image.slices))
            elif planes > 1:
                roi.position = plane + 1
            data = roi.tobytes()
            packing = zipfile.ZIP_DEFLATED if len(data) > WORTH_PACKING else zipfile.ZIP_STORED
            archive.writestr(f"{count:06}-{mark}{file_safe(roi.name)}.roi", data, packing)


@lru_cache(64)
def _java_properties(name: str, *others: tuple[str, int]) -> str:
    lines = (f"{key}: {json.dumps(value)}\n" for key, value in others)
    return f"class: {json.dumps(name)[1:-1]}\n{''.join(lines)}"


def write_geojson(path: Path, outlines: Iterable[Outline], image: Image) -> None:
    rest = _unturned(outlines, image)
    first = list(islice(rest, MAX_ANNOTATIONS + 1))
    role = "annotation" if len(first) <= MAX_ANNOTATIONS else "detection"
    mark = f', "{UNTURNED}": true' * (image.metadata.turn != UPRIGHT)
    with writing(path) as draft, draft.open("wb") as stream:
        stream.write(f'{GEOJSON_START}{mark}, "features": ['.encode())
        for index, each in enumerate(chain(first, rest)):
            plane, kind, number, polygons, *_ = each
            is_one, (t, z) = len(polygons) == 1, t_and_z(plane, image.slices)
            geometry = {
                "type": "Polygon" if is_one else "MultiPolygon",
                "coordinates": None,
                "plane": {"c": -1, "z": z, "t": t},
            }
            colour = rgb_of(kind.colour)
            properties = {
                "objectType": role,
                "classification": {"name": kind.name, "color": colour},
                "measurements": {"object": number},
            } | each.properties
            feature = {"type": "Feature", "geometry": geometry, "properties": properties}
            before, after = msgspec.json.encode(feature).split(b"null", 1)
            stream.write(b"," * bool(index) + b"\n" + before)
            stream.writelines(_coordinates(polygons[0] if is_one else polygons))
            stream.write(after)
        stream.write(b"\n]}\n")


class _JavaText(str):
    """roifile takes len() for the length in UTF-16, in which some characters count twice."""

    def __len__(self) -> int:
        return len(self.encode("utf-16-be")) // 2


def _unturned(outlines: Iterable[Outline], image: Image) -> Iterator[Outline]:
    turn = image.metadata.turn
    for each in outlines:
        parts = ([unturned_points(r, image.shape, turn) for r in own] for own in each.polygons)
        yield each if turn == UPRIGHT else each._replace(polygons=list(parts))


def _coordinates(nested: Sequence[Any] | np.ndarray) -> Iterator[bytes]:
    """Ring by ring, as the background of a slide is one object with millions of points."""
    if isinstance(nested, np.ndarray):
        yield msgspec.json.encode([*nested.tolist(), nested[0].tolist()])
        return
    for index, each in enumerate(nested):
        yield b"," if index else b"["
        yield from _coordinates(each)
    yield b"]"


def _path(rings: Sequence[np.ndarray]) -> np.ndarray:
    """Java's steps: 0 moves, 1 draws and 4 closes. In the file's byte order, to save a copy."""
    steps = (np.column_stack([np.arange(len(ring)) > 0, ring]) for ring in rings)
    return np.frombuffer(b"".join(np.append(each, 4).astype(">f4").data for each in steps), ">f4")
