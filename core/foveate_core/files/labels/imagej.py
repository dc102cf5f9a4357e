"""ImageJ's ROIs, alone or in a RoiSet.zip: the class and the plane of each."""

import re
import zipfile
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from roifile import ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from foveate_core.files.exports.outlines import COUNTED, PAINTED, SECTION_OF
from foveate_core.files.labels.figures import Extent, Figure, Sort, hex_colour, name_of, zipped
from foveate_core.files.labels.imagej_shapes import LINES, MIDDLE, rings_of, runs_of
from foveate_core.files.labels.masks import UNNAMED
from foveate_core.files.readers.limits import Unreadable
from foveate_core.pixels.frames import t_and_z
from foveate_core.pixels.shapes import under
from foveate_core.project.classes import MAX_CLASSES

_REMARKS = (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.ARROW, ROI_SUBTYPE.IMAGE)
_GENERATED = re.compile(r"(roi)?[\d\s_-]*|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_PLACE = r"(?:(\d{4,6})-)?\d{4,6}-\d{4,6}"  # the ROI Manager's name: any slice, then y and x
_PLACED = re.compile(rf"^{_PLACE}[\s_-]*|[\s_-]+{_PLACE}$")


def figures(rois: deque[ImagejRoi], extent: Extent) -> Iterator[Figure]:
    # A plain position counts planes, as ImageJ shows it, unless it must be counting channels too.
    is_beyond = extent.channels > 1 and any(_position(roi) > extent.planes for roi in rois)
    step = extent.channels if is_beyond else 1
    for name in _classes(rois):
        roi = rois.popleft()  # so that its memory is free for its runs
        is_area = roi.roitype not in (*LINES, ROI_TYPE.POINT)
        if not (rings := rings_of(roi)) or (extent.are_places and not is_area):
            continue
        extent.check_near(np.concatenate(rings) if rings[1:] else rings[0])
        colour = hex_colour(roi.stroke_color[1:]) if roi.stroke_color else ""
        if roi.roitype != ROI_TYPE.POINT:
            runs, plane = runs_of(roi, rings, extent.shape), _plane(roi, step, extent)
            yield Figure(name or UNNAMED, colour, plane, runs, _sort(roi), _section_of(roi))
            continue
        for (counter, position), points in _by_counter(roi, rings[0]):
            is_placed = position > 0 and extent.planes > 1
            yield Figure(
                _joined(name, "counter", counter) or UNNAMED,
                "" if counter else colour,
                _nth(position, extent.channels, extent) if is_placed else _plane(roi, step, extent),
                under(points + MIDDLE, extent.shape),
            )


def rois_in(path: Path) -> deque[ImagejRoi] | None:
    """None for an archive of other files."""
    with path.open("rb") as stream:
        if stream.read(4) == b"Iout":
            stem = path.stem * bool(re.fullmatch(_PLACE, path.stem))
            return _shapes([(path.read_bytes(), stem)])
    with zipfile.ZipFile(path) as archive:
        if not (entries := zipped(archive, ".roi")) and archive.namelist():
            return None
        return _shapes((archive.read(each), name_of(each)[:-4]) for each in entries)


def _shapes(files: Iterable[tuple[bytes, str]]) -> deque[ImagejRoi]:
    """From each one's bytes, and a name for it if it has none."""
    rois = deque[ImagejRoi]()
    for data, name in files:
        roi = ImagejRoi.frombytes(data)
        roi.name = roi.name or name
        if roi.subtype not in _REMARKS:
            rois.append(roi)
    return rois


def _sort(roi: ImagejRoi) -> Sort:
    if roi.roitype in LINES or f"{PAINTED}: true" in roi.props:
        return Sort.STROKE
    return Sort.CELL if f"{COUNTED}: true" in roi.props else Sort.OUTLINE


def _section_of(roi: ImagejRoi) -> int:
    noted = roi.props and re.search(rf"^{SECTION_OF}: (\d{{1,9}})$", roi.props, re.MULTILINE)
    return int(noted[1]) if noted else 0


def _by_counter(roi: ImagejRoi, points: np.ndarray) -> Iterator[tuple[list[int], np.ndarray]]:
    """A multi-point's points by their counter and their picture in the stack, 0 if unknown."""
    tags = np.zeros((len(points), 2), np.int64)
    if roi.counters is not None and roi.counter_positions is not None:
        tags[:, 0], tags[:, 1] = roi.counters, roi.counter_positions
    kinds, owners, counts = np.unique(tags, axis=0, return_inverse=True, return_counts=True)
    groups = np.split(points[np.argsort(owners.ravel())], counts.cumsum()[:-1])
    return zip(kinds.tolist(), groups, strict=True)


# Classes


def _classes(rois: Sequence[ImagejRoi]) -> list[str]:
    """Empty where an ROI has none."""
    names = [_PLACED.sub("", roi.name) for roi in rois]
    uses = Counter(form for name in names for form in {name, _unnumbered(name)})
    classes = [
        _joined(_class(name, roi.props, uses[name] > 1), "group", roi.group)
        for roi, name in zip(rois, names, strict=True)
    ]
    are_of_objects = len(set(classes)) == len(classes) > MAX_CLASSES
    return [""] * len(classes) if are_of_objects else classes


@lru_cache(64)
def _class(name: str, properties: str, is_shared: bool) -> str:
    """A number only tells an ROI from its like, unless others have it too, as with "Type 1".

    Foveate writes CLASS-NUMBER, and the class as a property. The name comes first: it is what the
    user changes, and ImageJ garbles a property that is not ASCII.
    """
    noted = re.search(r"^class: (.+)$", properties, re.MULTILINE)
    if noted and (exported := re.fullmatch(r"(.+)-\d+", name)):
        return exported[1]
    own = name if is_shared else _unnumbered(name)
    if _GENERATED.fullmatch(own) or _GENERATED.fullmatch(name):
        return noted[1] if noted else ""
    return own


@lru_cache(64)
def _unnumbered(name: str) -> str:
    """The number in cell12 goes, but not that in CD4 or Ki67."""
    return re.sub(r"([\s_#(-]+|(?<=[a-z]{3})|(?<=^bg))\d+\)?$", "", name)


def _joined(name: str, word: str, number: int) -> str:
    """Group 0 and counter 0 are what an ROI has if none was chosen."""
    return ", ".join(filter(None, [name, f"{word} {number}" * bool(number)]))


# Planes


def _position(roi: ImagejRoi) -> int:
    """In a plain stack, from 1; 0 if it has none. ImageJ falls back on the slice in its name."""
    if roi.z_position or roi.t_position:
        return 0
    named = re.match(_PLACE, roi.name)
    return roi.position if roi.position > 0 else int(named[1] or 0) if named else 0


def _nth(position: int, step: int, extent: Extent) -> int:
    return extent.plane(*t_and_z((position - 1) // step, extent.slices))


def _plane(roi: ImagejRoi, step: int, extent: Extent) -> int:
    if extent.planes == 1:
        return 0
    if position := _position(roi):
        return _nth(position, step, extent)
    t, z = roi.t_position, roi.z_position  # 0 stands for all
    if (t and z) or ((t or z) and 1 in (extent.frames, extent.slices)):
        return extent.plane(max(t - 1, 0), max(z - 1, 0))
    if extent.shown is None:
        raise Unreadable(
            "its ROIs do not say which plane of the stack they are on. In Fiji's ROI Manager, "
            'tick More ▸ Options ▸ "Associate Show All ROIs with slices", and add them again.'
        )
    frame, level = t_and_z(extent.shown, extent.slices)
    return extent.plane(t - 1 if t else frame, z - 1 if z else level)
