import csv
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image as Pillow

from foveate_core.errors import Cancelled
from foveate_core.files.exports import tiffs
from foveate_core.files.finding import files_in
from foveate_core.files.images import open_image
from foveate_core.files.labels.reading import LABEL_FILES, OF_IDS
from foveate_core.jobs.export import export_images, replaced_by_export
from foveate_core.jobs.import_labels import LabelImport, pair_with_images
from foveate_core.jobs.train import train
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.images import Image, Metadata, PixelSize
from foveate_core.pixels.runs import Runs
from foveate_core.pixels.stacks import ArrayPixels
from foveate_core.project.outputs import Output
from foveate_core.project.project import Project
from foveate_core.project.sets import ImageSet, Source
from foveate_core.viewing.overlay import Display
from foveate_core.work import Work
from scenes import cells, image_of, labelled, probabilities, project_of, strokes, unpacked

NAMES = {2: "gläss/=1", 5: "細胞 2", 9: "con"}


def project_with(planes):
    values = np.array([0, *NAMES], "u1")[
        np.stack(
            [cells(k, (300, 270), size=9)[1] + cells(9, (300, 270))[1] - 1 for k in range(planes)]
        )
    ]
    values[:, 100:120] = 0
    about = Metadata(
        min(planes, 2),
        False,
        PixelSize(0.25, 0.5),
        2.0 if planes > 1 else None,
        (),
        600.0 if planes > 1 else None,
    )
    image = Image("sub/é 1.czi #2 A/1", ArrayPixels(values[:, None] * 9), about)
    project = Project()
    for value, name in NAMES.items():
        project = project.with_new_class(name, value)
    return project.with_images(ImageSet("set"), [labelled(image, values)])


def exported(project, outputs, folder, are_labels=True):
    images = list(project.images.values())
    assert export_images(project, images, are_labels, outputs, folder, Display(), Work()) == []
    return files_in(folder, LABEL_FILES)


@pytest.mark.parametrize("planes", [1, 4])
@pytest.mark.parametrize(
    "output", [Output.LABELS, Output.PNG, Output.ROIS, Output.GEOJSON, Output.MASKS, "ome"]
)
def test_exported_labels_import_back_unchanged(tmp_path, monkeypatch, output, planes):
    if output == "ome":
        monkeypatch.setattr(tiffs, "IMAGEJ_BYTES", 0)
    project = project_with(planes)
    (image,) = project.images.values()
    files = exported(project, [Output.LABELS if output == "ome" else output], tmp_path)
    found = LabelImport.read(pair_with_images([image], files)[0], Work())
    targets = found.proposal(project, found.masks.evident_meaning())
    again, _ = found.into(project, targets, True, Work())
    assert again.classes == project.classes
    assert again.images[image.key].labels.chunks == image.labels.chunks


@pytest.mark.parametrize("most_bytes", [tiffs.IMAGEJ_BYTES, 0])
def test_a_stack_keeps_its_axes_and_calibration(tmp_path, monkeypatch, most_bytes):
    monkeypatch.setattr(tiffs, "IMAGEJ_BYTES", most_bytes)
    project = project_with(4)
    (path,) = exported(project, [Output.LABELS], tmp_path)
    assert open_image(path).metadata == next(iter(project.images.values())).image.metadata
    with tifffile.TiffFile(path) as tiff:
        assert tiff.is_ome or tiff.imagej_metadata["hyperstack"]


def test_values_stay_when_a_class_is_deleted_and_the_legend_names_them(tmp_path):
    (path,) = exported(project_with(1).without_class(5), [Output.LABELS], tmp_path)
    assert np.unique(tifffile.imread(path)).tolist() == [0, 2, 9]
    with (tmp_path / "labels_legend.csv").open(encoding="utf-8-sig") as table:
        assert [row[:2] for row in csv.reader(table)][1:] == [
            ["0", "no class"],
            ["2", NAMES[2]],
            ["9", "con"],
        ]


