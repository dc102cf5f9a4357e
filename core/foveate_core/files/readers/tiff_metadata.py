"""A TIFF's steps, times and channel names, from whichever metadata can be trusted for them."""

import math
import re
from dataclasses import replace
from xml.etree import ElementTree

from tifffile import RESUNIT, TiffFile, TiffPage, TiffPageSeries

from foveate_core.files.readers.scene import Purpose, Scene
from foveate_core.files.readers.tiff_clocks import with_clock
from foveate_core.files.readers.tiff_pieces import Pages
from foveate_core.files.readers.tiff_vendors import pixel_lengths, resolution, vendor_steps
from foveate_core.files.readers.units import Steps, microns, moment, seconds

FINEST_PRINT = 5.0  # µm; a coarser resolution with no more said is a print setting such as 300 dpi
# Converters pass these on from pictures as if they were true.
FORMER_DPI = (72, 96, 150, 300, 600)
USUAL_DPI = (*FORMER_DPI, 120, 144, 180, 200, 240, 350, 360, 400)
INCH = 25400  # µm


class Descriptions:
    """What a file says about each of its series."""

    def __init__(self, tiff: TiffFile, purpose: Purpose) -> None:
        self._tiff, self._is_former = tiff, purpose is Purpose.FORMER
        self._ome = _ome_pixels(tiff) if tiff.is_ome else {}

    def added(self, scene: Scene, series: TiffPageSeries, pages: Pages) -> Scene:
        tiff, ome = self._tiff, self._ome.get(id(series))
        if ome is not None:
            names = tuple(each.get("Name", "") for each in ome.iterfind("{*}Channel"))
            scene = _with_ome_clock(scene, ome)
        elif lsm := tiff.lsm_metadata:
            names = tuple((lsm.get("ChannelColors") or {}).get("ColorNames", ()))
        else:
            names = _imagej_names(tiff, scene.count("C"))
        scene = scene if self._is_former else with_clock(scene, tiff, pages)
        return scene.knowing(channel_names=names).calibrated(self._steps(series, ome))

    def _steps(self, series: TiffPageSeries, ome: ElementTree.Element | None) -> Steps:
        """Each from the first source that has it."""
        page = self._tiff.pages.first
        said = _imagej_steps(page, self._is_former) if ome is None else _ome_steps(ome)
        usual = FORMER_DPI if self._is_former else USUAL_DPI
        if any(math.isclose(said.x or 0, INCH / dpi, rel_tol=1e-3) for dpi in usual):
            said = Steps(time=said.time)
        plain = resolution(page)
        sources = [said, vendor_steps(series, self._is_former)]
        sources += [plain] * ((plain.x or 0) < FINEST_PRINT)
        x, y = next((each[:2] for each in sources if each.x), (None, None))
        z, time = (next((each[k] for each in sources if each[k]), None) for k in (2, 3))
        return Steps(x, y, z, time)


def _imagej_steps(page: TiffPage, is_former: bool) -> Steps:
    said = page.parent.imagej_metadata or {}
    (x, y), unit = pixel_lengths(page), said.get("unit")
    z = microns(said.get("spacing"), said.get("zunit", unit))
    time = seconds(said.get("finterval"), said.get("tunit", "s"))
    steps = Steps(microns(x, unit), microns(y, said.get("yunit", unit)), z, time)
    if is_former:
        return steps
    if microns(1, unit) == INCH and (steps.x or 0) >= FINEST_PRINT:  # ImageJ passes any dpi on
        return Steps(time=time)
    # Some programs name the unit to show, and count pixels per cm. ImageJ knows their "um".
    is_per_cm = page.resolutionunit == RESUNIT.CENTIMETER and microns(1, unit) == 1
    if is_per_cm and (unit == "um" or x < 0.01):
        return resolution(page)._replace(z=z, time=time)
    return steps


def _imagej_names(tiff: TiffFile, channels: int) -> tuple[str, ...]:
    """Slice labels name the channels if they repeat with them, and are no numbers or files."""
    labels = (tiff.imagej_metadata or {}).get("Labels", [])
    names = [str(label).split("\n")[0] for label in labels] if isinstance(labels, list) else []
    is_generated = any(re.search(r"\b[czt]:\d+|\.\w{3,4}$|^\d*$", name) for name in names)
    repeats = names == names[:channels] * (len(names) // channels)
    return tuple(names[:channels]) if channels > 1 and repeats and not is_generated else ()


def _ome_pixels(tiff: TiffFile) -> dict[int, ElementTree.Element]:
    """By the id of its series. tifffile makes none of an image whose pixels it does not find."""
    images = ElementTree.fromstring(tiff.ome_metadata or "").findall("{*}Image[{*}Pixels]")
    stored = [each for each in images if each.find("{*}Pixels/{*}TiffData") is not None]
    rest, found = iter(stored or images), {}
    for series in tiff.series:
        for image in rest:
            pixels = image.findall("{*}Pixels")[0]
            is_named_so = image.get("Name", "") in ("", series.name)
            is_sized_so = int(pixels.get("SizeX", 0)) == series.keyframe.imagewidth
            if series.kind != "ome" or (is_named_so and is_sized_so):
                found[id(series)] = pixels
                break
    return found


def _ome_steps(pixels: ElementTree.Element) -> Steps:
    x, y, z = (
        microns(pixels.get(f"PhysicalSize{axis}"), pixels.get(f"PhysicalSize{axis}Unit", "um"))
        for axis in "XYZ"
    )
    return Steps(
        x, y, z, seconds(pixels.get("TimeIncrement"), pixels.get("TimeIncrementUnit", "s"))
    )


def _with_ome_clock(scene: Scene, pixels: ElementTree.Element) -> Scene:
    earliest: dict[str | None, float] = {}
    for plane in pixels.iterfind("{*}Plane[@DeltaT]"):
        time, frame = moment(plane.get("DeltaT"), plane.get("DeltaTUnit", "s")), plane.get("TheT")
        earliest[frame] = min(time, earliest.get(frame, time))
    if len(earliest) != scene.count("T"):
        return scene
    return replace(scene, clock=lambda index: earliest[str(index[scene.axes.index("T")])])
