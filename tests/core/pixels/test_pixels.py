import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate_core.pixels.box import Box
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.stacks import ArrayPixels

SHAPE = (2, 1, 300, 530)


@st.composite
def boxes(draw):
    top, left = draw(st.integers(0, 299)), draw(st.integers(0, 529))
    return Box(top, left, draw(st.integers(top + 1, 300)), draw(st.integers(left + 1, 530)))


@given(boxes(), st.sampled_from(["u1", "i2", "u4", "f4", "f8"]))
def test_any_region_reads_back(box, dtype):
    array = np.random.default_rng(0).uniform(0, 200, (2, 3, 300, 530)).astype(dtype)
    assert (PackedPixels.pack(ArrayPixels(array)).read(1, box) == array[1, :, *box.slices]).all()


@given(st.lists(st.tuples(st.integers(0, 1), boxes(), st.integers(0, 3)), max_size=5))
def test_writing_matches_an_array_and_leaves_the_original(edits):
    first = packed = PackedPixels(SHAPE, np.dtype("u1"))
    array = np.zeros(SHAPE, "u1")
    for plane, box, value in edits:
        where = np.random.default_rng(value).random(box.shape) < 0.5
        packed = packed.written(plane, box, value, where)
        array[plane, 0][box.slices][where] = value
    assert (np.stack([packed.read(0), packed.read(1)]) == array).all()
    assert packed.checksum == PackedPixels.pack(ArrayPixels(array)).checksum
    assert not first.chunks


def test_erasing_everything_leaves_no_chunks():
    box, where = Box(250, 250, 260, 260), np.ones((10, 10), bool)
    painted = PackedPixels(SHAPE, np.dtype("u1")).written(0, box, 7, where)
    assert len(painted.chunks) == 4
    assert not painted.written(0, box, 0, where).chunks
