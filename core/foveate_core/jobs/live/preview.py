"""What a model makes of the frame on show, worked out from the middle of the view outwards.

Once it has settled, it is exactly what an export or a batch gives. While a newer model is on its
way, only a stack's slice on show is done, so that a stroke costs no more than in one image.
"""

from collections.abc import Callable
from functools import partial

from foveate_core.analysis.analyse import by_pixel
from foveate_core.analysis.result import Analysis
from foveate_core.errors import FoveateError
from foveate_core.jobs.kinds import Shown
from foveate_core.jobs.live.agenda import Agenda, Cell
from foveate_core.jobs.live.answer import Answer
from foveate_core.jobs.live.followed import Followed
from foveate_core.jobs.live.predicted import Analysed, Predicted, Sight
from foveate_core.jobs.live.recent import Recent
from foveate_core.jobs.live.runner import Runner
from foveate_core.jobs.live.stills import Still
from foveate_core.jobs.live.subject import Subject
from foveate_core.models.prediction import Prediction
from foveate_core.pixels.box import Box, Shape
from foveate_core.pixels.packed import PackedPixels
from foveate_core.project.model import Model
from foveate_core.work import Work, usual_threads

SMALL, LARGE = 2048**2, 6000**2  # pixels; of a large plane, only what is in view is done
LARGE_STACK = 2**27  # voxels; the same for a stack
CANCELLED = "Segmenting was cancelled. It starts again with the next image or training."


