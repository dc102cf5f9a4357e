"""What all forms of plot share. Each is plain numbers and words, and draws itself in matplotlib."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np

from foveate_core.viewing.names import shortened, told_apart

# Okabe and Ito's, less the yellow that paper hides; then Tol's.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#999933")
DASHES = ("-", "--", ":", "-.")
GREY = "#8a8d92"
MOST_NAMED = len(COLOURS) * len(DASHES)  # in a legend
MANY = 3000  # points, past which an SVG holds them as a picture
DOTS_AT_ONCE, STEPS_AT_ONCE = 20_000, 3000  # that take about 20 ms to draw
LETTER, LINE = 0.075, 0.16  # inches, about
Axes = Any  # matplotlib is slow to import, so only drawing.py does


class Series(NamedTuple):
    name: str  # in the legend, unless it is empty
    colour: str
    x: np.ndarray
    y: np.ndarray
    tags: np.ndarray  # by which the maker knows each point
    dashes: str = "-"


class Spots(NamedTuple):
    """Places that can be clicked."""

    axes: Axes
    x: np.ndarray
    y: np.ndarray
    tags: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Chart:
    across: str = ""
    upward: str = ""
    legend: str = ""  # its title
    series: Sequence[Series] = ()
    marked: Sequence[int] = ()  # the tags of points that are to be checked
    logs: tuple[bool, bool] = False, False
    reach = 1  # how far from a spot a click counts, in the size of a dot

    @property
    def is_empty(self) -> bool:
        return not any(np.isfinite(each.y).any() for each in self.series)

    @property
    def is_wide(self) -> bool:
        """Whether it needs a page's whole width."""
        return sum(bool(each.name) for each in self.series) > 8

    def draw(self, figure: Any, ink: str) -> list[Spots]:
        axes = figure.subplots()
        for scale, is_log in zip((axes.set_xscale, axes.set_yscale), self.logs, strict=True):
            scale("log" if is_log else "linear")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(tick_words(axis))
            axis.set_minor_formatter("")
            if axis.get_scale() == "linear":
                axis.get_major_locator().set_params(steps=[1, 2, 5, 10])
        width, height = figure.get_size_inches()
        axes.set_xlabel(wrapped(self.across, width - 1))
        axes.set_ylabel(wrapped(self.upward, 0.78 * height))
        keys = {name: key for name, key in self._plot(axes, ink) if name}
        spots = self._spots(axes)
        if len(self.marked):
            x, y, tags = (np.concatenate(each) for each in list(zip(*spots, strict=True))[1:])
            own = np.isin(tags, self.marked) & np.isfinite(y)
            look = {"ms": self._dot + 4, "mfc": "none", "mec": ink, "mew": 0.8}
            keys |= {"To check": axes.plot(x[own], y[own], "o", **look)[0]} if own.any() else {}
        if 0 < len(keys) <= MOST_NAMED + 1:
            box = figure.legend(
                keys.values(),
                told_apart(list(keys), 26),
                title=shortened(self.legend, 26) if keys.keys() != {"To check"} else None,
                loc="outside right upper",
                ncols=ceil(len(keys) / max(int((height - 0.5) / 0.185), 1)),
                alignment="left",
            )
            for name, key in zip(keys, box.legend_handles, strict=True):
                key.set_alpha(1)
                if name != "To check" and hasattr(key, "set_markersize"):
                    key.set_markersize(5)
        return spots

    def _plot(self, axes: Axes, ink: str) -> list[tuple[str, Any]]:
        """Returns the legend's entries."""
        raise NotImplementedError

    def _spots(self, axes: Axes) -> list[Spots]:
        return [Spots(axes, each.x, each.y, each.tags) for each in self.series]

    @property
    def _points(self) -> int:
        return sum(len(each.x) for each in self.series)

    @property
    def _dot(self) -> float:
        return 5.5 if self._points <= 150 else 3.5 if self._points <= MANY else 2

    def _dots(self, axes: Axes, of: Series) -> Any:
        is_many = self._points > MANY
        look = {"c": of.colour, "ms": self._dot, "mew": 0, "alpha": 0.4 if is_many else 0.85}
        return in_parts(axes, of, DOTS_AT_ONCE, marker="o", ls="", rasterized=is_many, **look)

    def _from_zero(self, axes: Axes) -> None:
        """An axis that is cut short makes any difference look large."""
        if not any((each.y < 0).any() for each in self.series):
            top = axes.dataLim.y1 * 1.08 or 1
            axes.set_ylim(min(0, axes.dataLim.y0) - 0.025 * top, top)


def in_parts(axes: Axes, of: Series, size: int, **look: Any) -> Any:
    """Plots a series, and returns its key. matplotlib holds the GIL while it draws each part. A
    line is cut only at a gap."""
    cuts = np.flatnonzero(np.isnan(of.x + of.y)) if look["ls"] else np.arange(len(of.x))
    cuts = cuts[np.diff(cuts // size, prepend=0) > 0]
    parts = zip(np.split(of.x, cuts), np.split(of.y, cuts), strict=True)
    key, *_ = (axes.plot(x, y, **look)[0] for x, y in parts)
    return key


def look_of(number: int) -> tuple[str, str]:
    """A colour and dashes that none of the first series share."""
    return COLOURS[number % len(COLOURS)], DASHES[number // len(COLOURS) % len(DASHES)]


def tick_words(axis: Any) -> Callable[[float, object], str]:
    """With thousands apart, never a power in a corner, and equally many decimals."""

    def worded(value: float, _: object) -> str:
        marks = [value] if axis.get_scale() == "log" else axis.get_majorticklocs()
        decimals = max(len(f"{each:.10f}".rstrip("0").partition(".")[2]) for each in marks)
        return f"{round(value, 10) + 0:,.{decimals}f}".replace("-", "−")

    return worded


def wrapped(words: str, inches: float) -> str:
    """Before a unit or after a subject, if that is enough."""
    most = max(int(inches / LETTER), 8)
    for gap in re.finditer(r"(?<=:) | (?=\(|at )", words) if len(words) > most else ():
        if max(gap.start(), len(words) - gap.end()) <= most:
            return f"{words[: gap.start()]}\n{words[gap.end() :]}"
    return fill(words, most, max_lines=3, placeholder="…")
