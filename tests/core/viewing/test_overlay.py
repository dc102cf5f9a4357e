import numpy as np
import pytest
from PIL import Image as Pillow

from foveate_core.files.exports.marks import is_ours
from foveate_core.files.exports.pngs import write_overlay
from foveate_core.pixels.box import Box
from foveate_core.project.classes import Class, rgb_of
from foveate_core.viewing import overlay
from foveate_core.viewing.looks import coloured
from foveate_core.viewing.overlay import Display, Overlay, Picture, edges
from foveate_core.work import Work
from image_files import noise
from scenes import cells, image_of, packed


@pytest.mark.parametrize("as_edges", [False, True])
def test_bands_give_what_mixing_each_pixel_does(monkeypatch, as_edges):
    monkeypatch.setattr(overlay, "BAND", 1000)
    pixels, truth = cells(0, channels=2)
    shades, box, view = (
        np.where(truth == 2, 200, 1).astype("u1"),
        Box.of(truth.shape),
        Display(30, as_edges),
    )
    picture = Picture.of(image_of(pixels), 0, view, Work(1))
    colours = picture.colours(0, box, Work(1))
    assert np.array_equal(colours, coloured(pixels, picture.looks))
    owners = [None] * 200 + [Class(2, "Cell", "#ff8010")] * 56
    strength = (np.where(edges(shades), 0.9, 0.3 * (not as_edges)) * (truth == 2))[..., None]
    wanted = colours * (1 - strength) + strength * rgb_of("#ff8010")
    found = Overlay(packed(shades), 0, owners, view, []).over(colours, 0, box)
    assert np.abs(found + 0.5 - wanted).max() < 0.501


@pytest.mark.parametrize("shape", [(1, 1, 3), (37, 50, 3)])
def test_pillow_reads_an_overlay_as_it_was(tmp_path, shape):
    write_overlay(path := tmp_path / "a.png", Pillow.fromarray(colours := noise(shape, "u1")))
    with Pillow.open(path) as picture:
        assert np.array_equal(picture, colours) and is_ours(path)
