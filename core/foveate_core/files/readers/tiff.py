"""ImageJ, OME and plain TIFF, and the vendors' formats that are TIFF inside."""

import re
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from threading import Lock

import numpy as np
from tifffile import EXTRASAMPLE, TiffFile, TiffPageSeries

from foveate_core.files.readers.alpha import (
    holds_data,
    is_opaque,
    paint_only,
    with_transparent_gaps,
)
from foveate_core.files.readers.ome_sets import own_description
from foveate_core.files.readers.scene import Index, Purpose, Scene
from foveate_core.files.readers.tiff_arrays import array_axes
from foveate_core.files.readers.tiff_colours import as_seen, is_colour
from foveate_core.files.readers.tiff_damage import check_description, check_whole
from foveate_core.files.readers.tiff_layout import stored_scene
from foveate_core.files.readers.tiff_metadata import Descriptions
from foveate_core.files.readers.tiff_pieces import Pages
from foveate_core.files.readers.tiff_vendors import is_overview
from foveate_core.pixels.box import Box

_ALPHAS = ((EXTRASAMPLE.ASSOCALPHA,), (EXTRASAMPLE.UNASSALPHA,))
_WITH_SCENES = ("ome", "shaped", "generic", "mmstack", "scn")
_NOT_IMAGES = re.compile(r"(thumbnail|label|macro|overview)( image)?", re.IGNORECASE)


def scenes(path: Path, purpose: Purpose, stack: ExitStack) -> list[Scene]:
    tiff = stack.enter_context(TiffFile(path))
    check_description(tiff)
    if description := own_description(path, tiff):
        tiff = stack.enter_context(TiffFile(path, omexml=description))
    own = [each for each in tiff.series if _begins_in(each, tiff) and not _is_aside(each, purpose)]
    first, *others = own or tiff.series[:1]
    chosen = [first, *(each for each in others if each.kind in _WITH_SCENES)]
    found = list(map(_Reader(tiff, purpose).scene, chosen))
    return [each for scene in _stacked(found, tiff) for each in scene.split("P")]


class _Reader:
    """Of the series of one file."""

    def __init__(self, tiff: TiffFile, purpose: Purpose) -> None:
        self._tiff, self._purpose, self._lock = tiff, purpose, Lock()
        self._descriptions = Descriptions(tiff, purpose)
        self._has_data: dict[object, bool] = {}  # in its alpha, for each form of page

    def scene(self, series: TiffPageSeries) -> Scene:
        check_whole(series, self._tiff)
        page, pages = series.keyframe, Pages(series, self._lock)
        axes, is_guessed = array_axes(series, self._purpose) or (None, False)
        if is_guessed and page.shaped[0] == 4 and is_opaque(stored_scene(series, pages)):
            axes, is_guessed = None, False  # its four planes are a picture after all
        scene = replace(
            stored_scene(series, pages, axes),
            name=series.name if self._tiff.is_ome else "",
            levels=[
                stored_scene(each, Pages(each, self._lock), axes) for each in series.levels[1:]
            ],
        ).knowing(is_guessed=is_guessed)
        if axes is None or "S" in axes or page.samplesperpixel == scene.picture[0] == 1:
            scene = self._as_picture(scene, series)
        return self._descriptions.added(scene, series, pages)

    def _as_picture(self, scene: Scene, series: TiffPageSeries) -> Scene:
        """With the colours and the alpha that its tags say it has."""
        page, samples = series.keyframe, scene.picture[0]
        is_tagged = samples == page.samplesperpixel
        if change := as_seen(page, self._purpose):
            scene = scene.seen(change)
        elif page.extrasamples in _ALPHAS if is_tagged else samples == 4:
            if self._purpose is Purpose.MASK:
                scene = scene.seen(paint_only)
            elif not self._is_channel(scene, series):
                scene = with_transparent_gaps(scene) if self._purpose is Purpose.IMAGE else scene
                scene = scene.seen(lambda values: values[:-1])
            elif series.kind == "shaped":
                scene = scene.knowing(is_guessed=True)
        return scene.knowing(is_rgb=is_colour(page) and scene.picture[0] == 3)

    def _is_channel(self, scene: Scene, series: TiffPageSeries) -> bool:
        page = series.keyframe
        if self._purpose is Purpose.FORMER or EXTRASAMPLE.ASSOCALPHA in page.extrasamples:
            return False
        if page.hash not in self._has_data:
            self._has_data[page.hash] = holds_data(scene, is_array=page.software == "tifffile.py")
        return self._has_data[page.hash]


def _is_aside(series: TiffPageSeries, purpose: Purpose) -> bool:
    """A thumbnail, or a slide's label or overview."""
    is_named = bool(_NOT_IMAGES.fullmatch(series.name))
    is_slide = purpose is not Purpose.FORMER and is_overview(series)
    return series.keyframe.is_reduced or is_named or is_slide


def _begins_in(series: TiffPageSeries, tiff: TiffFile) -> bool:
    """Each file of an OME set describes the images of all the others too."""
    if not series.is_multifile and series.keyframe.parent is tiff:
        return True
    return series[0] is not None and series[0].parent.filename == tiff.filename


def _stacked(found: list[Scene], tiff: TiffFile) -> list[Scene]:
    """A stack that a script wrote page by page calls each page a series."""
    first = found[0]
    alike = all((s.axes, s.picture, s.dtype) == ("", first.picture, first.dtype) for s in found)
    if tiff.is_ome or tiff.is_scn or len(found) == 1 or not alike:
        return found

    def read(index: Index, box: Box) -> np.ndarray:
        return found[index[0]].read((), box)

    return [replace(first, axes="Q", lengths=(len(found),), read=read, levels=())]
