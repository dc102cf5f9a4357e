"""Small pictures of a batch's results, made from the files when they are wanted."""

from pathlib import Path

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.files.images import fingerprint, open_image
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.overview import Entry
from foveate_core.jobs.load import open_group
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.runs import runs_by_value, runs_in
from foveate_core.pixels.stacks import Pixels, Rearranged
from foveate_core.project.outputs import Output
from foveate_core.viewing.overlay import overlaid, picture
from foveate_core.work import Work


def thumbnail(batch: Batch, entry: Entry, side: int, work: Work) -> np.ndarray | None:
    """(rows, columns, 3) bytes; None if the image or its result has gone or changed since."""
    try:
        files, record = entry.source.files, entry.image
        if fingerprint(files.paths) != record.fingerprint:
            return None
        stored = open_group(files)[record.scene]
        source = entry.source.source(record.scene, record.fingerprint)
        image = batch.twins.subject(stored, source, work).image
        values = open_image(batch.out / record.labels, as_mask=True).pixels
        if (image.planes, 1, *image.shape) != values.shape:
            return None
        own, objects = _plane_of(values, entry, work), {}
        ids = batch.out / Output.IDS / Path(record.labels).relative_to(Output.LABELS)
        if batch.rules.counted and ids.is_file():
            numbers = _plane_of(open_image(ids, as_mask=True).pixels, entry, work)
            found, regions = Objects.keyed(*runs_in(numbers, 0)), runs_by_value(own, 0)
            counted = (each.value for each in batch.rules.counted if each.value in regions)
            objects = {value: found.inside(regions[value]) for value in counted}
        colours = picture(image, entry.plane, side, (), work)
        return overlaid(colours, own, 0, batch.rules.shown, objects)
    except FoveateError:
        return None


def _plane_of(pixels: Pixels, entry: Entry, work: Work) -> PackedPixels:
    return PackedPixels.pack(Rearranged(pixels, np.array([[entry.plane]])), work.check)
