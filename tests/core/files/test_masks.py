from collections import Counter

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

import labelling
from foveate_core.errors import FoveateError
from foveate_core.files.exports.tiffs import write_classes
from foveate_core.files.finding import files_in
from foveate_core.files.labels.edges import COLOUR, FLAT, Tally, rgb
from foveate_core.files.labels.masks import Mask, Meaning
from foveate_core.files.labels.meanings import MaskSet
from foveate_core.jobs.import_labels import LabelImport
from foveate_core.project.project import Project
from foveate_core.project.sets import ImageSet
from foveate_core.work import Work
from scenes import SHARED, agreement, cells, image_of, labelled, needs_shared, packed

TRUTH = cells(0)[1]
INSIDE = (TRUTH - 1) * np.uint8(255)


def imported(path, meaning=None):
    masks = MaskSet([Mask.read(path, Work())])
    classes = masks.classes(meaning or masks.evident_meaning())
    return (
        masks.masks[0]
        .labels({value: classes[solid] for value, solid in masks.solid.items()})
        .read(0)[0]
    )


def paletted(path):
    picture = Image.fromarray(TRUTH - 1)
    picture.putpalette([200, 0, 0, 0, 0, 0])
    picture.save(path)


@pytest.mark.parametrize(
    ("name", "write", "least"),
    [
        ("one.png", lambda p: Image.fromarray(TRUTH - 1).save(p), 1),
        ("full.bmp", lambda p: Image.fromarray(INSIDE).save(p), 1),
        ("bits.png", lambda p: Image.fromarray(INSIDE > 0).save(p), 1),
        ("palette.png", paletted, 1),
        ("grey as rgb.png", lambda p: Image.fromarray(INSIDE).convert("RGB").save(p), 1),
        (
            "red.png",
            lambda p: Image.fromarray(np.dstack([INSIDE, 0 * INSIDE, 0 * INSIDE])).save(p),
            1,
        ),
        ("float.tif", lambda p: tifffile.imwrite(p, TRUTH - 1.0), 1),
        ("nan.tif", lambda p: tifffile.imwrite(p, np.where(INSIDE, 1, np.nan)), 1),
        ("long.tif", lambda p: tifffile.imwrite(p, INSIDE.astype("i8")), 1),
        ("white is zero.tif", lambda p: tifffile.imwrite(p, INSIDE, photometric="miniswhite"), 1),
        (
            "soft.png",
            lambda p: Image.fromarray(ndimage.gaussian_filter(INSIDE, 0.7)).save(p),
            0.995,
        ),
        ("lossy.jpg", lambda p: Image.fromarray(INSIDE).save(p, quality=60), 0.999),
    ],
)
def test_two_valued_masks_need_no_question(tmp_path, name, write, least):
    write(tmp_path / name)
    assert agreement(imported(tmp_path / name), TRUTH) >= least


def test_many_cell_ids_need_no_question_and_cannot_be_classes(tmp_path):
    ids = np.kron(np.arange(100).reshape(10, 10), np.pad(np.ones((4, 4)), 1)).astype("u1")
    Image.fromarray(ids).save(path := tmp_path / "ids.png")
    assert (imported(path) == 1 + (ids > 0)).all()
    with pytest.raises(FoveateError, match="hold 99 classes, and the limit is 63"):
        imported(path, Meaning.UNLABELLED)


@pytest.mark.parametrize(
    ("values", "meaning", "expected"),
    [
        ([0, 2, 63], Meaning.UNLABELLED, [0, 2, 63]),
        ([0, 2, 64], Meaning.UNLABELLED, [0, 1, 2]),
        ([0, 128, 255], Meaning.UNLABELLED, [0, 1, 2]),
        ([0, 5, 9], Meaning.BACKGROUND, [1, 2, 3]),
        ([0, 5, 9], Meaning.CELL_IDS, [1, 2, 2]),
    ],
)
def test_other_values_are_ambiguous_and_numbered_as_told(tmp_path, values, meaning, expected):
    Image.fromarray(np.array([values], "u1")).save(path := tmp_path / "a.png")
    assert MaskSet([Mask.read(path, Work())]).evident_meaning() is None
    assert imported(path, meaning).tolist() == [expected]


def test_our_own_export_comes_back_unchanged(tmp_path):
    values = (TRUTH[None] - 1) * np.uint8(5)
    write_classes(tmp_path / "a.tif", packed(values), image_of(values), (), Work())
    assert (imported(tmp_path / "a.tif") == values[0]).all()


@pytest.mark.parametrize("values", [TRUTH / 3, -TRUTH.astype("i2"), TRUTH * np.inf])
def test_a_probability_map_is_not_a_mask(tmp_path, values):
    tifffile.imwrite(tmp_path / "a.tif", values)
    with pytest.raises(FoveateError, match="negative or fractional"):
        Mask.read(tmp_path / "a.tif", Work())


