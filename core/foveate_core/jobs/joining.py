"""Which files are one image: those of its channels, and numbered ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.files.channel_sets import FileGroup, grouped
from foveate_core.files.images import open_images
from foveate_core.files.names import readable
from foveate_core.files.numbered import in_series, ways_to_join
from foveate_core.files.series import fits_in
from foveate_core.pixels.box import Box
from foveate_core.project.project import Project
from foveate_core.project.reading import Reading, Serial
from foveate_core.viewing.names import told_apart

FEWEST = 4  # files, for a bare number to suggest a series
SIDE, GRID = 1024, 64  # pixels that are looked at, and the blocks that they are reduced to
ALIKE = 0.15  # correlation; of real pictures, unrelated ones stay under 0.05


def gathered(found: Mapping[Path, Path], reading: Reading) -> list[FileGroup]:
    """`found` gives each file its name."""
    groups = grouped(found, reading.joined)
    return _fitting(groups, in_series(groups, reading.serials))


def _fitting(groups: Sequence[FileGroup], joined: list[FileGroup]) -> list[FileGroup]:
    """Files that are whole movies or stacks already stay apart."""
    whole = {path for each in joined if not _fits(each) for path in each.paths}
    if not whole:
        return joined
    order = {each.paths[0]: k for k, each in enumerate(groups)}
    kept = [each for each in joined if each.paths[0] not in whole]
    apart = [each for each in groups if each.paths[0] in whole]
    return sorted([*kept, *apart], key=lambda each: order[each.paths[0]])


def _fits(group: FileGroup) -> bool:
    try:
        return not group.series or fits_in(open_images(group.paths[:1]), group.series)
    except FoveateError:
        return True  # it is named when the series is opened


class Offer(NamedTuple):
    """A way to join numbered files."""

    serials: tuple[Serial, ...]
    series: list[FileGroup]
    is_likely: bool  # their names or their looks say so
    is_known: bool  # it is the project's way

    @classmethod
    def among(cls, groups: Sequence[FileGroup], project: Project) -> "Offer | None":
        """The likeliest, if there is any."""
        known, found = project.reading.serials, ways_to_join(groups)
        words = {each.word for each in known}
        has_new_words = any(each.word not in {"", *words} for way in found for each in way)
        held = {each.source.paths[0] for each in project.images.values() if each.source.series}
        ways = [*found] if has_new_words or not known else [known, *found]
        found[known] = found.get(known) or in_series(groups, known)

        def is_likely(serials: tuple[Serial, ...]) -> bool:
            series = [each for each in found[serials] if each.series]
            return bool(series) and (
                all(each.word for each in serials)
                or (serials is known and any(str(s.paths[0].absolute()) in held for s in series))
                or _looks_alike(max(series, key=lambda each: len(each.paths)))
            )

        likely = ((serials, True) for serials in ways if is_likely(serials))
        for serials, is_sure in chain(likely, ((serials, False) for serials in ways)):
            if series := [each for each in _fitting(groups, found[serials]) if each.series]:
                return cls(serials, series, is_sure, serials is known)
        return None

    @property
    def is_settled(self) -> bool:
        return self.is_known and self.is_likely

    def was_declined_in(self, project: Project) -> bool:
        """Whether it holds most of a series' files as images of their own."""
        sources = (each.source for each in project.images.values() if not each.source.series)
        held = {path for source in sources for path in source.paths}
        own = ([str(path.absolute()) in held for path in each.paths] for each in self.series)
        return any(2 * sum(each) > len(each) for each in own)

    @property
    def axes(self) -> str:
        """Along which the files differ: T, Z or TZ."""
        own = [each.series for each in self.series if each.series]
        return "T" * any(s.frames > 1 for s in own) + "Z" * any(s.slices > 1 for s in own)

    def along(self, axes: str) -> tuple[Serial, ...]:
        """A lone number may count either."""
        if axes == self.axes or len(self.axes) > 1:
            return self.serials
        return tuple(replace(each, axis=axes) for each in self.serials if each.axis == self.axes)

    def kept_in(self, reading: Reading, axes: str) -> Reading:
        """With these files joined `along` some axes, or kept apart if there are none."""
        new = self.along(axes) if axes else ()
        if self.is_known:
            return replace(reading, serials=new)
        # Other words stay, but a bare number would fit these files too.
        words = {"", *(each.word for each in self.serials)}
        old = (each for each in reading.serials if each.word not in words)
        return replace(reading, serials=(*new, *old))

    def __str__(self) -> str:
        first, count = self.series[0], len(self.series)
        absent = sum(len(each.series.absent) for each in self.series if each.series)
        files = sum(len(each.paths) for each in self.series)
        start, end = told_apart([readable(first.paths[k].name) for k in (0, -1)], 32)
        series = f"{count:,} series, the first" if count > 1 else "a series"
        lack = f" {absent:,} {'is' if absent == 1 else 'are'} missing." * bool(absent)
        return f"{files:,} numbered files form {series} from “{start}” to “{end}”.{lack}"


def _looks_alike(group: FileGroup) -> bool:
    """Whether its middle files show one place, as frames do and a plate's wells do not."""
    assert group.series
    files = list(group.series.placed(group.paths).values())
    if len(files) < FEWEST:
        return False
    try:
        looks = [_look(own[0]) for own in files[max(len(files) // 2 - 2, 0) :][:FEWEST]]
        return bool(np.median([np.vdot(*pair) for pair in pairwise(looks)]) > ALIKE)
    except (FoveateError, ValueError):  # of different sizes
        return False


def _look(path: Path) -> np.ndarray:
    image = open_images([path])[0]
    corner = (max(side - SIDE, 0) // 2 for side in image.shape)
    box = Box(0, 0, SIDE, SIDE).moved(*corner).clipped(Box.of(image.shape))
    grey = image.pixels.read(image.planes // 2, box).mean(0, np.float32)
    step = -(-max(box.shape) // GRID)
    small = _blurred(np.nan_to_num(grey, posinf=0, neginf=0), step / 2, step)
    detail = small - _blurred(small, GRID / 16, 1)  # uneven light is alike in any two
    return detail / max(np.linalg.norm(detail), 1e-30)


def _blurred(values: np.ndarray, sigma: float, step: int) -> np.ndarray:
    """At every so many pixels. Importing scipy for this would delay each batch."""
    for _ in range(2):
        places = np.arange(len(values))
        weights = np.exp(-(((places[::step, None] - places) / sigma) ** 2) / 2)
        values = (weights @ values / weights.sum(1, keepdims=True)).T
    return values
