"""Labels that other tools draw."""

import gzip
import json
import zipfile
from pathlib import Path
from uuid import uuid4

import numpy as np
import pytest
import tifffile
from PIL import Image as Pillow
from roifile import ROI_TYPE, ImagejRoi, roiwrite

from foveate_core.errors import FoveateError
from foveate_core.files.channel_sets import FileGroup
from foveate_core.files.labels.figures import Extent
from foveate_core.files.labels.masks import Meaning
from foveate_core.jobs.import_labels import LabelImport, pair_with_images
from foveate_core.jobs.load import load_images
from foveate_core.pixels.box import Box
from foveate_core.project.project import Project
from foveate_core.work import Work
from labelling import areas, blank, feature, imported, square
from scenes import SHARED, needs_shared

FORMATS = SHARED / "formats"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_geojson_with_holes_parts_points_and_no_class(tmp_path, encoding):
    features = [
        feature("Polygon", [square(4, 4, 2)], {"name": "Nécrose", "colorRGB": -65536}),
        feature("Polygon", [square(2, 2, 10), square(8, 8, 3)], {"name": "Tumour"}),
        feature("MultiPolygon", [[square(20, 0, 2)], [square(28, 5, 4)]], {"names": ["A", "B"]}),
        feature("MultiPoint", [[15.5, 15.5], [16, 18]], "Spot"),
        feature("LineString", [[0.5, 19.5], [6.5, 19.5]], "Spot"),
        feature("Polygon", [square(3, 3, 1)]),
        feature("Polygon", [square(0, 14, 3)]),
    ]
    text = json.dumps(
        {"type": "FeatureCollection", "features": features}, ensure_ascii=False, indent=1
    )
    (tmp_path / "a.geojson").write_text(text, encoding, newline="\r\n")
    want = {"Nécrose": 4, "Tumour": 100 - 9 - 4, "A: B": 4 + 8, "Spot": 2 + 7}
    assert areas(tmp_path / "a.geojson", blank(20, 30)) == want


def test_outlines_of_another_image_are_refused(tmp_path):
    for geometry, cause in (
        (feature("Polygon", [square(900, 4, 2)]), "beyond its image of 30 × 20"),
        (feature("Polygon", [square(1, 4, 2)], plane={"z": 3}), "a plane that its image lacks"),
        ({"settings": 1}, "not GeoJSON"),
        (feature("Polygon", [square(1, 4, 9), [[2, 5], [None, 6], [3, 7]]]), "not a number"),
    ):
        (tmp_path / "a.geojson").write_text(json.dumps([geometry]))
        with pytest.raises(FoveateError, match=f"a.geojson.*{cause}"):
            areas(tmp_path / "a.geojson", blank(20, 30))


