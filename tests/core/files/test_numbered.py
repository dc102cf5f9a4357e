"""Which numbered files are one image, by their names."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foveate_core.files.channel_sets import common_marks, grouped
from foveate_core.files.numbered import ways_to_join


def joined(names):
    found = {Path("/data/run", name): Path(name) for name in names}
    groups = grouped(found, common_marks(found))
    return next(iter(ways_to_join(groups).values()), groups)


def named(pattern, first=(1, 2, 3), second=(0,)):
    return [pattern.format(one, other) for one in first for other in second]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (named("t{:03}.tif"), {"run.tif": (3, 1, 3)}),
        (named("img{}.png", (9, 10, 11)), {"img.png": (3, 1, 3)}),
        (named("HeLa 20x Frame {}.tif"), {"HeLa 20x.tif": (3, 1, 3)}),
        (named("e_slice{:02}_raw.tif"), {"e_raw.tif": (1, 3, 3)}),
        (named("a_t{:03}_z{:03}.tif", second=(1, 2)), {"a.tif": (3, 2, 6)}),
        (named("a_z{1}t{0}.tif", second=(1, 2)), {"a.tif": (3, 2, 6)}),
        (named("S1_t{:02}_ch{:02}.tif", second=(0, 1)), {"S1.tif": (3, 1, 6)}),
        (named("x_w{1}_s7_t{0}.TIF", second=(1, 2)), {"x_s7.TIF": (3, 1, 6)}),
        (named("A{1:02}_{0:04}.tif", second=(1, 2)), {"A01.tif": (3, 1, 3), "A02.tif": (3, 1, 3)}),
        (named("w{1}/t{0}.tif", second=(1, 2)), {"w1/w1.tif": (3, 1, 3), "w2/w2.tif": (3, 1, 3)}),
        (named("p{1}_t{0}.tif", second=(1, 2)), {"p1.tif": (3, 1, 3), "p2.tif": (3, 1, 3)}),
        (named("r01c02f01p{1:02}-sk{0}fk1.tiff", second=(1, 2)), {"r01c02f01fk1.tiff": (3, 2, 6)}),
        (named("img_{:09}_Default_000.tif"), {"img_Default_000.tif": (3, 1, 3)}),
        (named("t{}.tif", (0, 5, 10, 20)), {"run.tif": (5, 1, 4)}),
        (named("t{:03}.png", (2, 21, 33, 54)), {}),
        (["liver.tif", "lung.tif", "t1.tif"], {}),
    ],
)
def test_series_are_told_by_their_names(names, expected):
    found = {
        each.name.as_posix(): (each.series.frames, each.series.slices, len(each.paths))
        for each in joined(names)
        if each.series
    }
    assert found == expected


def test_a_missing_file_is_named_even_at_the_start_of_one_well():
    names = named("A_t{:02}_w{}.tif", range(5), (1, 2)) + named(
        "B_t{:02}_w{}.tif", (1, 2, 4), (1, 2)
    )
    names.remove("A_t03_w2.tif")
    one, other = joined(names)
    assert [place for place, _ in one.series.absent] == [3]
    assert "no file for the channel w2" in one.series.absent[0][1]
    assert other.series.absent == ((0, '"B_t00.tif" is missing.'), (3, '"B_t03.tif" is missing.'))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sets(st.tuples(st.integers(8, 11), st.integers(0, 2)), min_size=7), st.randoms())
def test_each_file_lies_where_its_numbers_say(present, random):
    present |= {(8, 0), (9, 1), (11, 2)}
    names = [f"a_t{t}_z{z}.tif" for t, z in present]
    random.shuffle(names)
    (group,) = joined(names)
    placed = {place: own[0].name for place, own in group.series.placed(group.paths).items()}
    assert placed == {(t - 8) * 3 + z: f"a_t{t}_z{z}.tif" for t, z in present}
