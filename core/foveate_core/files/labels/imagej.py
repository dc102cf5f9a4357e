"""ImageJ's ROIs, alone or in a RoiSet.zip."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from roifile import ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from foveate_core.files.labels.figures import Extent, Figure, hex_colour
from foveate_core.files.labels.masks import UNNAMED
from foveate_core.files.readers.limits import Unreadable, check_count
from foveate_core.files.text import MAX_MEGABYTES
from foveate_core.pixels.box import Shape
from foveate_core.pixels.runs import Runs
from foveate_core.pixels.shapes import along, inside, under
from foveate_core.project.classes import MAX_CLASSES

_LINES = (ROI_TYPE.LINE, ROI_TYPE.FREELINE, ROI_TYPE.POLYLINE, ROI_TYPE.ANGLE)
_REMARKS = (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.ARROW, ROI_SUBTYPE.IMAGE)
_GENERATED = re.compile(r"(roi)?[\d\s_-]*|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_MOVE, _CLOSE = 0, 4  # in a composite's path, 1 to 3 are curves of that degree


def figures(path: Path, extent: Extent) -> Iterator[Figure]:
    rois = list(_rois(path))
    uses = Counter(name for roi in rois for name in {roi.name, _unnumbered(roi.name)})
    names = [_class(roi, uses[roi.name] > 1) for roi in rois]
    if len(set(names)) == len(names) > MAX_CLASSES:  # of objects, not of classes
        names = [UNNAMED] * len(names)
    for roi, name in zip(rois, names, strict=True):
        if roi.subtype not in _REMARKS and (rings := [r for r in _rings(roi) if len(r)]):
            extent.check_near(np.concatenate(rings))
            colour = hex_colour(roi.stroke_color[1:]) if roi.stroke_color else ""
            yield Figure(
                name,
                colour,
                _plane(roi, extent),
                _runs(roi, rings, extent.shape),
            )


def _rois(path: Path) -> Iterator[ImagejRoi]:
    with path.open("rb") as stream:
        if stream.read(4) == b"Iout":
            yield ImagejRoi.frombytes(path.read_bytes())
            return
    with zipfile.ZipFile(path) as archive:
        entries = [
            each
            for each in archive.infolist()  # by entry, since names may repeat
            if each.filename.lower().endswith(".roi") and "._" not in Path(each.filename).name[:2]
        ]
        if not entries and archive.namelist():
            raise Unreadable("it holds no ImageJ ROIs. Unzip it, and import the files inside.")
        check_count(sum(each.file_size for each in entries) >> 20, MAX_MEGABYTES, "MB of ROIs")
        for entry in entries:
            yield ImagejRoi.frombytes(archive.read(entry))


def _class(roi: ImagejRoi, is_shared: bool) -> str:
    """A number only tells an ROI from its like, unless others have it too, as with "Type 1"."""
    if named := re.search(r"^class: (.+)$", roi.props, re.MULTILINE):
        return named[1]
    name = roi.name if is_shared else _unnumbered(roi.name)
    words = [name] * (not _GENERATED.fullmatch(name) and not _GENERATED.fullmatch(roi.name)) + [
        f"group {roi.group}"
    ] * bool(roi.group)
    return ", ".join(words) or UNNAMED


def _unnumbered(name: str) -> str:
    """The number in cell12 goes, but not that in CD4 or Ki67."""
    return re.sub(r"([\s_#(-]+|(?<=[a-z]{3})|(?<=^bg))\d+\)?$", "", name)


def _plane(roi: ImagejRoi, extent: Extent) -> int:
    if extent.frames * extent.slices == 1:
        return 0
    if roi.z_position or roi.t_position:
        return extent.plane(max(roi.t_position - 1, 0), max(roi.z_position - 1, 0))
    if not roi.position and extent.shown is not None:
        return extent.shown
    if not roi.position:
        raise Unreadable(
            "its ROIs do not say which plane of the stack they are on. In Fiji's ROI Manager, "
            'tick More ▸ Options ▸ "Associate Show All ROIs with slices", and add them again.'
        )
    return extent.plane(*divmod((roi.position - 1) // extent.channels, extent.slices))


def _rings(roi: ImagejRoi) -> list[np.ndarray]:
    if roi.multi_coordinates is not None:  # a composite, though it calls itself a rectangle
        return _flattened(roi.multi_coordinates.tolist())
    corner = np.array([roi.left, roi.top])
    size = np.array([roi.right - roi.left, roi.bottom - roi.top])
    if roi.roitype == ROI_TYPE.OVAL:
        return [_rounded(corner, size, size)]
    if roi.roitype == ROI_TYPE.RECT:
        return [_rounded(corner, size, np.minimum(roi.rounded_rect_arc_size, size))]
    return [np.asarray(roi.coordinates(), np.float64)]


def _rounded(corner: np.ndarray, size: np.ndarray, arc: np.ndarray) -> np.ndarray:
    """A rectangle whose corners are quarters of an ellipse that is `arc` across."""
    angles = (np.arange(720) + 0.5) * np.pi / 360
    rim = np.stack([np.cos(angles), np.sin(angles)], 1)
    return np.asarray(corner + size / 2 + np.sign(rim) * (size - arc) / 2 + rim * arc / 2)


def _flattened(path: list[float]) -> list[np.ndarray]:
    rings: list[list[np.ndarray]] = []
    at = 0
    while at < len(path):
        kind = int(path[at])
        count = {_MOVE: 1, _CLOSE: 0, 1: 1, 2: 2, 3: 3}[kind]
        points = np.reshape(path[at + 1 : at + 1 + 2 * count], (count, 2))
        at += 1 + 2 * count
        if kind == _MOVE:
            rings.append([])
        if count > 1:  # a Bézier curve, by de Casteljau's steps
            steps = np.linspace(0, 1, 65)[1:, None, None]
            curve = np.vstack([rings[-1][-1][-1], points])[None]
            for _ in range(count):
                curve = curve[:, :-1] * (1 - steps) + curve[:, 1:] * steps
            points = curve[:, 0]
        if count:
            rings[-1].append(points)
    return [np.concatenate(ring) for ring in rings]


def _runs(roi: ImagejRoi, rings: list[np.ndarray], shape: Shape) -> Runs:
    # For points and lines, ImageJ counts from the middle of a pixel.
    if roi.roitype == ROI_TYPE.POINT:
        return under(rings[0] + 0.5, shape)
    return along(rings[0] + 0.5, shape) if roi.roitype in _LINES else inside(rings, shape)
