"""Small pictures of a batch's results, made from the files when they are wanted."""

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.files.images import fingerprint, open_image
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.overview import Entry
from foveate_core.jobs.load import open_group
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.stacks import Rearranged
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
        own = PackedPixels.pack(Rearranged(values, np.array([[entry.plane]])), work.check)
        shown = [c for c in batch.model.card.classes if c.value not in batch.rules.outside]
        return overlaid(picture(image, entry.plane, side, (), work), own, 0, shown)
    except FoveateError:
        return None
