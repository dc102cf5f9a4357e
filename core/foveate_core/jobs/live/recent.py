"""The latest predictions, so that going back to an image, or exporting it, needs no model."""

from foveate_core.jobs.live.subject import Subject
from foveate_core.models.prediction import Prediction
from foveate_core.project.model import Model
from foveate_core.project.sets import FrameKey

ROOM, MOST = 2**26, 200  # pixels and frames; the newest stays, whatever its size


class Recent:
    """Of one model."""

    def __init__(self) -> None:
        self._model = ""
        self._kept: dict[FrameKey, tuple[Prediction, int]] = {}

    def keep(self, subject: Subject, prediction: Prediction) -> None:
        if subject.model.card.key != self._model:
            self._model, self._kept = subject.model.card.key, {}
        kept = self._kept
        kept.pop(subject.place, None)
        kept[subject.place] = prediction, subject.size
        while len(kept) > MOST or (len(kept) > 1 and sum(n for _, n in kept.values()) > ROOM):
            del kept[next(iter(kept))]

    def of(self, model: Model) -> dict[FrameKey, Prediction]:
        kept = self._kept if model.card.key == self._model else {}
        return {place: prediction for place, (prediction, _) in kept.items()}
