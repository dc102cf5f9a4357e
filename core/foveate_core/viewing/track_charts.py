"""The forms of plot for tracks. A series holds many lines, with NaN between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from foveate_core.project.classes import rgb_of
from foveate_core.viewing.charts import MANY, STEPS_AT_ONCE, Axes, Chart, Series, in_parts


@dataclass(frozen=True, kw_only=True)
class Traces(Chart):
    """The first `faint` series lie behind the others."""

    faint: int = 0
    median: Series | None = None
    is_counted: bool = False  # along its axis of time

    @property
    def is_wide(self) -> bool:
        return True

    def _plot(self, axes: Axes, ink: str) -> list[tuple[str, Any]]:
        keys = self._lines(axes)
        if own := self.median:
            keys.append((own.name, axes.plot(own.x, own.y, c=ink, lw=1.8, zorder=2.5)[0]))
        axes.xaxis.get_major_locator().set_params(integer=self.is_counted)
        return keys

    def _lines(self, axes: Axes, faintness: float = 0.45) -> list[tuple[str, Any]]:
        faint = {"lw": 1.3 * faintness + 0.1, "alpha": faintness}
        bold = {"lw": 1.8, "zorder": 3, "marker": "o", "ms": 3, "mew": 0}
        keys = []
        for k, each in enumerate(self.series):
            look = {**(faint if k < self.faint else bold), "c": each.colour, "ls": each.dashes}
            if k < self.faint and len(each.x) > STEPS_AT_ONCE:  # its parts must not add up
                own, ground = np.divide(rgb_of(each.colour), 255), axes.get_facecolor()[:3]
                look |= {"c": np.average([own, ground], 0, (faintness, 1 - faintness)), "alpha": 1}
            is_many = len(each.x) > 10 * MANY
            keys.append(
                (each.name, in_parts(axes, each, STEPS_AT_ONCE, rasterized=is_many, **look))
            )
        return keys


@dataclass(frozen=True, kw_only=True)
class Paths(Traces):
    """As the image has them: to scale, and with y running down."""

    @property
    def is_wide(self) -> bool:
        return False

    def _plot(self, axes: Axes, ink: str) -> list[tuple[str, Any]]:
        axes.set_aspect(1)
        axes.invert_yaxis()
        return self._lines(axes, 0.8)


@dataclass(frozen=True, kw_only=True)
class Tree(Traces):
    """Time runs down. x only keeps the branches apart."""

    numbers: Sequence[tuple[float, float, str]] = ()  # beside branches, if there is room
    reach = 2

    @property
    def is_wide(self) -> bool:
        return self._width > 30

    @property
    def _width(self) -> float:
        return max(float(np.nanmax(each.x, initial=0)) for each in self.series) + 1

    def _plot(self, axes: Axes, ink: str) -> list[tuple[str, Any]]:
        keys = self._lines(axes, 0.95)
        spare = max(1, (6 - self._width) / 2)
        axes.set(xticks=[], xlim=(-spare, self._width - 1 + spare))
        axes.invert_yaxis()
        axes.spines["bottom"].set_visible(False)
        axes.yaxis.get_major_locator().set_params(integer=self.is_counted)
        letters = max((len(words) for *_, words in self.numbers), default=0)
        room = (axes.figure.get_size_inches()[0] - 1) / self._width  # inches for each branch
        if room > 0.14:
            turn = 0 if room > 0.07 * letters + 0.1 else 90
            look = {"textcoords": "offset points", "va": "top", "fontsize": 7.5, "rotation": turn}
            for x, y, words in self.numbers:
                axes.annotate(words, (x, y), (3, -2), **look)
        return keys