@pytest.mark.parametrize("name", ["a.geojson", "a.labeling"])
@pytest.mark.parametrize(("text", "cause"), [('{\n"a": 1,\n}', "line [23], column"), ("", "empty")])
def test_broken_json_is_named_with_its_place(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(FoveateError, match=f'{name}": it.*{cause}'):
        areas(tmp_path / name, blank(20, 30))


def test_rois_are_grouped_by_name_and_stay_on_their_plane(tmp_path):
    def roi(name, kind, left, side, **more):
        return ImagejRoi(roitype=kind, name=name, left=left, right=left + side, bottom=side, **more)

    rois = [
        roi("cell 1", ROI_TYPE.RECT, 0, 3, position=2),
        roi("cell-2", ROI_TYPE.OVAL, 5, 10, z_position=1, t_position=2),
        roi("0003-0012-0040", ROI_TYPE.RECT, 20, 2, position=3),
    ]
    with zipfile.ZipFile(tmp_path / "RoiSet.zip", "w") as archive:
        for index, each in enumerate(rois):
            archive.writestr(f"{index}.roi", each.tobytes())
    found = imported(tmp_path / "RoiSet.zip", blank(20, 30, 4, 2))
    assert found["cell"].sum((1, 2)).tolist() == [0, 9, 80, 0]  # ImageJ's oval has 80
    assert found["Outlined"].sum((1, 2)).tolist() == [0, 0, 4, 0]
    roi("cell", ROI_TYPE.RECT, 0, 3).tofile(tmp_path / "a.roi")
    assert areas(tmp_path / "a.roi", blank(5, 5), Meaning.BACKGROUND) == {
        "cell": 9,
        "Background": 16,
    }
    with pytest.raises(FoveateError, match="which plane"):
        imported(tmp_path / "a.roi", blank(20, 30, 4))


def test_a_number_that_is_part_of_a_classs_name_stays(tmp_path):
    names = ["CD4", "CD8", "Type 1", "Type 1-1", "Type 2", "Type 2", "cell1", "cell2"]
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for k, name in enumerate(names):
            roi = ImagejRoi(roitype=ROI_TYPE.RECT, name=name, left=k, right=k + 1, bottom=1)
            archive.writestr(f"{k}.roi", roi.tobytes())
    assert areas(tmp_path / "a.zip", blank(2, 9)) == {
        "CD4": 1,
        "CD8": 1,
        "Type 1": 2,
        "Type 2": 2,
        "cell": 2,
    }


def test_labkit_stacks(tmp_path):
    labels = {"a": [[1, 2, 0], [3, 2, 1]], "b": [[0, 4, 1]], "unused": []}
    document = {"interval": {"min": [0, 0, 0], "max": [3, 4, 1], "n": 3}, "labels": labels}
    (tmp_path / "a.labeling").write_text(json.dumps(document), "utf-16")
    found = imported(tmp_path / "a.labeling", blank(5, 4, 2))
    assert {name: np.argwhere(marks)[:, ::-1].tolist() for name, marks in found.items()} == {
        name: own for name, own in labels.items() if own
    }
    with pytest.raises(FoveateError, match="4 × 5 × 2 pixels"):
        imported(tmp_path / "a.labeling", blank(5, 5, 2))


@pytest.mark.parametrize(
    "names", [("a_cell.png", "a_nucleus_mask.png"), ("cell/a.png", "nucleus/A_gt.png")]
)
def test_one_file_for_each_class(tmp_path, names):
    paths = [tmp_path / name for name in names]
    for path, side in zip(paths, (8, 3), strict=True):
        path.parent.mkdir(exist_ok=True)
        Pillow.fromarray(np.pad(np.full((side, side), 255, "u1"), (0, 10 - side))).save(path)
    ((image, files),), _ = pair_with_images([blank(10, 10)], paths)
    assert areas(files, image) == {"cell": 55, "nucleus": 9}
    assert LabelImport.read([(image, files)], Work()).masks.evident_meaning() is None


def test_a_mask_drawn_on_an_unturned_jpeg_is_turned_with_it(tmp_path):
    stored = np.zeros((16, 32), "u1")
    stored[:8, :8] = 255
    exif = Pillow.Exif()
    for orientation, write, works in (
        (6, lambda p: Pillow.fromarray(stored).save(p), True),
        (3, lambda p: tifffile.imwrite(p, stored, imagej=True), True),
        (3, lambda p: Pillow.fromarray(stored).save(p), False),
    ):
        exif[0x0112] = orientation
        Pillow.fromarray(stored).save(tmp_path / "a.jpg", exif=exif)
        write(tmp_path / "mask.tif")
        group = FileGroup((tmp_path / "a.jpg",), Path("a.jpg"))
        (image,), _ = load_images([group], Project(), Work())
        if works:
            assert (
                imported(tmp_path / "mask.tif", image)["Class 1"]
                == (image.image.pixels.read(0) > 128)
            ).all()
        else:
            with pytest.raises(FoveateError, match="before or after turning"):
                imported(tmp_path / "mask.tif", image)


@needs_shared
def test_real_annotations():
    from shapely import contains_xy, union_all
    from shapely.geometry import shape

    from foveate_core.files.labels import imagej

    known = {
        each["file"]: each["expected"]
        for each in json.loads((FORMATS / "manifest.json").read_text())["files"]
    }
    for name in ("roi_freehand.roi", "roi_composite_hole.roi", "RoiSet.zip"):
        found = [
            f.runs.lengths.sum()
            for f in imagej.figures(imagej.rois_in(FORMATS / name), Extent(1, 1, 1, (300, 300)))
        ]
        assert found == [roi["pixels_inside_imagej_1_53t"] for roi in known[name]["rois"]]
    assert (
        areas(FORMATS / "leaf.tif.labeling", blank(446, 507))
        == known["leaf.tif.labeling"]["labelled_pixels"]
    )
    found = LabelImport.from_ilastik(FORMATS / "pixel_class_2d_cells_apoptotic.ilp", Work())
    assert found.images[0].image.shape == (1024, 1344)
    assert {c.name: found.masks.counts[n] for n, c in found.masks.legend.items()} == {
        "foreground": 209,
        "background": 217,
    }
    for name in ("qupath_annotations.geojson", "qupath_classified.geojson"):
        image = blank(30_000, 30_000)
        labels = LabelImport.read([(image, {"": FORMATS / name})], Work()).masks.masks[0].numbers
        shapes = [
            shape(each["geometry"]) for each in json.loads((FORMATS / name).read_text())["features"]
        ]
        whole = union_all([each for each in shapes if each.area])
        for left, top, right, bottom in (map(int, each.bounds) for each in whole.geoms):
            y, x = np.mgrid[top : bottom + 1, left : right + 1]
            marks = labels.read(0, Box(top, left, bottom + 1, right + 1))[0] > 0
            assert (marks == contains_xy(whole, x + 0.5 - 1e-8, y + 0.5 - 1e-11)).all()


@pytest.mark.parametrize(("count", "name"), [(3, lambda k: str(uuid4())), (70, "c{}x".format)])
def test_rois_that_each_have_a_made_up_name_are_one_class(tmp_path, count, name):
    rois = [ImagejRoi.frompoints(square(3 * k, 0, 2), name=name(k)) for k in range(count)]
    roiwrite(tmp_path / "a.zip", rois)
    assert areas(tmp_path / "a.zip", blank(5, 3 * count)) == {"Class 1": 4 * count}


def test_the_area_in_which_cells_were_detected_is_no_label(tmp_path):
    roles = {"annotation": square(0, 0, 20), "detection": square(5, 5, 3)}
    features = [
        feature("Polygon", [ring]) | {"properties": {"objectType": role}}
        for role, ring in roles.items()
    ]
    (tmp_path / "a.geojson").write_text(json.dumps(features))
    assert list(areas(tmp_path / "a.geojson", blank(30, 30)).values()) == [9]


@pytest.mark.parametrize(
    "role",
    [
        lambda word: {"properties": {"object_type": word.lower()}},
        lambda word: {"id": f"Path{word}Object"},
    ],
)
def test_earlier_versions_of_qupath_name_a_role_otherwise(tmp_path, role):
    rings = {"Annotation": square(0, 0, 20), "TMACore": square(0, 0, 25), "Cell": square(5, 5, 3)}
    features = [feature("Polygon", [ring]) | role(word) for word, ring in rings.items()]
    (tmp_path / "a.geojson").write_text(json.dumps(features))
    assert list(areas(tmp_path / "a.geojson", blank(30, 30)).values()) == [9]


@pytest.mark.parametrize("name", ["a.geojson", "a.geojson.gz", "a.zip"])
def test_qupaths_regions_are_no_class_but_what_lies_in_them_is(tmp_path, name):
    region = feature("Polygon", [square(0, 0, 30)], {"name": "Region*"})
    region["properties"]["childObjects"] = [feature("Polygon", [square(1, 1, 3)], "背景")]
    features = [region, feature("Polygon", [square(9, 9, 2)], {"name": "Ignore*"})]
    data = json.dumps(features, ensure_ascii=False).encode()
    (path := tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    if name.endswith("zip"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("a.geojson", data)
    assert areas(path, blank(30, 30)) == {"背景": 9, "Ignore*": 4}


def test_compressed_outlines_past_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("foveate_core.files.labels.qupath.MAX_MEGABYTES", 1)
    (tmp_path / "a.geojson.gz").write_bytes(gzip.compress(b" " * 2**22))
    with pytest.raises(FoveateError, match="the limit is 1"):
        areas(tmp_path / "a.geojson.gz", blank(30, 30))


def test_a_stack_that_qupath_takes_for_a_movie(tmp_path):
    outline = feature("Polygon", [square(1, 1, 3)], "a", plane={"z": "0", "t": 2.0})
    (tmp_path / "a.geojson").write_text(json.dumps(outline))
    found = imported(tmp_path / "a.geojson", blank(9, 9, 4))
    assert found["a"].sum((1, 2)).tolist() == [0, 0, 9, 0]
