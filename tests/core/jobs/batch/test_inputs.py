import errno
import os
from unittest import mock

import numpy as np
import tifffile
from pylibCZIrw import czi

from batches import run, table
from foveate_core.project.outputs import Output
from scenes import cells


def test_a_locked_subfolder_fails_alone(project, folder):
    (locked := folder / "locked").mkdir()

    def refusing(function):
        def call(path, *more, **options):
            if str(path) == str(locked):
                raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return function(path, *more, **options)

        return call

    with mock.patch("os.scandir", refusing(os.scandir)):
        states = [end.state for end in run(project, folder).finished]
    assert states.count("failed") == 1 and len(states) == 5


def test_files_named_like_anothers_scene_or_plane_get_results_of_their_own(project, tmp_path):
    (folder := tmp_path / "in").mkdir()
    frames = np.stack([cells(seed)[0][0] for seed in range(2)])
    tifffile.imwrite(folder / "s.tif", frames)
    for name, values in [("p", frames[0]), ("p", frames[0, 9:]), ("p #1", frames[1])]:
        tifffile.imwrite(folder / f"{name}.tif", values, append=True)
    tifffile.imwrite(folder / "s_t001_z001.tif", frames[1])
    out = run(project, folder, outputs=frozenset([Output.PNG])).batch.out
    assert [len(list((out / name).iterdir())) for name in ("labels", "png")] == [5, 6]


def test_a_scene_with_other_channels_fails_alone_and_linked_folders_are_searched(project, folder):
    (other := folder.parent / "other").mkdir()
    with tifffile.TiffWriter(other / "two.ome.tif") as file:
        file.write(cells(1, channels=2)[0], metadata={"axes": "CYX", "Name": "a"})
        file.write(cells(1)[0][0], metadata={"Name": "b"})
    (folder / "linked").symlink_to(other)
    (other / "back").symlink_to(folder)
    rows = table(run(project, folder).batch.out / "summary.csv")
    states = {
        row["file"]: row["status"] for row in rows if "m1" in row["file"] or "two" in row["file"]
    }
    assert states == {
        "linked/two.ome.tif #1 a": "failed",
        "linked/two.ome.tif #2 b": "ok",
        "m1_A01.tif": "ok",
    }


def test_the_part_of_a_mosaic_that_was_never_scanned_is_in_no_figure(project, tmp_path):
    (folder := tmp_path / "in").mkdir()
    pixels, truth = cells(1, (200, 200))
    with czi.create_czi(str(folder / "a.czi")) as file:
        for y, x in [(0, 0), (0, 100), (100, 0)]:
            file.write(pixels[0, y : y + 100, x : x + 100, None].copy(), (x, y))
    truth[100:, 100:] = 0
    found = tifffile.imread(run(project, folder).batch.out / "labels/a.tif")
    assert np.array_equal(found > 0, truth > 0) and (found == truth).mean() > 0.97
