"""What each figure is called and what it means: for tables, the workbook, plots and the manual."""

import re
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np

Table = dict[str, np.ndarray]  # columns of float64, by name
UNITS = {"px": "pixels", "um": "µm"}
UNITS |= {f"{k}_per_{time}": f"{v}/{time}" for k, v in UNITS.items() for time in ("frame", "min")}


class Column(NamedTuple):
    name: str  # as in the CSV files; a * stands for a unit, a channel or a class
    label: str
    unit: str
    meaning: str

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


_PIXELS = Column("pixels", "Pixels", "", "The area in pixels; in a stack, the volume in voxels")
_AREA = Column("area_um2", "Area", "µm²", "The area; blank without a pixel size")
_VOLUME = Column(
    "volume_um3", "Volume", "µm³", "The volume; blank without a pixel size and a z step"
)

OF_ROWS = (
    Column("file", "File", "", "The image"),
    Column("t", "Time point", "", "Counted from 1"),
    Column("z", "Z", "", "The slice, counted from 1; for a stack's object, its middle one"),
    Column("class", "Class", "", "The class's name"),
    Column("model", "Model", "", "The model's name in the project"),
)
OF_FRAMES = (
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
    Column(
        "per_mm2",
        "Density",
        "per mm²",
        "Objects for each mm² of the whole, or of all classes if the whole has only counted ones",
    ),
)
OF_OBJECTS = (
    Column("object", "Object", "", "Its number in its frame and class, as in the outlines"),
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
    Column("length_*", "Length", "*", "Of the ellipse that fits it, or in a stack the ellipsoid"),
    Column("width_*", "Width", "*", "Of the same ellipse"),
    Column("circularity", "Circularity", "", "4π × area ÷ perimeter²: 1 for a disc"),
    Column("mean_*", "Mean *", "", "Of a channel's raw values"),
    Column("max_*", "Brightest *", "", "The highest of them; left out with over 8 channels"),
    Column("total_*", "Total *", "", "Their sum; left out with over 8 channels"),
)
OF_STACKS = (
    _VOLUME,
    Column("voxels", "Voxels", "", "The volume in voxels"),
    Column("median_volume_um3", "Median size", "µm³", "Of a counted class's objects in a stack"),
    Column("median_voxels", "Median size", "voxels", "The same in voxels"),
    Column("per_mm3", "Density", "per mm³", "As for a plane, by volume"),
    Column("measured_um3", "Volume measured", "µm³", "What a stack's densities are of"),
)
OF_THE_STACK = (
    Column("stack_*", "The stack's *", "", "In `summary.csv`, a figure of the plane's whole stack"),
)
OF_SOLIDS = (
    _VOLUME,
    Column("z_px", "Depth", "slices", "Its centre, from the top of the first slice"),
    Column("z_um", "Depth", "µm", "The same in µm"),
    Column("surface_px", "Surface", "pixels", "In squares as wide as a pixel"),
    Column("surface_um2", "Surface", "µm²", "By Crofton's formula, which is true for round shapes"),
    Column("thickness_*", "Thickness", "*", "The shortest axis of the ellipsoid that fits it"),
    Column("sphericity", "Sphericity", "", "The surface of a ball of its volume ÷ its own"),
)
OF_PARTS = (
    Column("percent_objects", "Percent of objects", "", "Of those of its class that have a kind"),
    Column("measured_um2", "Area measured", "µm²", "What densities are of"),
)
NAMED = (  # in a Table, a kind and a region are given by their values
    Column("kind", "Kind", "", "Its kind; blank if its class has none"),
    Column("parent", "Parent", "", "The `id` of the object that it lies in, or blank"),
    Column("region", "Region", "", "The region that holds most of it, or blank"),
)
OF_RINGS = (
    Column("ring_pixels", "Ring area", "pixels", "The area of its ring"),
    Column("ring_mean_*", "Ring mean *", "", "Of a channel's raw values in its ring"),
    Column("ring_ratio_*", "Ring ratio *", "", "That, divided by the object's own mean"),
)
OF_PARENTS = (
    Column("area_px", "Area", "pixels", "Of a parent, with its children; `pixels` is without them"),
    Column("count_*", "Count of *", "", "Its children of a class, or of a class and kind"),
    Column("children_px_*", "Area of *", "pixels", "The area of its children of a class"),
    Column("children_um2_*", "Area of *", "µm²", "The same in µm²"),
    Column("children_um3_*", "Volume of *", "µm³", "The same for a stack"),
    Column("children_mean_*_in_*", "Mean * in *", "", "Of a channel in them; blank with none"),
    Column("children_total_*_in_*", "Total * in *", "", "Its sum in them"),
)
NUMBERS_OF_TRACKS = (
    Column("track", "Track", "", "The number of its track, which no other in the image has"),
    Column("parent_track", "Parent track", "", "The track that divided into this one, or blank"),
)
OF_TRACKS = (
    *NUMBERS_OF_TRACKS,
    Column("first_t", "First time point", "", "Where the track begins, counted from 1"),
    Column("last_t", "Last time point", "", "Where it ends"),
    Column("frames", "Frames", "", "Those in which it was found"),
    Column("ending", "Ending", "", "Why it ends"),
    Column("start_s", "Start", "s", "The time of its first frame"),
    Column("end_s", "End", "s", "The time of its last frame"),
    Column("path_*", "Path", "*", "The sum of its centre's steps"),
    Column("displacement_*", "Displacement", "*", "From its first place straight to its last"),
    Column(
        "speed_*",
        "Speed",
        "*",
        "A track's path ÷ its time; for an object, its last step ÷ the time of that",
    ),
    Column("relative_speed_*", "Relative speed", "*", "Without the median step of all objects"),
    Column(
        "straightness",
        "Straightness",
        "",
        "Displacement ÷ path: 1 for a straight line, and blank for one step",
    ),
    Column(
        "cycle_frames", "Cycle", "frames", "From its birth to its daughters'; blank without both"
    ),
    Column("cycle_s", "Cycle", "s", "The same in seconds"),
    Column("link_doubt", "Doubt", "%", "Roughly the chance that its least sure link is wrong"),
)
_LATER = (
    *OF_PARTS,
    *NAMED,
    *OF_TRACKS,
    *OF_RINGS,
    *OF_PARENTS,
    *OF_SOLIDS,
    *OF_STACKS,
    *OF_THE_STACK,
)
COLUMNS = (*OF_ROWS, *OF_FRAMES, *OF_CLASSES, *OF_COUNTED, *OF_OBJECTS, *_LATER)