class Preview:
    def __init__(
        self,
        segmenting: Runner,
        analysing: Runner,
        on_change: Callable[[], object],
        on_fault: Callable[[Exception], object],
    ) -> None:
        self._segmenting, self._analysing = segmenting, analysing
        self._on_change, self._on_fault = on_change, on_fault
        self._subject: Subject | None = None
        self._view = Box(0, 0, 0, 0)
        self._agenda: Agenda | None = None
        self._predicted: Predicted | None = None  # the last whole frame
        self._analysed: Analysed | None = None  # of that; a newer may be coming
        self.recent = Recent()
        self._still: Still | None = None
        self._followed: Followed | None = None
        self._is_stale = False  # an analysis is owed
        self._insists = False  # on all of a large stack, for this model
        self.holds_still = False  # objects stay on show until a new model has done all the frame
        self.values: PackedPixels | None = None  # the classes on show
        self.shades: PackedPixels | None = None  # the same, with the analysis's objects shaded
        self.confidence: PackedPixels | None = None
        self.problem: FoveateError | None = None  # why there is none, though there is a model

    @property
    def analysis(self) -> Analysis | None:
        return self._analysed.sight.analysis if self._analysed else None

    @property
    def answer(self) -> Answer | None:
        return self._analysed.answer if self._analysed else None

    @property
    def is_behind(self) -> bool:
        """Whether a newer model's figures are still to come."""
        own, subject = self._analysed, self._subject
        is_old = bool(own and subject and own.model.card.key != subject.model.card.key)
        return is_old or self._segmenting.is_active

    @property
    def is_partial(self) -> bool:
        """Whether only what comes into view is segmented, as there is too much."""
        agenda, subject = self._agenda, self._subject
        is_part = agenda and not agenda.is_done and agenda.wanted is not None
        return bool(is_part and subject and _is_large(subject))

    @property
    def is_settled(self) -> bool:
        return self.values is not None and not self.is_busy

    @property
    def is_busy(self) -> bool:
        return self._segmenting.is_active or self._analysing.is_active

    def shown_by(self, model: Model) -> Shown | None:
        """The last analysis of the frame, if it is of this model's prediction."""
        subject, own = self._subject, self._predicted
        if subject and own and own.last and own.model.card.key == model.card.key:
            return Shown(subject.image.key, own.last[0])
        return None

    @property
    def editable(self) -> Sight | None:
        """What the user sees, for an edit to go by. None while tiles are replacing it."""
        subject, values = self._subject, self.values
        if self._analysed and self._analysed.sight.analysis.classes is values:
            return self._analysed.sight
        if subject and values and subject.rules.is_by_pixel and not self._segmenting.is_active:
            return Sight(Analysis(subject.frame, values, subject.rules), subject.edits)
        return None

    def follow(
        self, subject: Subject | None, still: Still | None = None, followed: Followed | None = None
    ) -> None:
        """Call it whenever anything may have changed. Only what has is worked out again. A movie
        may have the frame ready as a `still`, and its tracks give the objects their colours."""
        old, self._subject = self._subject, subject
        taken, self._still = self._still, still
        self._is_stale |= followed is not self._followed
        self._followed = followed
        if subject and still:
            if still is not taken:
                self._take(subject, still)
            return
        if not (old and subject and old.place == subject.place):
            old = None
            self._clear()
        if subject is None:
            self.recent = Recent()
            return
        is_bare = taken and not taken.prediction
        if old is None or old.model.card.key != subject.model.card.key or is_bare:
            self._begin(subject)
        self._is_stale |= bool(old and (old.rules, old.edits) != (subject.rules, subject.edits))
        self._go_on()

    def look_at(self, view: Box) -> None:
        self._view = view
        self._go_on()

    def insist(self) -> None:
        """Do all of a large stack."""
        self._insists = True
        self._go_on()
        self._on_change()

    def _clear(self, problem: FoveateError | None = None) -> None:
        """An earlier model's result must not pass for this one's."""
        self._segmenting.drop()
        self._analysing.drop()
        self._agenda = self._predicted = self._analysed = None
        self.values = self.shades = self.confidence = None
        self.problem, self._is_stale = problem, False
        self._on_change()

    def _take(self, subject: Subject, still: Still) -> None:
        self._segmenting.drop()
        self._analysing.drop()
        own, prediction = still.analysis, still.prediction
        self._predicted = Predicted(own.frame, subject.model, prediction) if prediction else None
        again = self._predicted.again(own.rules) if self._predicted else None
        sight = Sight(own, subject.edits, again)
        self._analysed = Analysed(subject.model, sight, still.shades, still.answer)
        self.values, self.shades = own.classes, still.shades
        self.confidence = prediction.confidence if prediction else None
        self._agenda, self.problem, self._is_stale = None, None, False
        self._on_change()

    def _begin(self, subject: Subject) -> None:
        self._segmenting.drop()
        self._agenda, self.problem, self._insists = None, None, False
        known = self.recent.of(subject.model).get(subject.place)
        if known and (subject.is_final or not subject.is_stack):
            self._adopt(subject, known)
            self.confidence = known.confidence
            return
        self._agenda = Agenda(subject.frame, _cell_shape(subject))
        if _is_large(subject) and self.values and self.confidence and not self._holds(subject):
            self._forget_prediction()
            seen, self._analysed, self._is_stale = Cell(subject.plane, self._view), None, True
            self.values = self.shades = seen.part(self.values)
            self.confidence = seen.part(self.confidence)

    def _adopt(self, subject: Subject, prediction: Prediction) -> None:
        self._predicted, self._is_stale = Predicted(subject.frame, subject.model, prediction), True
        self.recent.keep(subject, prediction)

    def _forget_prediction(self) -> None:
        self._analysing.drop()
        self._predicted = None

    def _go_on(self) -> None:
        if (subject := self._subject) is None or self._still:
            return
        if agenda := self._agenda:
            agenda.view, agenda.wanted = Cell(subject.plane, self._view), self._wanted(subject)
            if not self._segmenting.is_active and agenda.count():
                self._segment(subject, agenda)
        if self._is_stale and (subject.is_final or self.holds_still or not subject.is_stack):
            self._analyse(subject)

    def _wanted(self, subject: Subject) -> Box | None:
        """Of the plane on show; None for all of the frame."""
        has_objects = not subject.rules.is_by_pixel
        if subject.is_stack:
            is_usual = subject.is_final and not _is_large(subject)
            is_whole = is_usual or self._insists or (self.holds_still and has_objects)
        else:
            is_whole = has_objects or not _is_large(subject)
        if is_whole:
            return None
        return self._view if subject.area > LARGE else Box.of(subject.image.image.shape)

    def _segment(self, subject: Subject, agenda: Agenda) -> None:
        def job(work: Work) -> Prediction | None:
            return agenda.serve(subject, partial(self._segmenting.post, work, self._arrived), work)

        def done(prediction: Prediction | None) -> None:
            if prediction:
                self._adopt(subject, prediction)
            self._go_on()
            self._on_change()

        self._segmenting.run("Segmenting", job, done, self._fail, self._stopped)

    def _arrived(self, cell: Cell, values: PackedPixels, confidence: PackedPixels) -> None:
        assert self._subject
        self.confidence = cell.renewed(self.confidence, confidence)
        if not self._holds(self._subject):
            if self._subject.is_stack and self._predicted:  # its analysis would cover this
                self._forget_prediction()
            self.values = cell.renewed(self.values, values)
            self.shades = cell.renewed(self.shades, values)
        self._on_change()

    def _holds(self, subject: Subject) -> bool:
        """Whether the last result stays until the next is analysed. It does on a small plane too,
        where specks would only flash up."""
        is_wanted = self.holds_still or (subject.area <= SMALL and not subject.is_stack)
        return is_wanted and self._analysed is not None and not subject.rules.is_by_pixel

    def _analyse(self, subject: Subject) -> None:
        """An edit shows at once on the last prediction, though a newer one is on its way."""
        rules, edits, followed = subject.rules, subject.edits, self._followed
        if predicted := self._predicted:
            if predicted.model.card.key != subject.model.card.key:
                rules = subject.project.rules_for(subject.project.in_step(predicted.model))

            def job(work: Work) -> Analysed | PackedPixels:
                return predicted.analysed(rules, edits, work, followed)
        elif (agenda := self._agenda) and not self._segmenting.is_active:

            def job(work: Work) -> Analysed | PackedPixels:
                return by_pixel(subject.frame, agenda.gathering.prediction, rules, edits)
        else:
            return

        def done(found: Analysed | PackedPixels) -> None:
            if isinstance(found, Analysed):
                self.values, self.shades = found.sight.analysis.classes, found.shades
                self._analysed = found
            else:
                self.values, self.shades, self._analysed = found, found, None
            self._on_change()

        self._is_stale, is_slow = False, subject.size > SMALL and not subject.rules.is_by_pixel
        self._analysing.run("Finding objects" * is_slow, job, done, self._fail, self._stopped)

    def _stopped(self) -> None:
        self._clear(FoveateError(CANCELLED))

    def _fail(self, error: Exception) -> None:
        self._clear(error if isinstance(error, FoveateError) else None)
        if not isinstance(error, FoveateError):
            self._on_fault(error)


def _cell_shape(subject: Subject) -> Shape:
    """Small cells show sooner. But the learned N-tree reads far around each, so its cells are as
    large as leaves one for each thread."""
    card, whole = subject.model.card, Box.of(subject.image.image.shape)
    small, large = (side * card.coarseness for side in (512, 1024))
    if subject.area > SMALL:
        return large, large
    shapes = [(large, large), (small, large)] * bool(card.findings)
    return next((s for s in shapes if len(whole.tiles(*s)) >= usual_threads()), (small, small))


def _is_large(subject: Subject) -> bool:
    return subject.size > (LARGE_STACK if subject.is_stack else LARGE)