@needs_shared
@pytest.mark.parametrize(
    ("name", "meaning", "count"),
    [
        ("wbc2", None, 3),
        ("isbi2012", "background", 2),
        ("ctc_fluo_hela16", "cell ids", 358),
        ("ctc_phase_psc", "cell ids", 187),
        ("ctc_dic_hela", None, 15),
    ],
)
def test_real_masks(name, meaning, count):
    masks = MaskSet(
        [Mask.read(path, Work()) for path in files_in(SHARED / "data" / name / "original_labels")]
    )
    assert (masks.evident_meaning(), len(masks.values)) == (meaning, count)


@pytest.mark.parametrize("is_colour", [False, True])
def test_thin_strokes_are_not_taken_for_soft_edges(tmp_path, is_colour):
    classes = np.zeros((40, 40), "u1")
    classes[2:22:4], classes[28:] = np.arange(1, 6)[:, None], 6
    picture = np.dstack([40 * classes, 0 * classes, 9 * classes]) if is_colour else 40 * classes
    Image.fromarray(picture).save(tmp_path / "a.png")
    assert (imported(tmp_path / "a.png", Meaning.UNLABELLED) == classes).all()


THREE = np.zeros((48, 64), "u1")
THREE[5:22, 5:22], THREE[25:44, 35:56] = 1, 2
PAINTS = np.array([(0, 0, 0), (255, 0, 0), (0, 255, 0)], "u1")


@pytest.mark.parametrize("quality", [75, 95])
@pytest.mark.parametrize(
    "paints", [PAINTS, PAINTS[:, 0] // 2 + PAINTS[:, 1]], ids=["colour", "grey"]
)
def test_a_jpeg_keeps_even_a_small_third_class(tmp_path, paints, quality):
    Image.fromarray(paints[THREE]).save(tmp_path / "a.jpg", quality=quality)
    found = imported(tmp_path / "a.jpg", Meaning.BACKGROUND)
    assert len(np.unique(found)) == 3
    assert agreement(found, found[[0, 12, 35], [0, 12, 45]][THREE]) > 0.98


SPOTS = ndimage.maximum_filter(np.random.default_rng(0).random((160, 160)) < 0.004, 3).astype("u1")


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "saved again.png"])
@pytest.mark.parametrize("paint", [(255, 255, 255), (0, 255, 0)])
def test_small_spots_outlast_jpeg_in_any_file(tmp_path, name, paint):
    picture = np.array([(0, 0, 0), paint], "u1")[SPOTS]
    Image.fromarray(picture).save(tmp_path / "a.jpg", quality=75)
    Image.open(tmp_path / "a.jpg").save(tmp_path / "saved again.png")
    tifffile.imwrite(tmp_path / "a.tif", picture, compression="jpeg")
    assert np.count_nonzero(imported(tmp_path / name) != SPOTS + 1) < 0.02 * SPOTS.sum()


@pytest.mark.parametrize("types", [3, 20])
def test_small_objects_of_many_types_are_not_taken_for_jpeg_damage(tmp_path, types):
    numbers = ndimage.label(SPOTS)[0]
    values = np.where(SPOTS, numbers % types + 1, 255 * ndimage.maximum_filter(SPOTS, 3))
    Image.fromarray(values.astype("u1")).save(tmp_path / "a.png")
    assert MaskSet([Mask.read(tmp_path / "a.png", Work())]).values == np.unique(values).tolist()


def test_palette_indices_stand_if_there_are_more_than_two(tmp_path):
    picture = Image.fromarray(values := (THREE + 1) % 3)
    picture.putpalette([255, 255, 255, 0, 0, 0, 255, 0, 0])
    picture.save(tmp_path / "a.png")
    assert (imported(tmp_path / "a.png", Meaning.UNLABELLED) == values).all()


def test_a_class_may_be_fainter_than_another(tmp_path):
    Image.fromarray(np.dstack([PAINTS[THREE], np.array([0, 100, 255], "u1")[THREE]])).save(
        tmp_path / "a.png"
    )
    assert (imported(tmp_path / "a.png", Meaning.BACKGROUND) == np.array([1, 3, 2])[THREE]).all()


def test_a_jpeg_keeps_close_greys_apart(tmp_path):
    Image.fromarray(np.array([0, 29, 76], "u1")[THREE]).save(tmp_path / "a.jpg", quality=95)
    assert agreement(imported(tmp_path / "a.jpg", Meaning.BACKGROUND), THREE + 1) > 0.99


@pytest.mark.parametrize("is_clear", [False, True])
def test_a_background_that_is_black_or_clear_need_not_be_index_0(tmp_path, is_clear):
    picture = Image.fromarray(1 - SPOTS)
    picture.putpalette([255, 0, 0, *[200 * is_clear] * 3])
    picture.save(tmp_path / "a.png", **{"transparency": 1} if is_clear else {})
    assert (imported(tmp_path / "a.png") == SPOTS + 1).all()


