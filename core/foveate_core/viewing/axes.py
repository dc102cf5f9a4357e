"""Round numbers and short captions, for scale bars, the axes of plots and the cells of tables."""

import re
from collections.abc import Callable, Sequence
from math import ceil, floor, isfinite, log10
from numbers import Integral


def round_below(most: float) -> float:
    """1, 2 or 5 times a power of ten."""
    power = 10.0 ** floor(log10(most))
    return next(power * digit for digit in (5, 2, 1, 0.5) if power * digit <= most)


def ticks(highest: float) -> list[float]:
    """From 0 to at least `highest`."""
    step = round_below((highest or 1) / 2.5)
    return [step * k for k in range(max(ceil(highest / step), 1) + 1)]


def count_ticks(last: int) -> dict[int, str]:
    """For an axis that counts from 1."""
    marks = range(1, last + 1) if last <= 12 else (1, *ticks(last))
    return {int(mark): f"{mark:,.0f}" for mark in marks if 1 <= mark <= last and mark % 1 == 0}


def name_ticks(names: Sequence[str], fits: Callable[[str], bool]) -> dict[int, str]:
    """By place from 1: the names less the words that all start or end with, or else numbers."""
    words = [re.split(r"([\W_]+)", name) for name in names]
    for end in (-1, 0):
        while all(own[1:] and own[end] == words[0][end] for own in words):
            for own in words:
                del own[end]
    if all(map(fits, short := ["".join(own) for own in words])):
        return dict(enumerate(short, 1))
    return count_ticks(len(names))


def scale_bar(step: float | None, longest: float) -> tuple[float, str]:
    """A round length of at most `longest` pixels, each `step` µm wide: in pixels, and in words."""
    length = round_below(longest * (step or 1))
    if step is None:
        return length, f"{length:g} px"
    unit, size = ("mm", 1e3) if length >= 1e3 else ("µm", 1) if length >= 1 else ("nm", 1e-3)
    return length / step, f"{length / size:g} {unit}"


def amount(value: float) -> str:
    """To three digits, or else whole."""
    if not isfinite(value):
        return "–"
    is_whole = isinstance(value, Integral) or abs(value) >= 99.95 or not value
    return f"{value:,.0f}" if is_whole else f"{value:#.3g}"


def cell_text(value: object) -> str:
    if isinstance(value, float | int):
        return f"{value:,.1f}" if isinstance(value, float) else f"{value:,}"
    return "–" if value is None else str(value)
