"""Recognising copies of an image."""

import io

import numpy as np
import pytest
from PIL import Image as Pillow

from foveate_core.jobs.copies import ALIKE, _landmarks_in, _sketched, copies
from foveate_core.work import Work
from scenes import cells, discs, labelled


def as_jpeg(pixels):
    Pillow.fromarray(pixels[0]).save(stream := io.BytesIO(), "JPEG", quality=75)
    return np.asarray(Pillow.open(stream))[None]


@pytest.mark.parametrize("draw", [lambda s: cells(s, (256, 256)), lambda s: discs(s, count=40)])
def test_cropped_and_converted_copies_are_known_and_other_images_are_not(draw):
    pixels = draw(0)[0]
    same = pixels[:, 31:170, 12:], as_jpeg(pixels), pixels.astype("u2") * 200, pixels.repeat(3, 0)
    others = *(draw(seed)[0] for seed in (1, 2, 3)), 0 * pixels, pixels[:, :3, :3]
    images = [labelled(own, np.ones(own.shape[1:], "u1")) for own in (pixels, *same, *others)]
    assert copies(images[1:], images[:1], Work()) == [[0]] * len(same) + [[]] * len(others)
    every = copies(images, images, Work())
    assert all(0 in own for own in every[:5]) and every[0] == [0, 1, 2, 3, 4]
    assert every[5:] == [[k] for k in range(5, len(images))]


def test_sketches_lose_no_match():
    greys = (discs(seed, count=30, halo=0.3)[0][0].astype("f4") for seed in (0, 0, 1))
    (one, *others), *_ = _sketched([[*map(_landmarks_in, greys)]])
    for other in others:
        wanted = np.nonzero(one.looks @ other.looks.T > ALIKE)
        assert len(wanted[0]) and np.array_equal(one.matches(other), wanted)