def test_files_with_palettes_of_their_own_go_by_colour(tmp_path):
    for name, values in (("a.gif", THREE), ("b.gif", THREE * (THREE == 2))):
        Image.fromarray(PAINTS[values]).save(tmp_path / name)
    masks = MaskSet.of([Mask.read(path, Work()) for path in files_in(tmp_path)])
    first, second = (
        mask.labels(masks.classes(Meaning.BACKGROUND)).read(0)[0] for mask in masks.masks
    )
    assert (first == np.array([1, 3, 2])[THREE]).all() and (second == 1 + (THREE == 2)).all()


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize(("paint", "opacity"), [(0, 255), (255, 255), (255, 100)])
def test_paint_on_a_transparent_layer(tmp_path, name, paint, opacity):
    layers = [np.full_like(TRUTH, paint)] * 3 + [(TRUTH - 1) * np.uint8(opacity)]
    Image.fromarray(np.dstack(layers)).save(tmp_path / name)
    assert (imported(tmp_path / name) == TRUTH).all()


def test_later_masks_that_lack_a_class_are_numbered_like_the_first(tmp_path):
    image = labelled(THREE[None], 0 * THREE)
    project = Project().with_images(ImageSet("set"), [image])
    for values in (THREE, THREE * (THREE == 2)):
        Image.fromarray(100 * values).save(tmp_path / "a.png")
        found = LabelImport.read([(image, {"": tmp_path / "a.png"})], Work())
        project, _ = found.into(project, found.proposal(project, Meaning.BACKGROUND), True, Work())
        assert (project.images[image.key].labels.read(0) == 1 + values).all()


@pytest.mark.parametrize(
    ("written", "is_by_colour"),
    [
        ({}, True),
        ({"imagej": True, "metadata": {"8bitcolor": True}}, True),
        ({"imagej": True}, False),
    ],
)
def test_a_tiffs_palette_counts_unless_it_only_colours_the_display(tmp_path, written, is_by_colour):
    for name, order in (("a.tif", [0, 1, 2]), ("b.tif", [1, 2, 0])):
        colours = np.zeros((3, 256), "u2")
        colours[:, order] = 257 * PAINTS.T.astype("u2")
        indices = np.array(order, "u1")[THREE] if is_by_colour else THREE
        tifffile.imwrite(tmp_path / name, indices, colormap=colours, **written)
    masks = MaskSet.of([Mask.read(path, Work()) for path in files_in(tmp_path)])
    for mask in masks.masks:
        found = mask.labels(masks.classes(Meaning.BACKGROUND)).read(0)[0]
        assert (found == np.array([1, 3, 2] if is_by_colour else [1, 2, 3])[THREE]).all()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # tifffile's, about calling 3 slices RGB
@pytest.mark.parametrize("slices", [2, 3, 4, 5])
@pytest.mark.parametrize(
    "written", [{}, {"imagej": True}, {"metadata": {"axes": "CYX"}, "photometric": "minisblack"}]
)
def test_a_stack_of_labels_has_its_images_planes(tmp_path, slices, written):
    values = np.stack([np.roll(THREE, 3 * k, 1) for k in range(slices)])
    tifffile.imwrite(tmp_path / "a.tif", values, **written)
    found = labelling.imported(tmp_path / "a.tif", labelling.blank(*THREE.shape, slices))
    assert (found["Class 1"] + 2 * found["Class 2"] == values).all()


@pytest.mark.parametrize("values", [[0, 9, 130, 255], [0, 200, COLOUR + 9, COLOUR + 0xFFFEFF]])
def test_a_tally_is_that_of_looking_at_each_pixel(values):
    indices = np.random.default_rng(0).integers(0, 4, (12, 15), "u1")
    indices[:7, :8], values, inner = 3, np.array(values, "u4"), np.s_[2:10, 2:13]
    colours, wanted = rgb(values)[indices], Tally(*(Counter() for _ in range(4)))
    for y, x in np.argwhere(np.ones((8, 11))) + 2:
        near, wide = (colours[y - n : y + n + 1, x - n : x + n + 1] for n in (1, 2))
        own, shades = indices[y, x], near.sum(2)
        kinds = (
            shades[1, 1] in (shades.min(), shades.max()),
            np.ptp(near, (0, 1)).max() <= FLAT,
            not np.ptp(wide.sum(2)),
            own not in indices[[y - 1, y + 1, y, y], [x, x, x - 1, x + 1]],
        )
        for counts, is_so in zip(wanted, kinds, strict=True):
            counts.update([int(values[own])] * int(is_so))
    assert Tally.of(values, indices, inner) == wanted


def test_files_for_slices_may_name_their_classes_in_any_order(tmp_path):
    rois = labelling.box("Cell", 0, 2), labelling.box("Gap", 4, 3)
    files = {
        f"{z}/2/": labelling.roi_set(tmp_path / f"{z}.zip", rois[:: 1 - 2 * z]) for z in (0, 1)
    }
    assert labelling.areas(files, labelling.blank(8, 8, 2)) == {"Cell": 8, "Gap": 18}
