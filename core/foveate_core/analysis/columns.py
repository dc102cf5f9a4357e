"""What each figure is called and what it means: for tables, the workbook, plots and the manual."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from foveate_core.pixels.images import PixelSize
from foveate_core.project.classes import Class
from foveate_core.project.rules import Rules

Table = dict[str, np.ndarray]  # columns of float64, by name
UNITS = {"px": "pixels", "um": "µm"}


class Column(NamedTuple):
    name: str  # as in the CSV files; a * stands for a unit or a channel
    label: str
    unit: str
    meaning: str

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


_PIXELS = Column("pixels", "Pixels", "", "The area in pixels")
_AREA = Column("area_um2", "Area", "µm²", "The area; blank without a pixel size")

OF_ROWS = (
    Column("file", "File", "", "The image"),
    Column("t", "Time point", "", "Counted from 1"),
    Column("z", "Z", "", "The slice, counted from 1"),
    Column("class", "Class", "", "The class's name"),
    Column("model", "Model", "", "The model's name in the project"),
)
OF_PLANES = (
    Column("status", "Status", "", "The state"),
    Column("message", "Message", "", "Why it has that state, and what else its figures rest on"),
    Column("doubt", "Doubt", "%", "The percent of the pixels of which the model is under 70% sure"),
    Column(
        "time_s",
        "Time",
        "s",
        "Seconds since the first frame: each frame's own time if the file has it, or else by the "
        "interval",
    ),
)
OF_CLASSES = (
    Column(
        "percent", "Percent", "", "Of the pixels in the whole, which never has those of no class"
    ),
    _AREA,
    _PIXELS,
    Column("objects", "Objects", "", "How many. An area's objects are its connected pieces"),
)
OF_COUNTED = (
    Column("median_area_um2", "Median size", "µm²", "Of a counted class's objects"),
    Column("median_pixels", "Median size", "pixels", "The same in pixels"),
)
OF_OBJECTS = (
    Column("object", "Object", "", "Its number in its plane and class, as in the outlines"),
    Column("id", "Id", "", "Its value in `ids/`, which no other object of its time point has"),
    _PIXELS,
    _AREA,
    Column("x_*", "X", "*", "Its centre, from the left edge"),
    Column("y_*", "Y", "*", "Its centre, from the top edge"),
    Column(
        "perimeter_*",
        "Perimeter",
        "*",
        "By Crofton's formula, which is true for round outlines and a few percent short for "
        "upright squares",
    ),
    Column("length_*", "Length", "*", "Of the ellipse that fits it"),
    Column("width_*", "Width", "*", "Of the same ellipse"),
    Column("circularity", "Circularity", "", "4π × area ÷ perimeter²: 1 for a disc"),
    Column("mean_*", "Mean *", "", "Of a channel's raw values"),
    Column("max_*", "Brightest *", "", "The highest of them; left out with over 8 channels"),
    Column("total_*", "Total *", "", "Their sum; left out with over 8 channels"),
)
COLUMNS = (*OF_ROWS, *OF_PLANES, *OF_CLASSES, *OF_COUNTED, *OF_OBJECTS)


class Figure(NamedTuple):
    """One of OF_CLASSES or OF_COUNTED, for one class."""

    name: str
    of: Class

    @property
    def title(self) -> str:
        return f"{self.of.name}: {column(self.name).title.lower()}"


def figures_for(rules: Rules, is_calibrated: bool) -> list[Figure]:
    """Those that people are shown. Counts lead, and the background has none."""
    median = "median_area_um2" if is_calibrated else "median_pixels"
    first = [Figure(name, each) for each in rules.counted for name in ("objects", median)]
    having = {
        "percent": rules.whole,
        "area_um2": rules.classes * is_calibrated,
        "pixels": rules.classes,
        "objects": () if rules.counted else rules.listed,
    }
    names = [each.name for each in OF_CLASSES]
    return first + [Figure(n, each) for n in names for each in rules.shown if each in having[n]]


def column(name: str) -> Column:
    """With its unit or its channel filled in."""
    stem, _, rest = name.partition("_")
    found = next(each for each in COLUMNS if each.name in (name, f"{stem}_*"))
    unit = UNITS[rest] if found.unit == "*" else found.unit
    return Column(name, found.label.replace("*", rest), unit, found.meaning)


def figure(
    name: str,
    value: int,
    pixels: Mapping[int, int],
    objects: Mapping[int, int],
    size: PixelSize | None,
    outside: Collection[int],
    median: float | None = None,
) -> float | None:
    """One of OF_CLASSES or OF_COUNTED, from a plane's tally; None where it does not apply."""
    own, whole = pixels.get(value, 0), sum(n for v, n in pixels.items() if v not in outside)
    return {
        "percent": None if value in outside else 100 * own / max(whole, 1),
        "area_um2": own * size.x * size.y if size else None,
        "pixels": own,
        "objects": objects.get(value, 0),
        "median_area_um2": median * size.x * size.y if size and median else None,
        "median_pixels": median,
    }[name]
