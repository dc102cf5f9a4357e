"""The movie on show, segmented frame by frame in the background, and then tracked.

Once it has settled, its tracks are exactly those that a batch gives.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from foveate_core.analysis.tracking.follow import follow
from foveate_core.errors import FoveateError
from foveate_core.jobs.live.followed import Followed
from foveate_core.jobs.live.runner import Runner
from foveate_core.jobs.live.stills import Still
from foveate_core.jobs.live.subject import Subject
from foveate_core.models.prediction import Prediction
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.frames import Frame, frames_of
from foveate_core.project.edits import Edits
from foveate_core.project.model import Model
from foveate_core.project.rules import Rules
from foveate_core.project.sets import FrameKey
from foveate_core.work import Work

ROOM = 400 * 2**20  # pixels; a larger movie keeps no predictions, and is not made ready to play
CANCELLED = "Tracking was cancelled."


class _Wish(NamedTuple):
    """All that a movie's objects depend on."""

    model: str
    rules: Rules
    edits: Edits

    @classmethod
    def of(cls, subject: Subject) -> "_Wish":
        return cls(subject.model.card.key, subject.rules, subject.edits)


class Movie:
    def __init__(
        self,
        segmenting: Runner,
        correcting: Runner,
        on_change: Callable[[], object],
        on_fault: Callable[[Exception], object],
    ) -> None:
        self._segmenting, self._correcting = segmenting, correcting
        self._on_change, self._on_fault = on_change, on_fault
        self._subject: Subject | None = None  # while it is a movie
        self.forget()

    def forget(self) -> None:
        self._segmenting.drop()
        self._correcting.drop()
        self._place: Hashable = None
        self._stills: dict[int, Still] = {}  # by their first planes, and not yet tracked
        self._followed: Followed | None = None
        self._begun: _Wish | None = None  # under way, or ended in any way
        self._settled: _Wish | None = None
        self._correction: object = None  # under way
        self._problem, self._is_due = "", False

    @property
    def followed(self) -> Followed | None:
        """The last tracks of the movie on show. They stay while newer ones are on their way."""
        return self._followed if self._subject and self._subject.rules.is_tracked else None

    @property
    def is_current(self) -> bool:
        subject, own = self._subject, self.followed
        return bool(
            subject
            and own
            and (self._settled, own.tracks.fates) == (_Wish.of(subject), subject.image.fates)
        )

    @property
    def is_running(self) -> bool:
        return self._segmenting.is_active

    @property
    def is_coming(self) -> bool:
        """Whether frames are still to be worked out, now or after a hold."""
        return self._is_due or self.is_running

    @property
    def problem(self) -> str:
        """Why it has stopped short."""
        return self._problem if self._subject and self._begun == _Wish.of(self._subject) else ""

    def still(self, plane: int) -> Still | None:
        """Of the frame that holds a plane, if nothing in it is left to work out."""
        if (subject := self._subject) is None:
            return None
        own = self._stills.get(Frame.at(subject.image.image, plane).plane)
        if not (own and own.shows(*_Wish.of(subject))):
            return None
        return self.followed.version_of(own) if self.followed else own

    def predictions(self, model: Model) -> dict[FrameKey, Prediction]:
        """Those that it has kept."""
        return {
            (self._place, each.analysis.frame.planes): each.prediction
            for each in self._stills.values()
            if each.prediction and each.model == model.card.key
        }

    def follow(self, subject: Subject | None, is_playing: bool, is_held: bool) -> None:
        """Call it whenever anything may have changed. While it `is_held`, it leaves the processor
        to what the user is waiting for. It keeps its work while other images are looked at."""
        self._subject = subject = subject if subject and subject.is_movie else None
        if subject and subject.image.appearance != self._place:
            self.forget()
            self._place = subject.image.appearance
        is_wanted = subject and (subject.rules.is_tracked or (is_playing and _is_small(subject)))
        wish = _Wish.of(subject) if subject and is_wanted and not is_held else None
        if self.is_running and wish != self._begun:
            self._segmenting.drop()
            self._begun = None
        if subject and wish and wish != self._begun:
            self._begin(subject, wish)
        self._is_due = bool(subject and is_wanted and _Wish.of(subject) != self._begun)
        self._correct()

    def go_on(self) -> None:
        """After a cancel or a failure. It starts with the next `follow`."""
        self._begun = None

    def _begin(self, subject: Subject, wish: _Wish) -> None:
        self._begun, self._problem = wish, ""
        old, earlier, runner = dict(self._stills), self._followed, self._segmenting
        frames, first = list(frames_of(subject.image.image)), subject.frame.plane
        is_new = any(
            each.plane not in old or old[each.plane].model != wish.model for each in frames
        )
        share = (0.9 if is_new else 0.3) if wish.rules.is_tracked else 1

        def job(work: Work) -> tuple[dict[int, Still], Followed | None]:
            segmenter, is_kept = Segmenter(subject.model), _is_small(subject)

            def still(frame: Frame, own: Work) -> Still:
                known = old.get(frame.plane)
                new = Still.of(segmenter, frame, *wish[1:], known, is_kept, own)
                if new is not known:
                    if earlier and wish.rules.is_tracked:  # so that the colours do not jump
                        new = new.tinted(earlier.tints_for(new.analysis), own)
                    old[frame.plane] = new
                    runner.post(work, self._arrived, new)
                return new

            onward = sorted(frames, key=lambda each: each.plane < first)
            list(work.part(0, share).spread(still, onward))
            if not wish.rules.is_tracked:
                return old, None
            stills, middle = [old[each.plane] for each in frames], (share + 1) / 2
            analyses = [each.analysis for each in stills]
            tracks = follow(analyses, subject.image.fates, work.part(share, middle))
            return old, Followed.of(tracks, stills, work.part(middle, 1))

        def done(found: tuple[dict[int, Still], Followed | None]) -> None:
            self._correcting.drop()
            (self._stills, self._followed), self._settled, self._correction = found, wish, None
            self._correct()
            self._on_change()

        title = "Tracking" if wish.rules.is_tracked else "Segmenting the movie"
        runner.run(title, job, done, self._fail, lambda: self._fail(FoveateError(CANCELLED)))

    def _arrived(self, still: Still) -> None:
        self._stills[still.analysis.frame.plane] = still
        self._on_change()

    def _correct(self) -> None:
        """It reads no pixels, so it goes on while all else is held."""
        own, subject = self.followed, self._subject
        if own is None or subject is None or subject.image.fates == own.tracks.fates:
            self._correcting.drop()
            self._correction = None
        elif subject.image.fates != self._correction:
            self._correction = fates = subject.image.fates

            def done(new: Followed) -> None:
                self._followed = new
                self._on_change()

            self._correcting.run("", lambda work: own.corrected(fates, work), done, self._fail)

    def _fail(self, error: Exception) -> None:
        self._problem = str(error) if isinstance(error, FoveateError) else "Tracking failed."
        self._on_change()
        if not isinstance(error, FoveateError):
            self._on_fault(error)


def _is_small(subject: Subject) -> bool:
    image = subject.image.image
    return image.planes * image.shape[0] * image.shape[1] <= ROOM
