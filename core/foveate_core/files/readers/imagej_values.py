"""ImageJ's value calibration, which is also how it stores signed 16-bit images."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval
from tifffile import PHOTOMETRIC, TiffPage

from foveate_core.files.readers.limits import Unreadable
from foveate_core.files.readers.units import number

NONE, DENSITY = 20, 21
# By ImageJ's number for each. They take the stored values and the coefficients.
_CURVES: dict[int, Callable[..., np.ndarray]] = {
    **dict.fromkeys(range(4), lambda x, *c: polyval(x, c)),
    4: lambda x, a, b: a * np.exp(b * x),
    5: lambda x, a, b: a * x**b,
    6: lambda x, a, b: a * np.log(b * x),
    7: lambda x, a, b, c, d: d + (a - d) / (1 + (x / c) ** b),
    8: lambda x, a, b, c, d: np.where(x > a, b * (x - a) ** c * np.exp((a - x) / d), 0),
    9: lambda x, a, b, c: a + b * np.log(x - c),
    10: lambda x, a, b, c, d: np.where(x > a, c * ((a - x) / (x - d)) ** (1 / b), 0),
    11: lambda x, a, b, c: a * np.exp(-b * x) + c,
    12: lambda x, a, b, c, d: a + (b - a) * np.exp(-((x - c) ** 2) / (2 * d**2)),
    13: lambda x, a, b, c: a * (1 - np.exp(-b * x)) + c,
    DENSITY: lambda x: np.log10(255 / np.maximum(x, 0.5)),
}


def value_table(said: dict[str, Any], page: TiffPage) -> np.ndarray | None:
    """What each stored number stands for, if the file's description gives a curve."""
    curve = said.get("cf", NONE)
    terms = [number(said[key]) for k in range(5) if (key := f"c{k}") in said]
    if curve == NONE or page.dtype not in ("u1", "u2") or (len(terms) < 2 and curve != DENSITY):
        return None
    stored = np.arange(2 ** (8 * np.dtype(page.dtype).itemsize), dtype=float)
    if curve not in _CURVES:
        raise Unreadable(
            "its values are calibrated by a curve that Foveate does not know. In ImageJ, choose "
            "Image ▸ Type ▸ 32-bit, and save it again."
        )
    with np.errstate(all="ignore"):
        if curve == DENSITY:
            is_inverted = page.photometric == PHOTOMETRIC.MINISWHITE
            table = _CURVES[curve](255 - stored if is_inverted else stored)
        else:
            table = _CURVES[curve](stored, *terms)
        is_known = np.isfinite(table.astype(np.float32))
    if np.array_equal(table, stored):
        return None
    if np.array_equal(table, stored - 2**15):
        return table.astype(np.int16)
    table = np.interp(stored, stored[is_known], table[is_known])  # such as the logarithm of 0
    return (table.clip(0) if said.get("zeroclip") else table).astype(np.float32)
