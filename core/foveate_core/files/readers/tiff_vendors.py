"""The steps that microscopes and scanners write in tags of their own."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

import numpy as np
from tifffile import RESUNIT, TiffFile, TiffPage, TiffPageSeries, matlabstr2py

from foveate_core.files.readers.units import Steps, microns, number, seconds

COARSEST = 1e4  # µm; an instrument that is not calibrated may say 1 m
MICRO_MANAGER, XMP = 51123, 700  # tags
_UNITS = {
    RESUNIT.INCH: "inch",
    RESUNIT.CENTIMETER: "cm",
    RESUNIT.MILLIMETER: "mm",
    RESUNIT.MICROMETER: "um",
}
_NIH_UNITS = {5: "nm", 6: "um", 7: "mm", 8: "cm"}


def pixel_lengths(page: TiffPage) -> list[float]:
    """The x and y size of a pixel, in the file's own unit; 0 if it gives none."""
    fractions = (page.tags.valueof(name, (0, 0)) for name in ("XResolution", "YResolution"))
    return [length / pixels if pixels else 0 for pixels, length, *_ in fractions]


def resolution(page: TiffPage) -> Steps:
    return _lengths(_UNITS.get(page.resolutionunit), *pixel_lengths(page))  # type: ignore[call-overload]


def vendor_steps(series: TiffPageSeries, is_former: bool) -> Steps:
    tiff = series.keyframe.parent
    for vendor in ("lsm", "stk", "svs") if is_former else _VENDORS:
        with suppress(Exception):  # tifffile parses these late, and the pixels are good without
            if getattr(tiff.pages.first, f"is_{vendor}"):
                steps = _VENDORS[vendor](tiff, series)
                return steps if (steps.x or 0) < COARSEST else Steps(time=steps.time)
    return Steps()


def is_overview(series: TiffPageSeries) -> bool:
    """A Leica scan begins with a picture of the whole slide."""
    if series.kind != "scn":
        return False
    slide, image = _scn_image(series)
    view = image.find("{*}view")
    return view is not None and all(view.get(f"size{a}") == slide.get(f"size{a}") for a in "XY")


def _lengths(unit: object, *lengths: object) -> Steps:
    return Steps(*(microns(each, unit) for each in lengths))


def _square(pattern: str, text: object) -> Steps:
    """`pattern` comes before a number of micrometres."""
    words = text.decode("latin-1") if isinstance(text, bytes) else str(text)
    found = re.search(pattern + r"\s*([\d.,]+(?:[eE][-+]?\d+)?)", words)
    return _lengths("um", found and found[1])


def _lsm(tiff: TiffFile, _: TiffPageSeries) -> Steps:
    said = tiff.lsm_metadata or {}
    steps = _lengths("m", *(said.get(f"VoxelSize{axis}") for axis in "XYZ"))
    return steps._replace(time=seconds(said.get("TimeIntervall")))


def _stk(tiff: TiffFile, _: TiffPageSeries) -> Steps:
    said = tiff.stk_metadata or {}
    if not said.get("SpatialCalibration"):
        return Steps()
    steps = _lengths(said.get("CalibrationUnits"), *(said.get(f"{a}Calibration") for a in "XY"))
    return steps._replace(z=microns(said.get("ZDistance", [0])[0], "um"))


def _metaseries(tiff: TiffFile, _: TiffPageSeries) -> Steps:
    plane = (tiff.metaseries_metadata or {})["PlaneInfo"]
    state, unit, x, y = (plane.get(f"spatial-calibration-{k}") for k in ("state", "units", *"xy"))
    return Steps() if state in (False, "off") else _lengths(unit, x, y)


def _micro_manager(tiff: TiffFile, _: TiffPageSeries) -> Steps:
    said: dict[str, Any] = {}
    with suppress(ValueError):  # a file of a single picture has no summary
        said |= (tiff.micromanager_metadata or {}).get("Summary", {})
    said |= tiff.pages.first.tags.valueof(MICRO_MANAGER) or {}
    x = microns(said.get("PixelSizeUm"), "um") or microns(said.get("PixelSize_um"), "um")
    return Steps(x, x, microns(said.get("z-step_um"), "um"), seconds(said.get("Interval_ms"), "ms"))


def _fluoview(tiff: TiffFile, _: TiffPageSeries) -> Steps:
    axes = (tiff.fluoview_metadata or {})["Dimensions"]
    said = {name.upper(): (step, unit) for name, _, _, step, unit in axes}
    x, y, z = (microns(*said.get(axis, (0, ""))) for axis in "XYZ")
    return Steps(x, y, z, seconds(*said.get("T", said.get("TIME", (0, "")))))


def _scanimage(tiff: TiffFile, series: TiffPageSeries) -> Steps:
    page = series.keyframe
    said = (tiff.scanimage_metadata or {}).get("FrameData") or matlabstr2py(page.software)
    field = said.get("SI.hRoiManager.imagingFovUm")
    z = said.get(
        "SI.hStackManager.actualStackZStepSize", said.get("SI.hStackManager.stackZStepSize")
    )
    if not field or said.get("SI.hRoiManager.mroiEnable"):  # several fields share a page
        return resolution(page)._replace(z=microns(z, "um"))
    width, height = np.ptp(field, axis=0)
    return _lengths("um", width / page.imagewidth, height / page.imagelength, z)


