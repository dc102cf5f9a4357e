"""The pixels that ImageJ gives to an ROI."""

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from foveate_core.pixels.box import Shape
from foveate_core.pixels.runs import Runs
from foveate_core.pixels.shapes import along, band, inside

MIDDLE = 0.5  # for points and lines, ImageJ counts from the middle of a pixel
MOST_STEPS = 100_000  # along a spline
LAPPED = 7  # handles by which ImageJ carries a closed spline on at each end, to smooth the seam
LINES = (ROI_TYPE.LINE, ROI_TYPE.FREELINE, ROI_TYPE.POLYLINE, ROI_TYPE.ANGLE)
_MOVE, _CLOSE = 0, 4  # in a composite's path, 1 to 3 are curves of that degree
_ANGLES = (np.arange(720) + 0.5) * np.pi / 360
_RIM = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], 1)


def rings_of(roi: ImagejRoi) -> list[np.ndarray]:
    """Each (n, 2) x and y: the outlines of an area, or the points of a line or of a multi-point."""
    if roi.multi_coordinates is not None:  # a composite, though it calls itself a rectangle
        return _flattened(roi.multi_coordinates.tolist())
    if roi.roitype in (ROI_TYPE.OVAL, ROI_TYPE.RECT):
        size = np.array([roi.right - roi.left, roi.bottom - roi.top])
        arc = size if roi.roitype == ROI_TYPE.OVAL else np.minimum(roi.rounded_rect_arc_size, size)
        return [_rounded(np.array([roi.left, roi.top]), size, arc)]
    points = np.asarray(roi.coordinates(), np.float64)
    if ROI_OPTIONS.SPLINE_FIT in roi.options and roi.roitype != ROI_TYPE.POINT and len(points) > 2:
        points = _spline(points, roi.roitype not in LINES)
    return [points] if len(points) else []


def runs_of(roi: ImagejRoi, rings: list[np.ndarray], shape: Shape) -> Runs:
    """Of an area or a line."""
    if roi.roitype not in LINES:
        return inside(rings, shape)
    points, width = rings[0] + MIDDLE, roi.float_stroke_width or roi.stroke_width
    return band(points, width, shape) if width > 1 else along(points, shape)


def _spline(handles: np.ndarray, is_closed: bool) -> np.ndarray:
    """The file holds only the handles. ImageJ spaces them by the root of their distances, and
    draws the curve in steps of two pixels, or else in 99."""
    count = len(handles)
    extra = min(LAPPED, count) * is_closed
    handles = handles[np.arange(-extra, count + is_closed + extra) % count]
    lengths = np.hypot(*np.diff(handles, axis=0).T)
    places = np.append(0, np.sqrt(lengths).clip(0.001).cumsum())
    steps = int(np.clip(lengths[extra : len(lengths) - extra].sum() / 2, 100, MOST_STEPS))
    return natural_spline(places, handles, np.linspace(places[extra], places[-1 - extra], steps))


def natural_spline(places: np.ndarray, points: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Through (n, 2) points. scipy.interpolate has one too, but is large in an installer."""
    from scipy.linalg import solve_banded  # slow to import

    gaps, bends = np.diff(places), np.zeros(points.shape)  # second derivatives, 0 at the ends
    slopes = np.diff(points, axis=0) / gaps[:, None]
    bands = np.stack([gaps[:-1], 2 * (gaps[:-1] + gaps[1:]), gaps[1:]])
    bends[1:-1] = solve_banded((1, 1), bands, 6 * np.diff(slopes, axis=0))
    k = np.searchsorted(places[1:-1], at)
    gap = gaps[k, None]
    share = (at - places[k])[:, None] / gap
    ends = (k, 1 - share), (k + 1, share)
    return np.sum([w * (points[end] + (w**2 - 1) * bends[end] * gap**2 / 6) for end, w in ends], 0)


def _rounded(corner: np.ndarray, size: np.ndarray, arc: np.ndarray) -> np.ndarray:
    """A rectangle whose corners are quarters of an ellipse that is `arc` across."""
    rim = _RIM if arc.any() else _RIM[::180]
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
