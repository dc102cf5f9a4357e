from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
import tifffile
from PIL import Image as Pillow

from batches import CALIBRATED, reused, run, table
from foveate_core.files.channel_sets import grouped
from foveate_core.files.finding import expand
from foveate_core.files.project_file import open_for_segmenting, save_project
from foveate_core.jobs.load import load_images
from foveate_core.pixels.images import PixelSize
from foveate_core.project.measuring import Measuring
from foveate_core.project.reading import Correction
from foveate_core.project.sets import ImageSet
from foveate_core.work import Work
from scenes import cells, packed


def marked(project, path):
    """With the file's image, whose left half is left out."""
    (image,), _ = load_images(grouped(expand([path]), ()), project, Work())
    marks = np.zeros((96, 128), "u1")
    marks[:, :64] = 1
    return project.with_images(ImageSet("more"), [replace(image, left_out=packed(marks))])


def rows_of(overview, name):
    return [r for r in table(overview.batch.out / "summary.csv") if r["file"].startswith(name)]


def test_percent_is_of_the_whole_and_left_out_regions_are_not_measured(project, folder):
    drawn = marked(project, folder / "m1_A01.tif")
    assert drawn.fingerprint == project.fingerprint
    run(project, folder)
    overview = run(replace(drawn, measuring=Measuring(outside=(1,))), folder)
    assert reused(overview) == [False, True, True, True]
    assert (
        (tifffile.imread(folder.parent / "out/labels/m1_A01.tif") == 0) == (np.arange(128) < 64)
    ).all()
    rows = table(folder.parent / "out/summary.csv")
    assert [row["percent"] for row in rows[:2]] == ["", "100"]
    assert sum(int(row["pixels"]) for row in rows[:2]) == 96 * 64


@pytest.mark.parametrize("name", ["m1_A01.tif", "m1_A01.png", "renamed.tif"])
def test_a_part_stays_left_out_when_the_same_pixels_are_saved_again(project, folder, name):
    save_project(marked(project, folder / "m1_A01.tif"), folder.parent / "p", None, Work())
    (folder / "m1_A01.tif").unlink()
    Pillow.fromarray(cells(1)[0][0]).save(folder / name, compression="tiff_lzw")
    overview = run(open_for_segmenting(folder.parent / "p"), folder)
    rows = rows_of(overview, name)
    assert sum(int(row["pixels"]) for row in rows) == 96 * 64
    assert rows[0]["status"] == "ok" and rows[0]["message"].startswith("50% of it was left out")
    assert not rows_of(overview, "m2")[0]["message"]


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_changed_image_is_marked_and_its_namesake_elsewhere_is_not(project, folder, is_linked):
    with mock.patch("foveate_core.jobs.load.MOST_HELD", 0 if is_linked else 10**9):
        drawn = marked(project, folder / "m1_A01.tif")
    assert "left out" in run(drawn, folder).finished[0].message
    pixels = cells(1)[0][0]
    pixels[-1, -1] ^= 1
    (folder / "other").mkdir()
    for place in (folder, folder / "other"):
        tifffile.imwrite(place / "m1_A01.tif", pixels, **CALIBRATED)
    overview = run(drawn, folder)
    (changed, _), (namesake, _) = rows_of(overview, "m1"), rows_of(overview, "other/m1")
    assert changed["status"] == "check" and "was not applied" in changed["message"]
    assert (namesake["status"], namesake["message"]) == ("ok", "")


def test_if_the_projects_copy_cannot_be_read_its_file_is_still_known(project, folder):
    save_project(marked(project, folder / "m1_A01.tif"), folder.parent / "p", None, Work())
    opened = open_for_segmenting(folder.parent / "p")
    (folder.parent / "p").unlink()
    ends = run(opened, folder).finished
    assert [end.state for end in ends] == ["ok"] * 4 and "left out" in ends[0].message


def test_a_pixel_size_that_was_typed_for_one_image_follows_its_pixels(project, folder):
    (image,), _ = load_images(grouped(expand([folder / "m1_A01.tif"]), ()), project, Work())
    typed = replace(Correction.of(image.stored), pixel_size=PixelSize(0.4, 0.4))
    own = project.with_images(ImageSet("more"), [image.corrected(typed)])
    tifffile.imwrite(folder / "m1_A01.tif", cells(1)[0][0], byteorder=">")
    areas = [float(row["area_um2"]) for row in rows_of(run(own, folder), "m1")]
    assert sum(areas) == pytest.approx(96 * 128 * 0.16)
