"""ROIs to and from ImageJ. The areas are those that ImageJ 1.53t fills."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import shapely
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi, roiread
from scipy.interpolate import CubicSpline

from foveate_core.errors import FoveateError
from foveate_core.files.exports.outlines import Outline, write_geojson, write_rois
from foveate_core.files.labels.imagej_shapes import natural_spline
from foveate_core.jobs.export import export_images
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Metadata
from foveate_core.pixels.runs import Runs, painted
from foveate_core.pixels.shapes import band
from foveate_core.project.classes import Class
from foveate_core.project.outputs import Output
from foveate_core.project.project import Project
from foveate_core.project.sets import ImageSet
from foveate_core.viewing.overlay import Display
from foveate_core.work import Work
from labelling import areas, blank, box, imported, photograph, roi_set, square

ZIGZAG = [[10, 15], [60, 20], [30, 70], [85, 80]]
DIAMOND = [[50, 10], [90, 50], [50, 90], [10, 50]]


def through(points, kind, is_spline=False, **more):
    roi = replace(ImagejRoi.frompoints(np.array(points, float), name=""), roitype=kind, **more)
    roi.options |= ROI_OPTIONS.SPLINE_FIT * is_spline
    return roi


def planes_of(path, image, shown=None):
    found = imported(path, image, shown=shown)
    return {name: marks.sum((1, 2)).tolist() for name, marks in found.items()}


@pytest.mark.parametrize(
    ("roi", "area"),
    [
        (through(DIAMOND, ROI_TYPE.POLYGON, True), 4876),
        (through(ZIGZAG, ROI_TYPE.POLYGON, True), 2428),
        (through(ZIGZAG, ROI_TYPE.POLYGON, stroke_width=9), 1423),
        (through(ZIGZAG, ROI_TYPE.POLYLINE, stroke_width=9), 1453),
        (through(ZIGZAG, ROI_TYPE.FREELINE, stroke_width=4, float_stroke_width=4.5), 742),
        (through(ZIGZAG, ROI_TYPE.POLYLINE, True, stroke_width=9), 1556),
        (ImagejRoi(roitype=ROI_TYPE.LINE, x1=10, y1=15, x2=60, y2=20, stroke_width=9), 464),
    ],
)
def test_splines_and_wide_lines(tmp_path, roi, area):
    roi.tofile(tmp_path / "a.roi")
    assert list(areas(tmp_path / "a.roi", blank(100, 100)).values()) == [area]


@pytest.mark.parametrize("count", [3, 4, 30])
def test_a_spline_is_scipys(count):
    random = np.random.default_rng(count)
    places, points = random.uniform(0.001, 9, count).cumsum(), random.uniform(0, 99, (count, 2))
    at = np.linspace(places[0], places[-1], 200)
    want = CubicSpline(places, points, bc_type="natural")(at)
    assert np.allclose(natural_spline(places, points, at), want)


@pytest.mark.parametrize("seed", range(20))
def test_a_band_is_its_legs_and_their_joints(seed):
    random = np.random.default_rng(seed)
    points, width = random.uniform(-10, 70, (2 + seed % 5, 2)), random.uniform(1, 15)
    runs = band(np.repeat(points, 2, 0), width, (50, 60))
    for end, next_to_it in ((0, 1), (-1, -2)):
        outward = points[end] - points[next_to_it]
        points[end] += outward / np.hypot(*outward) / 2
    legs = [shapely.LineString(points[k : k + 2]) for k in range(len(points) - 1)]
    sides = [[leg.offset_curve(side * width / 2).coords for side in (1, -1)] for leg in legs]
    parts = [shapely.MultiPoint([*left, *right]) for left, right in sides] + [
        shapely.MultiPoint([*(side[-1] for side in one), *(side[0] for side in other)])
        for one, other in pairwise(sides)
    ]
    y, x = np.mgrid[:50, :60] + 0.5
    want = np.any([shapely.contains_xy(part.convex_hull, x, y) for part in parts], 0)
    assert (runs.marks(Box.of((50, 60))) == want).all() and runs.lengths.sum() == want.sum()


def test_each_point_has_its_own_counter_and_plane(tmp_path):
    tags = {"counters": np.array([0, 1, 0, 1]), "counter_positions": np.array([1, 2, 6, 5])}
    through(ZIGZAG, ROI_TYPE.POINT, position=-2, **tags).tofile(tmp_path / "a.roi")
    for image, first, second in (
        (blank(99, 99), [2], [2]),
        (blank(99, 99, 6), [1, 0, 0, 0, 0, 1], [0, 1, 0, 0, 1, 0]),
        (blank(99, 99, 3, channels=2), [1, 0, 1], [1, 0, 1]),
    ):
        assert planes_of(tmp_path / "a.roi", image) == {"Outlined": first, "counter 1": second}


@pytest.mark.parametrize(
    ("rois", "entries", "channels"),
    [
        ([box("0002-0001-0001"), box("00004-00001-00001")], None, 1),
        ([box(), box()], ["0002-0001-0001", "0004-0001-0001"], 1),
        ([box("0001-0001-0001", position=2), box(position=4)], None, 1),
        ([box(z_position=2), box(z_position=1, t_position=4)], None, 1),
        ([box(position=2), box(position=4)], None, 2),  # drawn on a copy of one channel
        ([box(position=4), box(position=7)], None, 2),
    ],
)
def test_where_an_roi_says_its_plane(tmp_path, rois, entries, channels):
    path, image = roi_set(tmp_path / "a.zip", rois, entries), blank(9, 9, 4, channels=channels)
    assert planes_of(path, image, shown=0) == {"Class 1": [0, 4, 0, 4]}


def test_an_roi_for_all_slices_of_a_frame_goes_on_the_slice_on_show(tmp_path):
    path, image = roi_set(tmp_path / "a.zip", [box("a", t_position=2)]), blank(9, 9, 4, 2)
    assert planes_of(path, image, shown=1) == {"a": [0, 0, 0, 4]}
    with pytest.raises(FoveateError, match="which plane"):
        planes_of(path, image)


def test_the_roi_managers_own_name_is_no_part_of_the_class(tmp_path):
    rois = [box("0002-0001-0001-cell"), box("cell 0005-0006", 4, position=1)]
    assert planes_of(roi_set(tmp_path / "a.zip", rois), blank(9, 9, 2)) == {"cell": [4, 4]}


def outline(name, left, plane=0, side=2):
    return Outline(plane, Class(1, name, "#ff0000"), 1, [[np.array(square(left, 0, side)[:4])]])


def test_exported_rois_keep_their_class_through_imagej_unless_renamed(tmp_path):
    names, image = ["Noyau é", "γδ-", "7", "Type 2", "🔬\\u", "old"], blank(4, 20, 2)
    outlines = [outline(name, 3 * k, plane) for k, name in enumerate(names) for plane in (0, 1)]
    write_rois(tmp_path / "a.zip", outlines, image.image)
    rois = roiread(tmp_path / "a.zip")
    assert all(roi.props.isascii() for roi in rois)
    assert areas(tmp_path / "a.zip", image) == dict.fromkeys(names, 8)
    rois[-2].name, rois[-1].name = "debris", "Type 2"
    del rois[-4:-2]
    for roi, name in zip(rois, np.repeat(names, 2), strict=False):
        roi.props = f"class: {name.encode().decode('latin-1')}\n"  # as ImageJ reads plain UTF-8
    want = dict.fromkeys(names[:3], 8) | {"Type 2": 12, "debris": 4}
    assert areas(roi_set(tmp_path / "b.zip", rois), image) == want


@pytest.mark.parametrize(
    ("image", "place"),
    [
        (blank(4, 4, 4, 4, 3, True), (3, 0, 0)),
        (blank(4, 4, 4, 1, 3, True), (3, 0, 0)),
        (blank(4, 4, 4, 2, 3, True), (0, 1, 2)),
        (blank(4, 4, 4, 4, 3), (0, 1, 3)),
    ],
)
def test_only_a_hyperstacks_rois_have_a_slice_and_a_frame(tmp_path, image, place):
    write_rois(tmp_path / "a.zip", [outline("a", 0, 2)], image.image)
    (roi,) = roiread(tmp_path / "a.zip")
    assert (roi.position, roi.z_position, roi.t_position) == place
    assert planes_of(tmp_path / "a.zip", image) == {"a": [0, 0, 4, 0]}


@pytest.mark.parametrize("orientation", range(1, 9))
def test_outlines_fit_a_photograph_as_it_is_stored(tmp_path, orientation):
    stored = np.zeros((16, 32), "u1")
    stored[:8, 8:16] = 255
    image = photograph(tmp_path / "a.jpg", stored, orientation)
    bright = image.image.pixels.read(0) > 128
    drawn = roi_set(tmp_path / "drawn.zip", [box("a", 8, 8)])
    of_format_2 = replace(image, stored=replace(image.stored, metadata=Metadata()))
    assert (imported(drawn, of_format_2)["a"] == bright).all()
    (tmp_path / "a.jpg").unlink()

    top, left = np.argwhere(bright[0])[0]
    found = outline("a", 0)._replace(polygons=[[np.array(square(left, top, 8)[:4])]])
    write_rois(tmp_path / "a.zip", [found], image.image)
    write_geojson(tmp_path / "a.geojson", [found], image.image)
    write_rois(tmp_path / "as shown.zip", [found], of_format_2.image)
    (roi,) = roiread(tmp_path / "a.zip")
    (feature,) = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert (roi.left, roi.top, roi.right, roi.bottom) == (8, 0, 16, 8)
    assert shapely.geometry.shape(feature["geometry"]).equals(shapely.box(8, 0, 16, 8))
    for name in ("drawn.zip", "a.zip", "a.geojson", "as shown.zip"):
        assert (imported(tmp_path / name, image)["a"] == bright).all()


def test_a_photograph_in_a_project_of_format_2_is_asked_for_its_turn(tmp_path):
    image = photograph(tmp_path / "a.jpg", np.zeros((16, 32), "u1"), 6)
    labels = painted(image.labels, 0, Runs.of(np.ones((2, 3), bool)), 1)
    image = replace(image, labels=labels, stored=replace(image.stored, metadata=Metadata()))
    project = Project().with_new_class().with_images(ImageSet("set"), [image])
    assert export_images(project, [image], True, [Output.ROIS], tmp_path, Display(), Work()) == []
    (roi,) = roiread(tmp_path / "a_labels.zip")
    assert (roi.left, roi.top, roi.right, roi.bottom) == (0, 13, 2, 16)