def test_probabilities_and_the_overlay(tmp_path):
    pixels, truth = cells(0, (300, 600))
    project = project_of((image_of(pixels, pixel_size=PixelSize(2, 2)), strokes(truth)))
    project = project.with_model(train(project, Work()))
    exported(project, [Output.PROBABILITIES, Output.OVERLAYS], tmp_path, False)
    written = open_image(tmp_path / "image_probabilities.tif")
    assert written.metadata.channel_names == ("Class 1", "Class 2")
    assert (
        unpacked(written.pixels)[0] == probabilities(Segmenter(project.model), image_of(pixels))
    ).all()
    page = np.asarray(Pillow.open(tmp_path / "image_segmentation_overlay.png")).astype(int)
    is_orange = page[:300, :, 0] > page[:300, :, 2]
    assert (is_orange == (truth == 2)).mean() > 0.95
    assert Runs.of((page[300:] == 0).all(2)).lengths.max() == 100  # the bar of 200 µm


@pytest.mark.parametrize("output", [Output.LABELS, Output.PNG, Output.ROIS, Output.GEOJSON])
def test_only_our_own_results_are_replaced(tmp_path, output):
    project = project_with(1)
    (path,) = exported(project, [output], tmp_path)
    assert exported(project, [output], tmp_path) == [path]
    (image,) = project.images.values()
    as_input = project.with_changed([replace(image, source=Source((str(path),)))])
    assert (
        "one of the project"
        in export_images(as_input, [image], True, [output], tmp_path, Display(), Work())[0]
    )
    path.write_bytes(b"mine")
    assert (
        "left as it is"
        in export_images(project, [image], True, [output], tmp_path, Display(), Work())[0]
    )
    assert path.read_bytes() == b"mine"


def test_what_an_export_would_replace_is_known_beforehand(tmp_path):
    def replaced(project, output):
        found = replaced_by_export(project, list(project.images.values()), True, [output], tmp_path)
        return set(found)

    written = exported(project := project_with(4), [Output.PNG], tmp_path)
    assert replaced(project, Output.PNG) == set(written) and not replaced(project, Output.MASKS)
    assert replaced(project.without_class(5), Output.MASKS) == {tmp_path / "labels_legend.csv"}


def test_a_folder_with_every_form_imports_as_the_labels_and_results_name_their_model(tmp_path):
    pixels, truth = cells(0)
    project = project_of((image_of(pixels), strokes(truth)))
    project = project.keeping(train(project, Work()), name="Tuesday")
    exported(project, list(Output), tmp_path, False)
    files = exported(project, set(Output) - {Output.PROBABILITIES}, tmp_path)
    ((_, own),), _ = pair_with_images(list(project.images.values()), files)
    assert own == {"": tmp_path / "image_labels.tif", OF_IDS: tmp_path / "image_labels_ids.tif"}
    for name in ("segmentation", "probabilities", "Class 1_segmentation"):
        with tifffile.TiffFile(tmp_path / f"image_{name}.tif") as tiff:
            assert tiff.imagej_metadata["Info"].endswith("model: Tuesday")


def test_a_cancelled_export_leaves_no_file(tmp_path):
    project, calls = project_with(4), iter(range(999))
    with pytest.raises(Cancelled):
        work = Work(1, is_cancelled=lambda: next(calls) > 3)
        export_images(
            project, list(project.images.values()), True, [Output.LABELS], tmp_path, Display(), work
        )
    assert [path.name for path in tmp_path.rglob("*.*")] == ["labels_legend.csv"]


def test_an_export_removes_what_a_killed_one_left(tmp_path):
    project = project_with(1)
    (written,) = exported(project, [Output.LABELS], tmp_path)
    own, others = (written.with_name(f".{name}.0123abcd.part") for name in (written.name, "a.tif"))
    for draft in (own, others):
        draft.touch()
    exported(project, [Output.LABELS], tmp_path)
    assert list(tmp_path.rglob(".*")) == [others]
