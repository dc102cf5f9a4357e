"""OME-Zarr folders: images, plates and labels, and results."""

import json
import shutil
from unittest import mock

import numpy as np
import pytest
import zarr

from batches import aside, table
from foveate_core import cli
from foveate_core.errors import FoveateError
from foveate_core.files.exports import zarrs
from foveate_core.files.exports.marks import legend_in
from foveate_core.files.finding import expand
from foveate_core.files.fingerprints import fingerprint
from foveate_core.files.images import open_image, open_images
from foveate_core.files.labels.reading import read_labels
from foveate_core.files.project_file import open_project
from foveate_core.files.readers import blocks
from foveate_core.jobs.batch.reporting import thumbnails
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image, Metadata, PixelSize
from foveate_core.pixels.stacks import ArrayPixels
from foveate_core.project.classes import Class
from foveate_core.project.sets import LabelledImage, Source
from foveate_core.work import Work
from image_files import noise
from scenes import cells, strokes, unpacked
from zarr_files import group, write_zarr


@pytest.mark.parametrize(
    ("version", "layout"),
    [
        (2, {}),
        (2, {"order": "F", "compressors": {"id": "zlib"}}),
        (3, {"shards": (1, 2, 4, 16, 16)}),
    ],
)
def test_an_image_is_read_by_region_with_all_that_it_says(tmp_path, monkeypatch, version, layout):
    monkeypatch.setattr(blocks, "LEAST_SIDE", 1)
    values, said = (
        noise((2, 2, 3, 19, 30)),
        {"omero": {"channels": [{"label": "DNA"}, {"label": "GFP"}]}},
    )
    path = write_zarr(
        tmp_path / "a.zarr", values, "tczyx", version, said, chunks=(1, 1, 2, 8, 8), **layout
    )
    image, box = open_image(path), Box(5, 9, 19, 26)
    known = image.metadata
    assert (known.pixel_size, known.z_step, known.time_step) == (PixelSize(0.5, 0.5), 2, 180)
    assert known.channel_names == ("DNA", "GFP")
    assert (image.pixels.read(5, box) == values[1, :, 2, *box.slices]).all()
    assert (image.pixels.levels[0].read(1) == values[0, :, 1, ::2, ::2]).all()
    for chunk in (path / "s0").rglob("[0-9]*"):
        if chunk.is_file():
            chunk.write_bytes(b"damaged")
    assert (image.pixels.read(5, Box(8, 16, 10, 20)) == values[1, :, 2, 8:10, 16:20]).all()
    with pytest.raises(FoveateError, match="damaged"):
        image.pixels.read(0, box)


def test_a_folder_is_one_file_however_it_is_chosen(tmp_path):
    path = write_zarr(tmp_path / "in/a.ome.zarr", noise((8, 9)))
    for given in (tmp_path / "in", path, path / ".zattrs"):
        assert [(file, name.name) for file, name in expand([given]).items()] == [(path, path.name)]
    before = fingerprint([path])
    write_zarr(path / "labels/cells", noise((8, 9)))
    assert fingerprint([shutil.copytree(path, tmp_path / "copy")]) == before
    zarr.open_array(path / "s0", mode="r+")[0, 0] = 0
    assert fingerprint([path]) != before
    for hidden in list(path.rglob(".z*")):
        hidden.unlink()
    with pytest.raises(FoveateError, match="hidden files"):
        open_images(list(expand([tmp_path / "in"])))


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (".zattrs", '"s0"', '"../b.zarr/s0"', "outside its own folder"),
        (".zattrs", '"s0"', '"https://example.invalid/s0"', "is missing"),
        (".zattrs", '"axes"', '"coordinateSystems"', "newer than"),
        ("s0/.zarray", '"zlib"', '"pickle"', 'packed as "pickle"'),
    ],
)
def test_a_folder_leads_nowhere_else(tmp_path, file, old, new, words):
    for name in "ab":
        write_zarr(tmp_path / f"{name}.zarr", noise((8, 9)), compressors={"id": "zlib"})
    (path := tmp_path / "a.zarr" / file).write_text(path.read_text().replace(old, new))
    with pytest.raises(FoveateError, match=words):
        open_image(tmp_path / "a.zarr")


