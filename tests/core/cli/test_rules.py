import numpy as np
import pytest
import tifffile

from foveate_core.cli import main
from foveate_core.cli.options import command_parser
from foveate_core.cli.rules import with_rules
from foveate_core.errors import FoveateError
from foveate_core.pixels.images import PixelSize
from foveate_core.project.classes import Use
from foveate_core.project.measuring import Cleanup, Tidying, name_parts, parts_among
from foveate_core.project.project import Project
from scenes import cells, image_of, strokes

PLAIN = Project().with_new_class("Glass").with_new_class("Nucleus").with_new_class("Spot")


def given(words, project=PLAIN):
    return with_rules(project, command_parser().parse_args(f"segment p a --out b {words}".split()))


def test_each_choice_is_set_and_the_others_stay():
    first = given("--least-confidence 60 --fill-holes nucleus 3 --no-split Nucleus --unlisted 1")
    second = given("--drop-border Nucleus --no-fill-holes Spot --percent-of Nucleus Spot", first)
    assert second.cleanup == Cleanup(60, (Tidying(2, 0, True, False, True),))
    assert (second.measuring.outside, second.measuring.unlisted) == ((1,), (1,))
    assert given("--unlisted", second).measuring.unlisted == ()
    same = given("", second)
    assert (same.classes, same.cleanup, same.measuring) == (
        PLAIN.classes,
        second.cleanup,
        second.measuring,
    )


def test_counting_presets_the_background_unless_told_otherwise():
    uses = [[c.use for c in given(f"--count Spot {more}").classes] for more in ("", "--area Glass")]
    assert uses == [[Use.BACKGROUND, Use.AREA, Use.COUNTED], [Use.AREA, Use.AREA, Use.COUNTED]]


def test_count_names_all_the_counted_classes():
    uses = [each.use for each in given("--count Spot", given("--count Nucleus")).classes]
    assert uses == [Use.BACKGROUND, Use.AREA, Use.COUNTED]


def test_a_size_means_what_its_unit_says_at_any_pixel_size():
    half = PixelSize(0.5, 0.5)
    in_um = given("--smallest Nucleus 20um2 --smallest Spot 1.5µm²")
    assert [
        each.min_pixels
        for each in in_um.cleanup.at(image_of(np.zeros((1, 1, 1)), pixel_size=half)).classes
    ] == [80, 6]
    in_px = given("--smallest Nucleus 20px --smallest Spot 0um2", in_um)
    assert [
        each.min_pixels
        for each in in_px.cleanup.at(image_of(np.zeros((1, 1, 1)), pixel_size=half)).classes
    ] == [20]
    with pytest.raises(FoveateError, match="one unit"):
        given("--smallest Nucleus 20px", in_um)


def test_the_parts_of_many_names_are_those_of_each():
    names, plain = ["a1b/r01c02_0.5mg", "x/a1b/r01c03_dapi_2", "r01c02", ""], {}
    for name in names:
        for at, part in name_parts(name).items():
            plain.setdefault(at, set()).add(part)
    assert parts_among(names, False) == plain and plain[0, 2] == {"c02", "c03"}


def test_columns_name_the_parts_of_a_name():
    project = given("--column A 2 --column B 1.2 --column C folder --column D folder2")
    parts = name_parts("day/plate/r01c02_dapi")
    assert [parts[at] for _, at in project.measuring.columns] == ["dapi", "c02", "plate", "day"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--split Nucleolus", 'no class "Nucleolus". Choose from "Glass"'),
        ("--count Spot --background 3", "contradict"),
        ("--column Status 1", "already have a column"),
    ],
)
def test_a_wrong_choice_is_named(words, cause):
    with pytest.raises(FoveateError, match=cause):
        given(words)


@pytest.mark.parametrize("words", ["--smallest Spot 20", "--smallest Spot 0,5um2", "--column A 0"])
def test_a_value_that_cannot_be_read_is_wrong_usage(words, capsys):
    with pytest.raises(SystemExit, match="2"):
        given(words)
    assert f'not "{words.split()[-1]}"' in capsys.readouterr().err


def test_train_keeps_its_choices_and_segment_changes_them_for_one_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pixels, truth = cells(0)
    for name, values in (("images", pixels[0]), ("labels", strokes(truth))):
        (tmp_path / name).mkdir()
        tifffile.imwrite(f"{name}/a.tif", values)
    train = "train p.foveate --images images --labels labels --zero unlabelled --drop-border 2"
    assert main(train.split()) == 0
    edges = []
    for more in ("--no-drop-border 2", ""):
        assert main(f"segment p.foveate images --out out {more}".split()) == 0
        edges.append((tifffile.imread("out/labels/a.tif")[[0, -1]] == 2).any())
    assert edges == [True, False]
