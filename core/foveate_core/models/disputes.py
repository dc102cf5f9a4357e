"""Where the paint is that a model did not learn, because other paint says the opposite."""

from collections.abc import Sequence

import numpy as np

from foveate_core.features.resampling import stretched
from foveate_core.models.training_set import Picks, TrainingSet
from foveate_core.pixels.box import Box
from foveate_core.project.model import Arrays, Model
from foveate_core.project.sets import LabelledImage


def noted(data: TrainingSet, picks: Sequence[Picks], marks: Sequence[np.ndarray]) -> Arrays:
    """A row for each stroke with marked picks: its labels' checksum, its plane and its box."""
    found = []
    for patch, own, marked in zip(data.patches, picks, marks, strict=True):
        for piece in np.unique(own.pieces[marked]):
            rows, columns = (axis[marked & (own.pieces == piece)].tolist() for axis in own[:2])
            box = Box(min(rows), min(columns), max(rows) + 1, max(columns) + 1)
            box = stretched(box.moved(*patch.box[:2]), patch.shape, patch.source.image.shape)
            found.append((patch.source.labels.checksum, patch.plane, *box))
    return {"disputed": np.array(found, np.int64)} if found else {}


def disputed_in(image: LabelledImage, model: Model) -> list[tuple[int, Box]]:
    """Planes and boxes; none once the image's labels have changed."""
    rows = model.arrays["disputed"].tolist() if "disputed" in model.arrays else []
    return [(plane, Box(*box)) for key, plane, *box in rows if key == image.labels.checksum]
