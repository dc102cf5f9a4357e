"""Each replicate's figure, and each group's mean and spread. Only replicates are ever n."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from foveate_core.files.names import natural
from foveate_core.jobs.batch.overview import Entry, Failure
from foveate_core.jobs.batch.reporting.pooling import Amounts, Clock
from foveate_core.jobs.groups.samples import Sample, Samples, doubts_about
from foveate_core.project.counting import Tag
from foveate_core.words import listed, some_of


@dataclass
class Members:
    """Images, by their names."""

    measured: list[str] = field(default_factory=list)
    marked: list[str] = field(default_factory=list)  # to be checked; they are measured too
    failed: list[str] = field(default_factory=list)

    @property
    def counts(self) -> tuple[int, int, int]:
        return len(self.measured), len(self.marked), len(self.failed)

    def without(self, names: Container[str]) -> "Members":
        measured, marked = (
            [n for n in own if n not in names] for own in (self.measured, self.marked)
        )
        return Members(measured, marked, self.failed)


class Spread(NamedTuple):
    """Of a group's replicates, at each moment. NaN where there are too few."""

    n: np.ndarray
    mean: np.ndarray
    sd: np.ndarray

    @classmethod
    def of(cls, figures: np.ndarray) -> "Spread":
        """From (replicates, moments)."""
        n = np.isfinite(figures).sum(0)
        mean = np.nansum(figures, 0) / np.where(n > 0, n, np.nan)
        squares = np.nansum((figures - mean) ** 2, 0)
        return cls(n, mean, np.sqrt(squares / np.where(n > 1, n - 1, np.nan)))

    @property
    def sem(self) -> np.ndarray:
        return np.asarray(self.sd / np.sqrt(np.maximum(self.n, 1)))


class Replicates:
    def __init__(
        self, entries: Sequence[Entry], failures: Sequence[Failure], samples: Samples, clock: Clock
    ) -> None:
        self._samples, self._clock = samples, clock
        self._sizes = {each.image.name: each.image.pixel_size for each in entries}
        movies = {each.image.name: each.image for each in entries if each.image.tracks}
        self._are_timed = [bool(each.seconds[-1]) for each in movies.values()]
        marked = dict.fromkeys(each.image.name for each in entries if each.record.remarks)
        self.all = Members([*self._sizes], [*marked], [each.name for each in failures])
        drawn: dict[Tag, set[str]] = {}
        for each in entries:
            for region in each.regions:
                drawn.setdefault(region, set()).add(each.image.name)
        # The images that have no part in a region's figures.
        self.lacking: dict[Tag | None, set[str]] = {
            region: self._sizes.keys() - own for region, own in drawn.items()
        }
        found: dict[Sample | None, Members] = {}
        groups: dict[str | None, Members] = {}
        for role, names in vars(self.all).items():
            for name in names:
                sample = samples.of(name)
                getattr(found.setdefault(sample, Members()), role).append(name)
                getattr(groups.setdefault(sample and sample[0], Members()), role).append(name)
        self.strays = found.get(None, Members())
        self.groups = {name: groups[name] for name in samples.ordered(filter(None, groups))}
        ranks = {name: rank for rank, name in enumerate(self.groups)}
        order = sorted(filter(None, found), key=lambda s: (ranks[s[0]], natural(s.replicate)))
        self.members = {each: found[each] for each in order}
        places = {name: k for k, own in enumerate(self.members.values()) for name in own.measured}
        self.of_frames = np.array([places.get(each.image.name, -1) for each in entries], int)
        self.treatments = np.array([ranks[each.treatment] for each in order], int)

    def figures(self, amounts: Amounts) -> np.ndarray:
        """(replicates, moments). Slices and images are pooled, and time points never are."""
        clock, count = self._clock, len(self.members)
        pools = np.where(self.of_frames < 0, -1, self.of_frames * len(clock.times) + clock.moments)
        return amounts.pooled(pools, count * len(clock.times)).reshape(count, len(clock.times))

    def spreads(self, figures: np.ndarray) -> dict[str, Spread]:
        return {g: Spread.of(figures[self.treatments == k]) for k, g in enumerate(self.groups)}

    @cached_property
    def doubts(self) -> list[str]:
        """What suggests that the groups are not as they were meant, or unfit to be pooled."""
        doubts = doubts_about(self._samples, [*self.all.measured, *self.all.failed])
        sizes = Counter(size and f"{size.x * size.y:.3g}" for size in self._sizes.values())
        if len(sizes) > 1:
            doubts.append(
                f"{sizes[None]:,} of {sizes.total():,} images have no pixel size, so figures in µm "
                "and mm leave them out."
                if sizes[None]
                else "The images differ in pixel size, so compare µm and not pixels."
            )
        if 0 < (untimed := sum(not each for each in self._are_timed)) < len(self._are_timed):
            doubts.append(
                f"{untimed:,} of {len(self._are_timed):,} movies have no time between frames, so "
                "speeds are compared for each frame and not for each minute."
            )
        return doubts

    def exceptions(self, most: int = 3) -> Iterator[str]:
        """The images that a reader of the figures must know of."""
        if names := self.all.failed:
            yield f"Failed, and so left out: {len(names):,} ({some_of(names, most)})."
        if names := self.all.marked:
            yield f"Marked to check, and included: {len(names):,} ({some_of(names, most)})."
        for region, own in self.lacking.items():
            if region and (names := sorted(own, key=natural)):
                some = f"{len(names):,} ({some_of(names, most)})"
                yield f"Without {region.name}, and so left out of its figures: {some}."

    def methods(self) -> Iterator[str]:
        samples, grouping = self._samples, self._samples.grouping
        if not self.members:
            return
        when = ", at each time point" * (len(self._clock.times) > 1)
        source = f', with the sample sheet "{grouping.sheet.name}"' if grouping.sheet else ""
        by = f"grouped by {samples.treatment_title}" if grouping.treatment else "one group"
        having = np.bincount(self.treatments, [bool(m.measured) for m in self.members.values()])
        sizes = [f"{n:,.0f} for {name}" for name, n in zip(self.groups, having, strict=True)]
        n = listed(sizes) if 1 < len(sizes) <= 12 else f"{having.sum():,.0f} in all"
        yield (
            f"Images were {by}{source}. Each {samples.replicate_title} was one replicate (n = {n})."
        )
        yield (
            "Within a replicate, percentages and densities were worked out from the summed areas "
            "or counts of its images, means were taken over all of its objects, and counts and "
            f"areas were averaged over its images{when}. Groups "
            "are given as the mean and standard deviation of their replicates, which have equal "
            "weight."
        )
        total, (_, marked, failed) = len(self.all.measured) + len(self.all.failed), self.all.counts
        fates = {
            "could not be measured": failed,
            "belonged to no group": len(self.strays.measured),
            "had been marked for checking and stayed in": marked - len(self.strays.marked),
        }
        if told := [f"{count:,} {fate}" for fate, count in fates.items() if count]:
            yield f"Of {total:,} images, {listed(told)}."
