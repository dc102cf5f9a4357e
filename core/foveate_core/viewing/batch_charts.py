"""The forms of plot for a batch's groups, images and objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from foveate_core.viewing.charts import LETTER, LINE, MANY, Axes, Chart, Series, Spots, wrapped
from foveate_core.viewing.names import told_apart


@dataclass(frozen=True, kw_only=True)
class Scatter(Chart):
    def _plot(self, axes: Axes, ink: str) -> list[tuple[str, Any]]:
        keys = {k: self._dots(axes, self.series[k]) for k in _largest_first(self.series)}
        return [(each.name, keys[k]) for k, each in enumerate(self.series)]


@dataclass(frozen=True, kw_only=True)
class Strip(Chart):
    """Points above names, which lie at 0, 1, 2..."""

    names: Sequence[str]
    bars: Sequence[tuple[float, float, int]] = ()  # for each name: the mean, the SD and n

    @property
    def is_wide(self) -> bool:
        return len(self.names) > 12

    def _plot(self, axes: Axes, ink: str) -> list[tuple[str, Any]]:
        keys = [(each.name, self._dots(axes, each)) for each in self.series]
        if self.bars:
            places, (means, sds, _) = np.arange(len(self.bars)), np.transpose(self.bars)
            axes.hlines(means, places - 0.3, places + 0.3, ink, lw=1.6, zorder=1.5)
            look, own = {"c": ink, "ls": "", "lw": 0.9, "zorder": 1.5}, np.isfinite(sds)
            axes.errorbar(places[own], means[own], sds[own], capsize=5, **look)
        count = len(self.names)
        spare = max(0.6, (4 - count) / 2 + 0.3, count / 60)
        axes.set_xlim(-spare, count - 1 + spare)
        self._from_zero(axes)
        width = axes.figure.get_size_inches()[0] - 0.8 - 1.2 * any(name for name, _ in keys)
        self._name(axes, width / (count - 1 + 2 * spare))
        return keys

    def _name(self, axes: Axes, room: float) -> None:
        """Upright where they fit, or else slanted; with very many, only every so many."""
        sizes = [f"n = {n}" for *_, n in self.bars] or [""] * len(self.names)
        pairs = list(zip(told_apart(self.names, 30), sizes, strict=True))
        words = [word for name, n in pairs for word in (*name.split(), n)]
        if max(map(len, words)) * LETTER < room:
            names = [f"{wrapped(name, room)}\n{n}".strip() for name, n in pairs]
            axes.set_xticks(range(len(names)), names)
            return
        step = ceil(1.15 * LINE / room)
        short = zip(told_apart(self.names[::step], 18), sizes[::step], strict=True)
        names = [name + f" ({n})" * bool(n) for name, n in short]
        look = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(range(0, len(pairs), step), names, **look)
        below = 0.7 * LETTER * max(map(len, names))  # what the slanted names take of the height
        axes.set_ylabel(wrapped(self.upward, 0.78 * axes.figure.get_size_inches()[1] - below / 2))


@dataclass(frozen=True, kw_only=True)
class Lines(Chart):
    """With `means`, each series is a faint line behind its group's mean and SD."""

    means: Sequence[tuple[Series, np.ndarray]] = ()
    is_counted: bool = False  # along its axis

    @property
    def _dot(self) -> float:
        return 2 if self.means or self._points > 150 else 3.5

    def _plot(self, axes: Axes, ink: str) -> list[tuple[str, Any]]:
        look: dict[str, Any] = {"lw": 0.6, "alpha": 0.45} if self.means else {"lw": 1.2}
        look |= {"ms": self._dot, "mew": 0, "marker": "o" if self._points <= MANY else ""}
        keys = [
            (each.name, axes.plot(*_known(each), c=each.colour, ls=each.dashes, **look)[0])
            for each in self.series
        ]
        for each, sd in self.means:
            axes.fill_between(each.x, each.y - sd, each.y + sd, fc=each.colour, alpha=0.14)
            line = axes.plot(*_known(each), c=each.colour, ls=each.dashes, lw=2.2)[0]
            keys.append((each.name, line))
        if self.is_counted:
            axes.xaxis.get_major_locator().set_params(integer=True)
        self._from_zero(axes)
        return keys


@dataclass(frozen=True, kw_only=True)
class Histogram(Chart):
    """Each series has the middles and the heights of the bars."""

    edges: np.ndarray
    reach = 2
    is_counted: bool = False

    def _plot(self, axes: Axes, ink: str) -> list[tuple[str, Any]]:
        keys = [(each.name, self._bars(axes, k)) for k, each in enumerate(self.series)]
        if self.is_counted:
            axes.xaxis.get_major_locator().set_params(integer=True)
        return keys

    @property
    def _is_side_by_side(self) -> bool:
        """Whole numbers have room between them. Otherwise the outlines lie over each other."""
        return (
            self.is_counted
            and np.ptp(self.edges[:2]) == 1
            and len(self.edges) * len(self.series) < 80
        )

    def _middles(self, number: int) -> np.ndarray:
        step = 0.8 * (self.edges[1] - self.edges[0]) / len(self.series) * self._is_side_by_side
        return np.asarray(self.series[number].x + step * (number - (len(self.series) - 1) / 2))

    def _bars(self, axes: Axes, number: int) -> Any:
        own, count = self.series[number], len(self.series)
        if self._is_side_by_side:
            width = 0.8 * (self.edges[1] - self.edges[0]) / count
            return axes.bar(self._middles(number), own.y, width, fc=own.colour)
        fill = axes.stairs(own.y, self.edges, fill=True, fc=own.colour, alpha=0.85)
        if count == 1:
            return fill
        fill.set_alpha(0.3 / count)
        axes.stairs(own.y, self.edges, ec=own.colour, ls=own.dashes, lw=1.4)
        return axes.plot([], c=own.colour, ls=own.dashes, lw=1.4)[0]

    def _spots(self, axes: Axes) -> list[Spots]:
        """All the way up each bar."""
        shares, spots = np.linspace(1, 0, 24)[:, None], []
        for k, each in enumerate(self.series):
            own = np.broadcast_arrays(self._middles(k), each.y * shares, each.tags)
            spots.append(Spots(axes, *(part[:, each.y > 0].ravel() for part in own)))
        return spots


def swarm(values: np.ndarray, span: float) -> np.ndarray:
    """Sideways steps, within ±0.27, that keep the points of like values apart."""
    steps, band = np.zeros(len(values)), list[int]()
    for k in [*np.argsort(values), None]:
        if band and (k is None or not values[k] - values[band[0]] <= span / 28):
            middle_out = sorted(np.arange(len(band)) - (len(band) - 1) / 2, key=abs)
            steps[band], band = np.array(middle_out) * min(0.11, 0.54 / len(band)), []
        band += [] if k is None else [k]
    return steps


def _known(series: Series) -> tuple[np.ndarray, np.ndarray]:
    return series.x[np.isfinite(series.y)], series.y[np.isfinite(series.y)]


def _largest_first(series: Sequence[Series]) -> list[int]:
    """So that the few are not buried."""
    return sorted(range(len(series)), key=lambda k: -len(series[k].x))