def test_a_result_has_its_pyramid_its_ids_and_its_legend(tmp_path, monkeypatch):
    monkeypatch.setattr(zarrs, "CHUNK", 8)
    values = noise((4, 1, 13, 21), "u1") % 3
    known = Metadata(frames=2, pixel_size=PixelSize(0.5, 0.25), z_step=2, time_step=30)
    image, classes = Image("a", ArrayPixels(values), known), [Class(2, "Kern ä", "#ff0000")]
    for ids in (None, lambda plane, box: values[plane, 0, *box.slices] * np.uint32(70_000)):
        zarrs.write_zarr(path := tmp_path / "a.zarr", image.pixels, ids, image, classes, Work())
    back = open_image(path, as_mask=True)
    assert back.metadata.frames == 2 and back.metadata.time_step == 30
    assert (back.metadata.pixel_size, back.metadata.z_step) == (known.pixel_size, 2)
    assert np.array_equal(unpacked(back.pixels), values) and legend_in(path) == classes
    assert np.array_equal(unpacked(back.pixels.levels[1]), values[..., ::4, ::4])
    assert (
        zarr.open_array(path / "labels/objects/0")[1, 0, 0] == values[2, 0] * np.uint32(70_000)
    ).all()
    datasets = json.loads((path / ".zattrs").read_text())["multiscales"][0]["datasets"]
    assert datasets[2]["coordinateTransformations"][0]["scale"] == [30, 1, 2, 1, 2]
    mask = read_labels({"": path}, LabelledImage.of(image, Source()), Work())
    assert np.array_equal(unpacked(mask.numbers), values) and mask.legend[2] == classes[0]
    assert [each.name for each in tmp_path.iterdir()] == ["a.zarr"]
    with pytest.raises(FoveateError, match="not a Foveate result"):
        zarrs.write_zarr(
            write_zarr(tmp_path / "b.zarr", values[0, 0]),
            image.pixels,
            None,
            image,
            classes,
            Work(),
        )


def test_a_plate_trains_on_its_own_labels_and_each_field_gets_its_result(tmp_path):
    plate, wells = tmp_path / "in/plate.zarr", ("A/1", "B/12")
    group(plate, 3, plate={"wells": [{"path": each} for each in wells]})
    for seed, well in enumerate(wells):
        group(plate / well, 3, well={"images": [{"path": "0"}, {"path": "1"}]})
        for field in (0, 1):
            pixels, truth = cells(2 * seed + field)
            write_zarr(plate / well / str(field), pixels, "cyx", 3)
    group(plate / "B/12/1/labels", 3, labels=["paint"])
    write_zarr(plate / "B/12/1/labels/paint", strokes(truth), version=3, said={"image-label": {}})

    def run(words):
        assert cli.main(words.replace("@", f"{tmp_path}/").split()) == 0

    run("train @p --images @in --labels @in --zero unlabelled")
    (image,) = open_project(tmp_path / "p", Work()).training_images
    assert image.image.name == "plate.zarr #4 B12 field 2"
    with mock.patch.object(thumbnails, "open_group", wraps=thumbnails.open_group) as opening:
        run("segment @p @in --out @in/out --also zarr --report")
    assert (tmp_path / "in/out/report.html").read_text("utf-8").count("<img") == 4
    assert opening.call_count == 1
    result = "zarr/plate #4 B12 field 2.zarr"
    first = unpacked(open_image(tmp_path / "in/out" / result).pixels)
    assert (first[0, 0] == truth).mean() > 0.95
    run("segment @p @in --out @in/out --least-confidence 99")
    assert len(table(tmp_path / "in/out/summary.csv")) == 8 and len(aside(tmp_path / "in/out")) == 1
    (kept,) = (tmp_path / "in/out/earlier results").glob(f"*/{result}")
    assert np.array_equal(unpacked(open_image(kept).pixels), first)
    assert not np.array_equal(unpacked(open_image(tmp_path / "in/out" / result).pixels), first)
