"""When each picture of a vendor's TIFF was taken."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from xml.etree import ElementTree

from tifffile import TiffFile, TiffPage

from foveate_core.files.readers.scene import Scene
from foveate_core.files.readers.tiff_pieces import Pages
from foveate_core.files.readers.tiff_vendors import MICRO_MANAGER
from foveate_core.files.readers.units import moment

STK_PLANES = 33629  # a tag
_SETTINGS = ("stage-label", "_IllumSetting_", "wavelength")  # of a MetaSeries plane


def with_clock(scene: Scene, tiff: TiffFile, pages: Pages) -> Scene:
    def by_page(clock: Callable[[int], float]) -> Scene:
        return replace(scene, clock=lambda index: clock(scene.place(index)))

    first = tiff.pages.first
    stamps = (tiff.lsm_metadata or {}).get("TimeStamps", ())
    if len(stamps) == scene.count("T"):
        return replace(scene, clock=lambda index: float(stamps[index[scene.axes.index("T")]]))
    if first.is_stk and (planes := first.tags.valueof(STK_PLANES)):
        days, times = planes["DateCreated"].astype(float), planes["TimeCreated"]
        return by_page(lambda k: (days[k] - days[0]) * 86400 + times[k] / 1000)
    if first.is_micromanager and (scene.clock is None or "P" in scene.axes):
        return by_page(lambda k: _micro_manager_moment(pages.tagged(k)))
    if first.is_scanimage:
        return by_page(lambda k: _scanimage_moment(pages.tagged(k)))
    if first.is_metaseries and scene.axes == "Q":
        with suppress(Exception):  # it stays a stack of unknown kind
            return _metaseries_movie(scene, pages)
    return scene


def _micro_manager_moment(page: TiffPage) -> float:
    return moment(page.tags[MICRO_MANAGER].value["ElapsedTime-ms"], "ms")


def _scanimage_moment(page: TiffPage) -> float:
    return moment(re.findall(r"frameTimestamps_sec\s*=\s*(\S+)", page.description)[0])


def _metaseries_movie(scene: Scene, pages: Pages) -> Scene:
    """Its pages are frames if only their time differs."""

    moments, settings = list[datetime](), set[tuple[str | None, ...]]()
    for number in range(scene.count("Q")):
        root = ElementTree.fromstring(pages.tagged(number).description)
        said = {each.get("id"): each.get("value", "") for each in root.iterfind("PlaneInfo/*")}
        settings.add((said["z-position"], *map(said.get, _SETTINGS)))
        if len(settings) > 1:
            return scene
        day, time = said["acquisition-time-local"].split()
        moments.append(datetime.fromisoformat(f"{day}T{time}"))
    times = [(each - moments[0]).total_seconds() for each in moments]
    return replace(scene, axes="T", clock=lambda index: times[index[0]]) if times[-1] else scene
