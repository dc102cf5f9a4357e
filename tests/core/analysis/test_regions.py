"""Named regions."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analysed import analysed, asking, classes_of, ids_of, rules, tags
from foveate_core.project.counting import Counting, Threshold
from foveate_core.project.edits import Edits
from foveate_core.work import Work
from scenes import cells, image_of, packed, stained


@given(st.integers(0, 999))
def test_each_region_has_its_own_pixels_and_the_objects_that_lie_mostly_in_it(seed):
    pixels, classes, _ = stained(seed)
    one, other, fold = (cells(seed + k, classes.shape, size=14)[1] == 2 for k in range(3))
    regions = np.where(one, 1, 2 * other).astype("u1")
    by_marker = Counting(2, tags("Dim", "Bright"), Threshold("mean_Channel 2", (90,)))
    asked = asking(rules(), by_marker, regions=("Tumour", "Cortex", "Not drawn"))
    edits = Edits(packed((fold & one).astype("u1")), regions=packed(regions))
    found = analysed(classes, asked, edits, image=image_of(pixels))
    ids, measurer = ids_of(found), found.measurer(Work(1))
    table, parts = measurer.table(2), measurer.parts()
    shares = np.array([np.bincount(regions[ids == k], minlength=3) for k in table["id"]])
    where = np.nan_to_num(table["region"]).astype(int)
    assert (shares[np.arange(len(where)), where] == shares.max(1)).all()
    assert set(parts) == {0, *np.unique(regions[regions > 0])}
    for value, part in parts.items():
        inside, own = (regions == value) | (value == 0), (where == value) | (value == 0)
        counts = np.bincount(classes_of(found)[inside], minlength=3)
        assert part.pixels == {k: counts[k] for k in (1, 2) if counts[k]}
        assert part.objects.get(2, 0) == own.sum()
        assert part.kinds == {k: (table["kind"][own] == k).sum() for k in (1, 2)}
