import pytest
import tifffile

from batches import CALIBRATED
from foveate_core.jobs.train import train
from foveate_core.pixels.images import PixelSize
from foveate_core.project.classes import Class
from foveate_core.work import Work
from scenes import cells, image_of, project_of, strokes


@pytest.fixture(scope="session")
def project():
    pixels, truth = cells(0, (200, 200))
    project = project_of((image_of(pixels, pixel_size=PixelSize(0.5, 0.5)), strokes(truth)))
    project = project.with_class(Class(2, "=<b>cell", "#ff0000"))
    return project.with_model(train(project, Work()))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    for seed in range(1, 5):
        tifffile.imwrite(tmp_path / f"in/m{seed}_A0{seed}.tif", cells(seed)[0][0], **CALIBRATED)
    return tmp_path / "in"
