"""Kinds of object: their traits, their examples, and sorting by them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from analysed import analysed, asking, ids_of, objects_in, rules, tags
from foveate_core.analysis import values
from foveate_core.analysis.kinds import marked, sorter_from
from foveate_core.learners.sorting import Trees, train_trees
from foveate_core.models.learned.glimpses import Glimpses
from foveate_core.pixels.box import Box
from foveate_core.pixels.frames import Frame
from foveate_core.pixels.images import PixelSize
from foveate_core.pixels.runs import Runs
from foveate_core.project.counting import Counting, Threshold
from foveate_core.project.edits import Edits
from foveate_core.project.model import ImageKind
from foveate_core.work import Work
from scenes import cells, disc, image_of, packed, stained

LEARNED = Counting(2, tags("Dim", "Bright"))
TAKES = ImageKind(2, "8-bit", False, PixelSize(1, 1), ("DNA", "Marker"))


def result(seed, counting=LEARNED, sorters=(), examples=None, **known):
    pixels, classes, kinds = stained(seed)
    known = {"channel_names": TAKES.channel_names, "pixel_size": TAKES.pixel_size} | known
    image = image_of(pixels[::-1] if known["channel_names"][0] == "Marker" else pixels, **known)
    asked = replace(asking(rules(), counting), sorters=sorters)
    found = analysed(classes, asked, Edits(examples=examples), image=image)
    ids = ids_of(found)
    return found.measurer(Work(1)), ndimage.maximum(kinds, ids, np.arange(1, ids.max() + 1)), ids


@pytest.fixture(scope="module")
def sorter():
    measurer, true, _ = result(0)
    some = np.concatenate([np.flatnonzero(true == kind)[:3] for kind in (1, 2)])
    return sorter_from(measurer.traits(2, TAKES)[some], true[some], 2, TAKES, Work(1))


@given(st.integers(0, 999), st.integers(1, 2))
def test_sums_over_objects_are_those_of_whole_planes(seed, step):
    shape = 270, 300  # and with 25 channels, two tiles each way
    pixels = np.random.default_rng(seed).normal(size=(25, *shape)).astype("f4")
    pixels[0, ::17, ::5] = np.nan
    objects = objects_in(ndimage.label(cells(seed, shape, size=9)[1] == 2)[0])
    ids, middles = objects.ids(Box.of(shape)), np.arange(2.0 * objects.count).reshape(-1, 2)
    found = values.summed([objects], Frame(image_of(pixels), 0), Work(2), step, middles)[0, :, 0]
    plane, (y, x) = pixels[0].astype(float), np.indices(shape) + 0.5

    def slope(by):
        wide = np.pad(plane, by, "edge")
        down, across = wide[2 * by :] - wide[: -2 * by], wide[:, 2 * by :] - wide[:, : -2 * by]
        return np.nan_to_num(abs(down[:, by:-by]) + abs(across[by:-by]))

    near, far = slope(step), slope(values.FAR * step)
    for number, figures in enumerate(found):
        own = (ids == number + 1) & np.isfinite(plane)
        away, v = (
            (y[own] - middles[number, 0]) ** 2 + (x[own] - middles[number, 1]) ** 2,
            plane[own],
        )
        sums = [np.sum(each) for each in (own, v, v**2, near[own], far[own], away, away * v)]
        assert np.allclose(figures, [v.max(initial=-np.inf), *sums])


def test_three_examples_of_each_kind_sort_other_images_whatever_their_channels_order(sorter):
    for seed, names in ((1, ("DNA", "Marker")), (2, ("Marker", "DNA"))):
        measurer, true, _ = result(seed, sorters=(sorter,), channel_names=names)
        assert (measurer.table(2)["kind"] == true).all() and not measurer.problems
        assert measurer.parts()[0].kinds == {1: 20, 2: 10}


def test_traits_mean_the_same_at_another_magnification():
    def traits(zoom):
        pixels, classes, _ = stained(0)
        pixels, classes = (each.repeat(zoom, -1).repeat(zoom, -2) for each in (pixels, classes))
        image = image_of(pixels, pixel_size=PixelSize(1 / zoom, 1 / zoom))
        return analysed(classes, rules(), image=image).measurer(Work(1)).traits(2, TAKES)

    one, other = traits(1), traits(2)
    assert np.allclose(one.mean(0), other.mean(0), rtol=0.15, atol=0.1)


@pytest.mark.parametrize("channels", [1, 3, 12])
def test_one_object_alone_with_no_values_has_traits(channels):
    pixels = np.full((channels, 120, 160), np.nan, "f4")
    image, takes = image_of(pixels), ImageKind(channels, "floating-point", channels == 3, None)
    found = analysed(1 + disc(9, 9, 5), rules(), image=image).measurer(Work(1)).traits(2, takes)
    assert len(found) == 1 and np.isfinite(found).all()


def test_the_users_word_holds_on_an_object_but_not_against_a_threshold(sorter):
    _, true, ids = result(1)
    examples = packed(((ids == 5) * (3 - true[4])).astype("u1"))
    found = result(1, sorters=(sorter,), examples=examples)[0].kinds(2)
    assert np.flatnonzero(found != true).tolist() == [4]
    by_marker = replace(LEARNED, threshold=Threshold("mean_Marker", (90,)))
    assert (result(1, by_marker, examples=examples)[0].kinds(2) == true).all()


def test_a_dot_or_a_cover_makes_an_example_and_a_neighbours_edge_does_not():
    ids = np.repeat(np.arange(1, 7), 10)[None].repeat(10, 0)
    marks = np.zeros_like(ids, "u1")
    marks[5, 5], marks[:, 10:32], marks[:, 50:] = 2, 1, 9
    assert marked(objects_in(ids), packed(marks), 0, LEARNED).tolist() == [2, 1, 1, 0, 0, 0]


def test_a_value_at_a_cut_is_of_the_kind_above():
    areas = result(0)[0].table(2)["pixels"]
    cuts = tuple(np.sort(areas)[[10, 20]])
    graded = Counting(2, tags("S", "M", "L"), Threshold("pixels", cuts))
    assert (result(0, graded)[0].kinds(2) == 1 + (areas >= cuts[0]) + (areas >= cuts[1])).all()


def test_kinds_that_cannot_be_told_are_blank_with_the_reason(sorter):
    broken = replace(sorter, trees=(*sorter.trees[:2], b"\xff" * 16, *sorter.trees[3:]))
    for why, (measurer, *_) in {
        "at least two kinds": result(1),
        "mean_GFP": result(1, replace(LEARNED, threshold=Threshold("mean_GFP", (1,)))),
        'no channel called "Marker"': result(1, sorters=(sorter,), channel_names=("DNA", "RFP")),
        "damaged": result(1, sorters=(broken,)),
    }.items():
        assert np.isnan(measurer.table(2)["kind"]).all() and measurer.parts()[0].kinds == {}
        assert len(measurer.problems) == 1 and why in measurer.problems[0]


def test_a_rare_sort_is_not_drowned_and_threads_change_nothing():
    random = np.random.default_rng(0)
    sorts = (np.arange(4000) % 50 == 0).astype(int)
    rows = random.normal(size=(4000, 20)).astype("f4") * np.logspace(-6, 6, 20, dtype="f4")
    rows[:, 0] += sorts * 3e-6
    trees = [train_trees(rows[:2000], sorts[:2000], Work(n)).to_bytes() for n in (1, 2)]
    found = Trees.from_bytes(trees[0], 2).shares(rows[2000:], Work(1)).argmax(1)
    assert trees[0] == trees[1]
    assert all((found[sorts[2000:] == sort] == sort).mean() > 0.75 for sort in (0, 1))


def test_an_object_has_the_mean_of_the_glimpses_in_it_or_else_the_nearest():
    objects = objects_in(np.repeat([1, 2, 3], 10)[None].repeat(4, 0))
    columns = np.array([2, 7, 22, 35], "i4")
    seen = np.array([[10, 250], [20, 250], [7, 0], [99, 99]], "u1")
    glimpses = Glimpses(Runs(np.ones(4, "i4"), columns, columns + 1), seen)
    found = glimpses.means(objects, np.array([[2, 5], [2, 16], [2, 25]]))
    assert found.tolist() == [[15, 250], [7, 0], [7, 0]]
