"""Arrays in deep chunks, read plane by plane."""

from unittest import mock

import h5py
import numpy as np
import pytest

from foveate_core.cache import ArrayCache
from foveate_core.files.images import open_image
from foveate_core.files.readers import blocks
from image_files import noise
from scenes import unpacked

VALUES = noise((3, 2, 26, 20, 30))


@pytest.mark.parametrize(("planes", "most"), [(100, 1), (12, 4), (5, 12), (1, 24)])
def test_chunks_are_unpacked_a_few_times_if_a_layer_outgrows_the_cache(monkeypatch, planes, most):
    room = planes * VALUES[0, :, 0].nbytes
    monkeypatch.setattr(blocks, "CACHED", room)
    monkeypatch.setattr(blocks, "_blocks", ArrayCache(room))
    fetch = mock.Mock(side_effect=VALUES.__getitem__)
    read = blocks.Blocks(fetch, VALUES.shape, (2, 1, 12, 8, 16), VALUES.dtype, "TCZYX")
    for t, z in np.ndindex(3, 26):
        key = t, slice(None), z, slice(3, 20), slice(None)
        assert np.array_equal(read(key), VALUES[key])
    assert fetch.call_count <= most * (2 * 2 * 3 * 3 * 2)
    assert {call.args[0][2].start for call in fetch.call_args_list} == {0, 12, 24}


def test_an_hdf5_chunk_is_unpacked_once_for_all_its_slices(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        own = file.create_dataset("data", data=VALUES[0], chunks=(1, 13, 8, 8), compression="gzip")
        own.attrs["axes"] = "czyx"
    whole = h5py.Dataset.__getitem__
    read = mock.Mock(side_effect=whole)
    with mock.patch.object(h5py.Dataset, "__getitem__", lambda *given: read(*given)):
        found = unpacked(open_image(tmp_path / "a.h5").pixels)
    assert np.array_equal(found, VALUES[0].swapaxes(0, 1)) and read.call_count == 4
