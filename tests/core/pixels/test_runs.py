import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from foveate_core.analysis.outlines import BAND, trace
from foveate_core.pixels.box import Box
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels, Packer
from foveate_core.pixels.runs import Runs, painted, runs_by_value, runs_in
from foveate_core.pixels.shapes import inside
from scenes import packed

seeds = st.integers(0, 10**6)


def speckled(seed, most=14):
    random = np.random.default_rng(seed)
    return random.random(random.integers(1, most, 2)) < random.uniform(0.2, 0.9)


@given(seeds, st.booleans())
def test_objects_are_those_of_scipy_in_its_order(seed, joins_corners):
    marks = speckled(seed)
    objects = Objects.of(Runs.of(marks), joins_corners)
    numbers, count = ndimage.label(marks, np.ones((3, 3)) if joins_corners else None)
    assert objects.count == count
    for k in range(count):
        assert (objects.runs_of(k).marks(Box.of(marks.shape)) == (numbers == k + 1)).all()


@given(seeds, st.sampled_from([0, BAND - 7]))
def test_outlines_are_valid_polygons_that_fill_back_to_their_objects(seed, top):
    marks = np.pad(speckled(seed), ((top, 0), (0, 0)))
    objects = Objects.of(Runs.of(marks))
    for k, polygons in zip(range(objects.count), trace(objects), strict=True):
        geometry = shapely.MultiPolygon([(each[0], each[1:]) for each in polygons])
        assert geometry.is_valid
        assert geometry.area == objects.pixels[k]
        filled = inside([ring for each in polygons for ring in each], marks.shape)
        assert np.array_equal(filled, objects.runs_of(k))


@given(seeds)
def test_a_polygon_covers_the_pixels_whose_centres_it_holds(seed):
    from skimage.measure import points_in_poly

    ring = np.random.default_rng(seed).uniform(-5, 35, (7, 2))
    centres = np.argwhere(np.ones((20, 30)))[:, ::-1] + 0.5
    found = inside([ring], (20, 30)).marks(Box(0, 0, 20, 30))
    assert (found.ravel() == points_in_poly(centres, ring)).all()


@given(seeds)
def test_runs_are_found_and_painted_across_chunks(seed):
    random = np.random.default_rng(seed)
    values = np.kron(random.integers(0, 3, (6, 7), "u1"), np.ones((50, 45), "u1"))
    stack = PackedPixels.blank(1, values.shape)
    for value, runs in runs_by_value(packed(values), 0).items():
        stack = painted(stack, 0, runs, value)
    assert stack.chunks == packed(values).chunks
    assert (stack.counts == np.bincount(values.ravel(), minlength=256)).all()


@given(seeds, st.sampled_from([("u1", 1), ("u4", 1), ("u4", 2**31 + 5)]))
def test_bands_that_recur_give_the_runs_of_their_own_place(seed, kind):
    random = np.random.default_rng(seed)
    values = np.kron(random.integers(0, 2, (2, 3, 2)), np.ones((1, 256, 256), int)) * kind[1]
    values = values[:, : random.integers(513, 520), : random.integers(257, 260)].astype(kind[0])
    (runs, found), plain = runs_in(packed(values), range(2)), Runs.in_solid(values, 0, 0, 0)
    assert np.array_equal(runs, plain[0]) and np.array_equal(found, plain[1])


@given(arrays("u1", (3, 2)), st.integers(40, 300), st.integers(40, 300))
def test_boxes_of_any_size_pack_to_the_same_chunks(values, rows, columns):
    values = np.kron(values, np.ones((101, 177), "u1"))
    packer = Packer(PackedPixels.blank(1, values.shape))
    for box in reversed(Box.of(values.shape).tiles(rows, columns)):
        packer.add(0, box, values[None, *box.slices])
    assert packer.packed.chunks == packed(values).chunks
