"""Objects that may touch, against plain arrays of ids."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from skimage import measure, segmentation

from analysed import objects_in, rules
from foveate_core.analysis.separation import fitted_to
from foveate_core.pixels.box import Box
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.runs import LAYER, Runs
from foveate_core.viewing.shades import FIRST, Shader, shaded_classes, shaded_palette
from foveate_core.work import Work
from scenes import packed
from volumes import solids_in

WHOLE = Box(0, 0, 7, 9)
planes = arrays(np.uint32, WHOLE.shape, elements=st.integers(0, 4), fill=st.nothing())


def in_reading_order(ids):
    order = list(dict.fromkeys([0, *ids.ravel().tolist()]))
    return np.vectorize(order.index)(ids)


@given(planes, planes)
def test_each_operation_agrees_with_arrays(ids, other):
    objects, marks = objects_in(ids), other > 1
    numbered = in_reading_order(ids)
    assert (objects.ids(WHOLE) == numbered).all()
    assert (objects.ids(Box(2, 3, 5, 6), 11) == (10 * (ids > 0) + numbered)[2:5, 3:6]).all()
    assert (objects.inside(Runs.of(marks)).ids(WHOLE) == in_reading_order(ids * marks)).all()
    assert (objects.without(Runs.of(marks)).ids(WHOLE) == in_reading_order(ids * ~marks)).all()
    for reach in (1, 2):
        want = in_reading_order(measure.label(ids, connectivity=reach))
        assert (objects.pieces(reach == 2).ids(WHOLE) == want).all()
    is_odd = np.arange(objects.count) % 2 == 1
    assert (objects.only(is_odd).ids(WHOLE) == numbered // 2 * (numbered % 2 == 0)).all()
    both = Objects.joined([objects.only(is_odd), objects.only(~is_odd)])
    assert (both.ids(WHOLE) == numbered).all()
    assert objects.number_at(3, 4) == (numbered[3, 4] - 1 if ids[3, 4] else None)
    theirs = in_reading_order(other)
    for one, two, shared in zip(*objects.pairs(objects_in(other)), strict=True):
        assert shared == ((numbered == one + 1) & (theirs == two + 1)).sum()
    union = Runs.union([Runs.of(marks), objects.runs])
    assert np.array_equal(union, Runs.of(marks | (ids > 0)))


@given(planes, planes)
def test_objects_fitted_to_a_region_cover_it_and_keep_their_own_pixels(ids, other):
    marks = other > 0
    found = fitted_to(Runs.of(marks), objects_in(ids)).ids(WHOLE)
    assert ((found > 0) == marks).all()
    assert (in_reading_order(found * (ids > 0)) == in_reading_order(ids * marks)).all()


@given(planes, planes, planes)
def test_shading_after_other_objects_is_as_shading_afresh(upper, lower, other):
    def shader(*parts, earlier=None):
        ids = np.zeros((2, 600, upper.shape[1]), "u4")
        for (z, top), part in zip(((0, 250), (1, 250), (1, 520)), parts, strict=True):
            ids[z, top : top + len(part)] = part
        classes = (2 * (ids > 0)).astype("u1")
        classes[0, 0] = 1 + 2 * parts[2].any()  # a band whose classes alone may change
        return Shader(packed(classes), 0, {2: solids_in(ids)}, earlier)

    first = shader(upper, lower, other)
    first.shaded((), {}, Work(1))
    for parts in ((upper, other, other), (other, lower, lower), (upper, lower, 0 * other)):
        quick, plain = (shader(*parts, earlier=each) for each in (first, None))
        assert quick.shaded((), {}, Work(1)).chunks == plain.shaded((), {}, Work(1)).chunks
    own = first._objects[2]
    pairs = np.stack(own.pairs(own, [(0, 1), (1, 0), (1, 1), (1, -1), (LAYER, 0)])[:2])
    assert np.array_equal(first.touching(2), pairs[:, pairs[0] != pairs[1]])


def test_touching_objects_never_share_a_shade_and_an_edit_leaves_the_far_ones_alone():
    seeds = np.zeros((300, 300), int)
    seeds[*np.random.default_rng(0).integers(0, 300, (2, 900))] = np.arange(1, 901)
    ids = segmentation.expand_labels(seeds, 50)

    def shades(own):
        shader = Shader(packed(np.full(ids.shape, 2, "u1")), 0, {2: objects_in(own)})
        return shader.shaded((), {}, Work(1)).read(0)[0]

    found = shades(ids)
    edges = [segmentation.find_boundaries(each) for each in (ids, found)]
    assert (edges[0] == edges[1]).all() and (shaded_classes([2])[found] == 2).all()
    assert (shades(ids * (ids != ids[0, 0]))[150:] == found[150:]).all()
    colours = shaded_palette(rules().classes, [2])[FIRST : FIRST + 12]
    assert len(np.unique(colours, axis=0)) == 12