def _fei(tiff: TiffFile, _: TiffPageSeries) -> Steps:
    said = tiff.fei_metadata or {}
    scans = (said.get(section, {}) for section in ("Scan", "EScan", "IScan"))
    scan = next(each for each in scans if "PixelWidth" in each)
    return _lengths("m", scan["PixelWidth"], scan.get("PixelHeight"))


def _zeiss_sem(tiff: TiffFile, series: TiffPageSeries) -> Steps:
    said = tiff.sem_metadata or {}
    width = series.keyframe.imagewidth

    def length(key: str) -> float | None:
        words = " ".join(map(str, said.get(key, ())[1:])).split()
        return microns(*words) if len(words) == 2 else None

    # The plain pixel size and the unnamed one are those of a picture 1,024 pixels wide.
    usual = length("ap_pixel_size") or microns([*said.get("", ())[3:4], None][0], "m") or 0
    size = length("ap_image_pixel_size") or (length("ap_width") or usual * 1024) / width
    return _lengths("um", size)


def _sis(tiff: TiffFile, _: TiffPageSeries) -> Steps:
    said = tiff.sis_metadata or {}
    return _lengths("m", said["pixelsizex"], said["pixelsizey"])


def _tvips(tiff: TiffFile, _: TiffPageSeries) -> Steps:
    said = tiff.tvips_metadata or {}
    is_diffraction = said["TemMode"] == 3  # its steps are angles
    return Steps() if is_diffraction else _lengths("nm", said["PixelSizeX"], said["PixelSizeY"])


def _eer(tiff: TiffFile, _: TiffPageSeries) -> Steps:
    said = tiff.eer_metadata or {}
    keys = (f"sensorPixelSize.{side}" for side in ("width", "height"))
    return Steps(*(microns(said.get(key), said.get(f"{key}.unit", "m")) for key in keys))


def _nih(tiff: TiffFile, _: TiffPageSeries) -> Steps:
    said = tiff.nih_metadata or {}
    unit = _NIH_UNITS.get(said["UnitsID"] + 5 * (said["Version"] <= 153))
    x = 1 / float(said["XScale"])
    return _lengths(unit, x, x / (float(said["PixelAspectRatio"]) or 1))


def _qpi(tiff: TiffFile, series: TiffPageSeries) -> Steps:
    steps = resolution(series.keyframe)
    said = _square("<PixelSizeMicrons>", tiff.pages.first.description)
    return steps if 0 < (steps.x or 0) < 50 else said  # the tags follow any binning


def _philips(tiff: TiffFile, _: TiffPageSeries) -> Steps:
    root = ElementTree.fromstring(tiff.philips_metadata or "")
    spacing = "Attribute[@Name='DICOM_PIXEL_SPACING']"
    level = root.findtext(f".//DataObject[@ObjectType='PixelDataRepresentation']/{spacing}")
    y, x = (level or root.findtext(f".//{spacing}") or "").replace('"', "").split()
    return _lengths("mm", x, y)


def _scn(_: TiffFile, series: TiffPageSeries) -> Steps:
    view, pixels = (_scn_image(series)[1].findall(f"{{*}}{tag}")[0] for tag in ("view", "pixels"))
    sizes = (number(view.get(key)) / number(pixels.get(key)) for key in ("sizeX", "sizeY"))
    return _lengths("nm", *sizes)


def _scn_image(series: TiffPageSeries) -> tuple[ElementTree.Element, ElementTree.Element]:
    """The descriptions of the slide, and of this image on it."""
    root = ElementTree.fromstring(series.keyframe.parent.scn_metadata or "")
    own = f"{{*}}pixels/{{*}}dimension[@ifd='{series.keyframe.index}']"
    images = ((slide, image) for slide in root for image in slide)
    return next((slide, image) for slide, image in images if image.find(own) is not None)


def _bif(tiff: TiffFile, series: TiffPageSeries) -> Steps:
    notes = [page.tags.valueof(XMP) for page in (series.keyframe, tiff.pages.first)]
    return next(steps for each in notes if (steps := _square("ScanRes=[\"']", each)).x)


def _scanner(_: TiffFile, series: TiffPageSeries) -> Steps:
    """Its resolution is true, however coarse."""
    return resolution(series.keyframe)


# By tifffile's name for each.
_VENDORS: dict[str, Callable[[TiffFile, TiffPageSeries], Steps]] = {
    "lsm": _lsm,
    "stk": _stk,
    "svs": lambda tiff, _: _square(r"\|\s*MPP\s*=", tiff.pages.first.description),
    "metaseries": _metaseries,
    "micromanager": _micro_manager,
    "fluoview": _fluoview,
    "scanimage": _scanimage,
    "fei": _fei,
    "sem": _zeiss_sem,
    "sis": _sis,
    "tvips": _tvips,
    "eer": _eer,
    "nih": _nih,
    "qpi": _qpi,
    "philips": _philips,
    "scn": _scn,
    "bif": _bif,
    **dict.fromkeys(("ndpi", "indica", "avs"), _scanner),
}
