"""Each object's size, place, shape and brightness. Lengths are in µm, or else in pixels."""

from math import atan2, hypot, pi

import numpy as np

from foveate_core.analysis.columns import Table
from foveate_core.compiled import kernel
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image, PixelSize
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import CHUNK

MOST_DETAILED = 8  # with more channels than this, each gets only its mean


def geometry(objects: Objects, size: PixelSize | None) -> Table:
    """Lengths have a column in pixels and, with calibration, one in µm."""
    columns = {"pixels": objects.pixels.astype(np.float64)}
    rows, starts, ends = objects.runs
    lengths, middles = ends - starts, (starts + ends) / 2
    x, y = (objects.total(lengths * each) / objects.pixels for each in (middles, rows + 0.5))
    dx, dy = middles - x[objects.owners], rows + 0.5 - y[objects.owners]
    spreads = dx**2 + (lengths**2.0 - 1) / 12, dy**2, dx * dy
    xx, yy, xy = (objects.total(lengths * each) / objects.pixels for each in spreads)
    entries = [objects.entries(*step) for step in ((0, 1), (1, 0), (1, 1), (1, -1))]
    if size:
        columns["area_um2"] = objects.pixels * size.x * size.y
    for unit, step in (("px", PixelSize(1, 1)), *([("um", size)] if size else [])):
        across, down, skew = xx * step.x**2, yy * step.y**2, xy * step.x * step.y
        mean, half = (across + down) / 2, np.hypot((across - down) / 2, skew)
        perimeter = _perimeter(entries, step)
        columns |= {
            f"x_{unit}": x * step.x,
            f"y_{unit}": y * step.y,
            f"perimeter_{unit}": perimeter,
            f"length_{unit}": 4 * np.sqrt(mean + half),  # of the ellipse with the same moments
            f"width_{unit}": 4 * np.sqrt(np.maximum(mean - half, 0)),
        }
    circularity = 4 * pi * objects.pixels * step.x * step.y / perimeter**2
    return columns | {"circularity": np.minimum(circularity, 1)}


def intensities(objects: Objects, image: Image, plane: int) -> Table:
    """Of the raw values. NaN does not count."""
    sums, counts = np.zeros((2, image.channels, objects.count))
    peaks = np.full_like(sums, -np.inf)
    for box in Box.of(image.shape).tiles(CHUNK, CHUNK * max(1, 64 // image.channels)):
        own = slice(*np.searchsorted(objects.runs.rows, [box.top, box.bottom]))
        if own.stop > own.start:
            values = np.ascontiguousarray(image.pixels.read(plane, box), np.float64)
            runs = objects.runs.at(own).moved(-box.top, -box.left)
            _gather(values, *runs, objects.owners[own], sums, counts, peaks)
    found = {"mean": sums / np.where(counts, counts, np.nan)}
    if image.channels <= MOST_DETAILED:
        found |= {"max": np.where(counts, peaks, np.nan), "total": sums}
    titles = list(enumerate(image.channel_titles))
    return {f"{name}_{title}": own[k] for name, own in found.items() for k, title in titles}


def _perimeter(entries: list[np.ndarray], step: PixelSize) -> np.ndarray:
    """Crofton's formula: how often lines of four directions enter, by their spacing and share of
    all angles. Counting the pixels' edges instead would make a disc a quarter too long."""
    along_rows, along_columns, *diagonals = entries
    angle, apart = atan2(step.y, step.x), step.x * step.y / hypot(step.x, step.y)
    straight = angle * step.y * along_rows + (pi / 2 - angle) * step.x * along_columns
    return np.asarray(straight + pi / 4 * apart * sum(diagonals))


@kernel
def _gather(
    values: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    owners: np.ndarray,
    sums: np.ndarray,
    counts: np.ndarray,
    peaks: np.ndarray,
) -> None:
    for channel in range(len(values)):
        for run, owner in enumerate(owners):
            for x in range(max(starts[run], 0), min(ends[run], values.shape[2])):
                value = values[channel, rows[run], x]
                if np.isfinite(value):
                    sums[channel, owner] += value
                    counts[channel, owner] += 1
                    peaks[channel, owner] = max(peaks[channel, owner], value)