@cache
def column(name: str) -> Column:
    """With its unit, its channel or its class filled in."""
    for each in COLUMNS:
        if found := re.fullmatch(each.name.replace("*", "(.*)"), name, re.DOTALL):
            unit = UNITS[found[1]] if each.unit == "*" else each.unit
            label = each.label.replace("*", "{}").format(*found.groups())
            return Column(name, label, unit, each.meaning)
    raise KeyError(name)


def is_later(name: str) -> bool:
    """Whether a column of objects is one that only some projects have."""
    return any(each.meaning == column(name).meaning for each in _LATER)


def chief_names(known: Collection[str]) -> list[str]:
    """Of a batch's columns: the chief ones first, and each in one unit."""
    size = next((name for name in ("volume_um3", "area_um2", "area_px") if name in known), "pixels")
    unit, children = ("um", "children_um") if "_um" in size else ("px", "children_px_")
    first = ["id", "kind", "parent", "region", "count_", "ring_ratio_", size]
    first += ["circularity", "sphericity", "mean_"]
    names = "length", "width", "thickness", "perimeter", "surface", "x", "y", "z"
    lengths = (f"{name}_{unit}" for name in names)
    rest = "max_", "total_", "ring_mean_", children, "children_mean_", "children_total_"
    return [name for start in (*first, *lengths, *rest) for name in known if name.startswith(start)]
