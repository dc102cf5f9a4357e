"""Lengths and times, however a file spells them."""

import math
from typing import NamedTuple

_LENGTHS = {
    1e-6: "pm picometer picometre",
    1e-4: "å angstrom ångström \\u00c5 \\u212b",
    1e-3: "nm nanometer nanometre",
    1.0: "um μm âμm μ \\u00b5m \\u03bcm micron micrometer micrometre",
    1e3: "mm millimeter millimetre",
    1e4: "cm centimeter centimetre",
    25400.0: "inch inche in",
    1e6: "m meter metre",
}
_TIMES = {
    1e-6: "us μs \\u00b5s usec microsecond",
    1e-3: "ms msec millisecond",
    1.0: "s sec second",
    60.0: "min minute",
    3600.0: "h hr hour",
    86400.0: "d day",
}
_MICRONS, _SECONDS = (
    {word: factor for factor, words in spellings.items() for word in words.split()}
    for spellings in (_LENGTHS, _TIMES)
)


class Steps(NamedTuple):
    """Between pixels and slices in micrometres, and between frames in seconds."""

    x: float | None = None
    y: float | None = None
    z: float | None = None
    time: float | None = None


def number(written: object) -> float:
    """With a decimal point or a decimal comma. NaN if it is no number."""
    try:
        return float(written.replace(",", ".") if isinstance(written, str) else written)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return math.nan


def microns(length: object, unit: object) -> float | None:
    return _positive(abs(number(length)) * _factor(unit, _MICRONS))


def seconds(time: object, unit: object = "s") -> float | None:
    return _positive(moment(time, unit))


def moment(time: object, unit: object = "s") -> float:
    """In seconds on a clock that may begin anywhere. NaN if it is unknown."""
    return number(time) * _factor(unit, _SECONDS)


def _factor(unit: object, known: dict[str, float]) -> float:
    word = str(unit).strip().casefold()
    return known.get(word) or known.get(word.removesuffix("s"), math.nan)


def _positive(value: float) -> float | None:
    return value if 0 < value < math.inf else None
