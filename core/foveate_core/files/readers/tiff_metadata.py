"""A TIFF's pixel size and channel names, from whichever metadata can be trusted for them."""

import math
import re
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from statistics import fmean
from xml.etree import ElementTree

from tifffile import RESUNIT, TiffFile

from foveate_core.files.readers.scene import calibrated
from foveate_core.pixels.images import Metadata

FINEST_PRINT = 5.0  # µm; a plain TIFF's coarser resolution is a print setting such as 300 dpi
USUAL_DPI = (72, 96, 150, 300, 600)  # converters pass these on from pictures as if they were true

_SPELLINGS = {
    1e-6: "pm",
    1e-4: "å angstrom \\u00c5 \\u212b",
    1e-3: "nm nanometer nanometre",
    1.0: "um μm \\u00b5m \\u03bcm micron micrometer micrometre",
    1e3: "mm millimeter millimetre",
    1e4: "cm centimeter centimetre",
    25400.0: "inch inche in",
    1e6: "m meter metre",
}
_MICRONS = {word: factor for factor, words in _SPELLINGS.items() for word in words.split()}
_TIME_SPELLINGS = {
    1e-6: "us μs \\u00b5s usec microsecond",
    1e-3: "ms msec millisecond",
    1: "s sec second",
    60: "min minute",
    3600: "h hr hour",
    86400: "d day",
}
_SECONDS = {word: factor for factor, words in _TIME_SPELLINGS.items() for word in words.split()}
_RESOLUTION_UNITS: dict[int, float] = {
    RESUNIT.INCH: 25400.0,
    RESUNIT.CENTIMETER: 1e4,
    RESUNIT.MILLIMETER: 1e3,
    RESUNIT.MICROMETER: 1.0,
}

Steps = tuple[float | None, float | None, float | None]  # x, y, z in µm


def microns(length: float | str | None, unit: str | None) -> float | None:
    factor = _MICRONS.get(str(unit).strip().casefold().removesuffix("s"))
    with suppress(TypeError, ValueError):
        if factor and 0 < (value := abs(float(length or 0)) * factor) < math.inf:
            return value
    return None


def seconds(time: float | str | None, unit: str = "s") -> float | None:
    word = str(unit).strip().casefold()
    factor = _SECONDS.get(word) or _SECONDS.get(word.removesuffix("s"), 0)
    with suppress(TypeError, ValueError):
        if 0 < (value := float(time or 0) * factor) < math.inf:
            return value
    return None


def tiff_metadata(tiff: TiffFile, series: int, channels: int) -> Metadata:
    if tiff.is_ome:
        described = _ome_images(tiff.ome_metadata or "")
        (x, y, z), names, time = (
            described[series] if series < len(described) else ((None,) * 3, (), None)
        )
    else:
        (x, y, z), names = _imagej(tiff), _imagej_names(tiff, channels)
        said = tiff.imagej_metadata or {}
        time = seconds(said.get("finterval"), said.get("tunit", "s"))
    if any(math.isclose(x or 0, 25400 / dpi, rel_tol=1e-3) for dpi in USUAL_DPI):
        x = y = z = None
    if not x:
        x, y = (microns(step, "um") for step in _plain(tiff))
    if lsm := tiff.lsm_metadata:
        z, time = microns(lsm.get("VoxelSizeZ"), "m"), seconds(lsm.get("TimeIntervall"))
        names = tuple((lsm.get("ChannelColors") or {}).get("ColorNames", ()))
    return Metadata(pixel_size=calibrated(x, y), z_step=z, channel_names=names, time_step=time)


def _steps(tiff: TiffFile) -> list[float]:
    """The x and y size of a pixel, in the file's own unit; 0 if it gives none."""
    fractions = (
        tiff.pages.first.tags.valueof(name, (0, 0)) for name in ("XResolution", "YResolution")
    )
    return [length / pixels if pixels else 0 for pixels, length, *_ in fractions]


def _plain(tiff: TiffFile) -> list[float]:
    """From a vendor's own tags, or else from a resolution that no printer has."""
    if tiff.is_lsm:
        return [(tiff.lsm_metadata or {}).get(f"VoxelSize{axis}", 0) * 1e6 for axis in "XY"]
    if tiff.is_svs and (found := re.search(r"\|MPP = (\d*\.?\d+)", tiff.pages.first.description)):
        return [float(found[1])] * 2
    if tiff.is_stk and (tags := tiff.stk_metadata or {}).get("SpatialCalibration"):
        unit = tags.get("CalibrationUnits")
        return [microns(tags.get(f"{axis}Calibration"), unit) or 0 for axis in "XY"]
    unit = _RESOLUTION_UNITS.get(tiff.pages.first.resolutionunit, 0)
    return [step * unit if step * unit < FINEST_PRINT else 0 for step in _steps(tiff)]


def _imagej(tiff: TiffFile) -> Steps:
    metadata = tiff.imagej_metadata or {}
    (x, y), unit = _steps(tiff), metadata.get("unit")
    z = microns(metadata.get("spacing"), metadata.get("zunit", unit))
    return microns(x, unit), microns(y, metadata.get("yunit", unit)), z


def _imagej_names(tiff: TiffFile, channels: int) -> tuple[str, ...]:
    """Slice labels name the channels if they repeat with them, and are no numbers or files."""
    labels = (tiff.imagej_metadata or {}).get("Labels", [])
    names = [str(label).split("\n")[0] for label in labels] if isinstance(labels, list) else []
    is_generated = any(re.search(r"\b[czt]:\d+|\.\w{3,4}$|^\d*$", name) for name in names)
    repeats = names == names[:channels] * (len(names) // channels)
    return tuple(names[:channels]) if channels > 1 and repeats and not is_generated else ()


@lru_cache(1)  # a plate's thousands of series share one description
def _ome_images(description: str) -> list[tuple[Steps, tuple[str, ...], float | None]]:
    images = []
    for pixels in ElementTree.fromstring(description).iterfind(".//{*}Pixels"):
        x, y, z = (
            microns(pixels.get(f"PhysicalSize{axis}"), pixels.get(f"PhysicalSize{axis}Unit", "um"))
            for axis in "XYZ"
        )
        names = tuple(channel.get("Name", "") for channel in pixels.iterfind("{*}Channel"))
        time = seconds(pixels.get("TimeIncrement"), pixels.get("TimeIncrementUnit", "s"))
        images.append(((x, y, z), names, time or _interval(pixels)))
    return images


def _interval(pixels: ElementTree.Element) -> float | None:
    """From the frames' own times, if they are evenly spaced."""
    firsts = pixels.iterfind("{*}Plane[@TheZ='0'][@TheC='0']")
    times = sorted(seconds(each.get("DeltaT"), each.get("DeltaTUnit", "s")) or 0 for each in firsts)
    steps = [later - earlier for earlier, later in pairwise(times)]
    return fmean(steps) if steps and 0 < max(steps) <= 1.1 * min(steps) else None
