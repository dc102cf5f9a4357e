import pytest

from foveate_core.viewing.axes import name_ticks


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["run_mouse1_colon.png", "run_mouse12_colon.png"], ["mouse1", "mouse12"]),
        (["p/A01_s1.tif", "p/A02_s2.tif"], ["A01_s1", "A02_s2"]),
        (["a.tif", "a.png"], ["tif", "png"]),
        (["only.tif"], ["only"]),
        (["far too long to fit", "b"], ["1", "2"]),
    ],
)
def test_an_axis_shows_what_tells_names_apart(names, shown):
    assert name_ticks(names, lambda name: len(name) < 9) == dict(enumerate(shown, 1))
