"""Which label file goes with which image."""

from pathlib import PurePath

import numpy as np
import pytest
import tifffile

from foveate_core.errors import FoveateError
from foveate_core.files.labels.pairing import named_like_masks, pair_by_name, pair_labels
from foveate_core.jobs.import_labels import pair_with_images
from labelling import areas, blank


def paths(names):
    return [PurePath(name) for name in names.split()]


def pairs(images, masks):
    found = pair_by_name(*([PurePath(name) for name in names.split()] for names in (images, masks)))
    return {images.split()[image]: masks.split()[mask] for image, mask in found.items()}


def test_masks_pair_by_name():
    assert pairs(
        "A1.tif a10.tif b.ome.tif c.png d.tif", "a1_MASK.png gt_a10.bmp b-labels.tif c.tif e.png"
    ) == {
        "A1.tif": "a1_MASK.png",
        "a10.tif": "gt_a10.bmp",
        "b.ome.tif": "b-labels.tif",
        "c.png": "c.tif",
    }
    assert pairs("x/1.tif y/1.tif", "y/1_gt.png x/1.png") == {
        "x/1.tif": "x/1.png",
        "y/1.tif": "y/1_gt.png",
    }
    assert pairs("x/1.tif x/2.tif y/1.tif", "y/1.png y/2.png") == {"y/1.tif": "y/1.png"}
    assert pairs("a.tif", "a_outlines.png a_cp_masks.png") == {"a.tif": "a_cp_masks.png"}
    images, masks = ([*map(PurePath, names.split())] for names in ("a.tif b.tif", "a.png b_r2.png"))
    assert pair_labels(images, masks) == {0: {"": 0}}
    image, mask = PurePath("dual_label.tif"), PurePath("dual_label_mask.png")
    assert named_like_masks([image, mask]) == {mask}
    with pytest.raises(FoveateError, match="Cannot tell"):
        pairs("x/1.tif y/1.tif", "1.png")


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("w{}_img.tif", "w{}_masks.png"),
        ("w{}_image.tif", "w{}_mask.png"),
        ("image_{}.tif", "mask_{}.png"),
        ("Img{}.tif", "Mask{}.png"),
        ("plate_raw_{}.tif", "plate-gt-{}.tif"),
        ("w{}_img.tif", "w{}.png"),
        ("w{}_img.tif", "w{}_img_cp_masks.png"),
        ("w{}/image.tif", "w{}/mask.png"),
        ("w{}.ome.tif", "w{}.ome.tif.geojson.gz"),
    ],
)
def test_words_for_image_and_mask_do_not_matter(image, mask):
    images, masks = (" ".join(map(name.format, (1, 10, 11))) for name in (image, mask))
    assert pairs(images, " ".join(masks.split()[::-1])) == dict(
        zip(images.split(), masks.split(), strict=True)
    )


def test_words_that_only_look_like_affixes_matter():
    assert pairs("image.tif imago_1.tif straw_2.tif", "mask.png mask_1.png st_2.png") == {}
    assert pairs("a.tif a_raw.tif", "a_mask.png") == {"a.tif": "a_mask.png"}
    with pytest.raises(FoveateError, match="Cannot tell"):
        pairs("a_img.tif a_raw.tif", "a_mask.png")


def test_an_images_affix_is_no_part_of_its_classes_files():
    assert pair_labels(paths("a_img.tif"), paths("a_cell.png a_nucleus.png")) == {
        0: {"cell": 0, "nucleus": 1}
    }


def test_masks_are_told_from_images_in_one_folder():
    masks = paths("mask0.png p_mask_1.png w_masks.tif")
    images = paths("image0.tif p_img_1.tif w_img.tif no_label_1.tif")
    assert named_like_masks([*images, *masks]) == set(masks)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a_seg.npy", "pickle.*_cp_masks"),
        ("a.npy", "NumPy array"),
        ("a.qpdata", "Export objects as GeoJSON"),
        ("a.nii.gz", "compressed"),
    ],
)
def test_a_form_that_is_not_read_is_refused_as_such_unless_there_is_another(tmp_path, name, cause):
    (other := tmp_path / name).write_bytes(b"never opened")
    ((image, files),), strays = pair_with_images([blank(4, 4)], [other])
    assert not strays
    with pytest.raises(FoveateError, match=f"{name}.*{cause}"):
        areas(files, image)
    tifffile.imwrite(mask := tmp_path / "a_cp_masks.tif", np.eye(4, dtype="u1"))
    stray = tmp_path / "b.png"
    assert pair_with_images([image], [other, mask, stray]) == ([(image, {"": mask})], [stray])
