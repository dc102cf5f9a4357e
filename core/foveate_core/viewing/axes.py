"""Round numbers, for scale bars, the axes of plots and the cells of tables."""

from math import ceil, floor, log10


def round_below(most: float) -> float:
    """1, 2 or 5 times a power of ten."""
    power = 10.0 ** floor(log10(most))
    return next(power * digit for digit in (5, 2, 1, 0.5) if power * digit <= most)


def ticks(highest: float) -> list[float]:
    """From 0 to at least `highest`."""
    step = round_below((highest or 1) / 2.5)
    return [step * k for k in range(max(ceil(highest / step), 1) + 1)]


def count_ticks(last: int) -> list[int]:
    """For an axis that counts from 1."""
    if last <= 12:
        return list(range(1, last + 1))
    return sorted({1, *(int(mark) for mark in ticks(last) if 1 <= mark <= last and mark % 1 == 0)})


def scale_bar(step: float | None, longest: float) -> tuple[float, str]:
    """A round length of at most `longest` pixels, each `step` µm wide: in pixels, and in words."""
    length = round_below(longest * (step or 1))
    if step is None:
        return length, f"{length:g} px"
    unit, size = ("mm", 1e3) if length >= 1e3 else ("µm", 1) if length >= 1 else ("nm", 1e-3)
    return length / step, f"{length / size:g} {unit}"


def cell_text(value: object) -> str:
    if isinstance(value, float | int):
        return f"{value:,.1f}" if isinstance(value, float) else f"{value:,}"
    return "–" if value is None else str(value)
