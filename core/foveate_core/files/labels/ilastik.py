"""ilastik's pixel classification projects. They hold pickles too, which are never touched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path, PureWindowsPath

import h5py
import numpy as np
from tifffile import TiffFile, TiffFileError

from foveate_core.errors import FoveateError
from foveate_core.files.fingerprints import fingerprint
from foveate_core.files.images import open_image
from foveate_core.files.labels.figures import hex_colour
from foveate_core.files.labels.masks import Mask, Meaning
from foveate_core.files.labels.turning import turned_stack, unturned_shape
from foveate_core.files.names import readable
from foveate_core.files.readers.hdf5 import array_scene, axis_keys
from foveate_core.files.readers.limits import Unreadable, check_count
from foveate_core.files.readers.scene import blaming
from foveate_core.files.text import tidied
from foveate_core.pixels.box import Box, Shape
from foveate_core.pixels.images import Image
from foveate_core.pixels.packed import PackedPixels
from foveate_core.project.classes import MAX_CLASSES, Class
from foveate_core.project.reading import Correction
from foveate_core.project.sets import Source
from foveate_core.work import Work

SUFFIX = ".ilp"
_PATH = re.compile(
    r"(.*?\.(?:h5|hdf5?|ilp)(?=/)|.*)(.*)", re.IGNORECASE
)  # a file, and an array in it
_SEVERAL = re.compile(r"\*|\.\w+(/[^;:]*)?[;:]")  # a pattern or a list of files
_RANKS = {
    "T": 0,
    "C": 2,
    "E": 2,
    "S": 2,
}  # of tifffile's axes, as Foveate orders them; others are 1


@dataclass(frozen=True)
class Lane:
    """ilastik's word for an image with its labels."""

    image: Image
    source: Source
    correction: Correction | None
    mask: Mask


def read_lanes(path: Path, work: Work) -> Iterator[Lane | str]:
    """A lane whose image cannot be read gives the reason."""
    with blaming(path), path.open("rb"), h5py.File(path, "r", locking=False) as file:
        if "PixelClassification/LabelSets" not in file:
            raise Unreadable(
                "it is not an ilastik Pixel Classification project. Export its labels from "
                "ilastik as images, and import those."
            )
        own, infos = file["PixelClassification"], file["Input Data/infos"]
        legend = _legend(own)
        for number, name in enumerate(sorted(infos)):
            work.report(number / len(infos))
            if "filePath" not in (info := infos[name].get("Raw Data", {})):
                continue  # a row that was left empty
            try:
                yield _lane(
                    info, own["LabelSets"].get(f"labels{number:03}", {}), legend, path, work
                )
            except FoveateError as error:
                yield str(error)


def _legend(group: h5py.Group) -> dict[int, Class]:
    names = group["LabelNames"].asstr()[()]
    check_count(len(names), MAX_CLASSES, "classes")
    colours = dict(enumerate(map(hex_colour, group.get("LabelColors", ())), 1))
    return {
        value: Class(value, tidied(name) or f"Label {value}", colours.get(value, ""))
        for value, name in enumerate(names, 1)
    }


def _lane(
    info: h5py.Group, blocks: h5py.Group, legend: dict[int, Class], project: Path, work: Work
) -> Lane:
    axes = axis_keys(info["axistags"][()]) if "axistags" in info else ""
    axes = axes or (info["axisorder"].asstr()[()].upper() if "axisorder" in info else "")
    image, source = _image(info, axes, project, work)
    # Versions that record no shape read a TIFF with x first, and then the letters do not line up.
    is_crossed = axes.find("X") < axes.find("Y")
    stored = _tiff_axes(source) if "shape" in info or not is_crossed else []
    is_lined_up = len(stored) == len(axes) > 0
    correction = _correction(image, axes, stored) if is_lined_up else None
    shown = correction.applied(image) if correction else image
    turn = (1, 1, 1) if is_lined_up and is_crossed else image.metadata.turn
    labels = _labels(blocks, axes, shown, unturned_shape(shown.shape, turn))
    mask = Mask.named(project, turned_stack(labels, turn), legend, Meaning.UNLABELLED)
    return Lane(image, source, correction, mask)


def _tiff_axes(source: Source) -> list[tuple[str, int]]:
    """The letter and length of each axis of the array that ilastik sees, if the file is a TIFF."""
    for path in source.paths:
        with suppress(TiffFileError, OSError), TiffFile(path) as tiff:
            return list(zip(tiff.series[0].axes, tiff.series[0].shape, strict=True))
    return []


def _correction(image: Image, axes: str, stored: list[tuple[str, int]]) -> Correction | None:
    """ilastik's letters, which the user may have corrected, name the file's axes in turn."""
    named = sorted(zip(axes, stored, strict=True), key=lambda each: _RANKS.get(each[1][0], 1))
    lengths = {axis: length for axis, (_, length) in named}
    if tuple(length for axis, length in lengths.items() if axis in "YX") != image.shape:
        raise FoveateError(
            f'ilastik reads "{image.name}" with other rows and columns than its file has. '
            "Export the image and its labels from ilastik as TIFFs, and import those."
        )
    long = [(axis, length) for axis, length in lengths.items() if axis in "TZC" and length > 1]
    is_whole = prod(length for _, length in long) == image.planes * image.channels  # but for alpha
    if not is_whole or long == [each for each in image.sizes.items() if each[1] > 1]:
        return None
    short = [(axis, 1) for axis in "TZC" if axis not in dict(long)]
    return replace(Correction.of(image), axes=(*long, *short))


def _image(info: h5py.Group, axes: str, project: Path, work: Work) -> tuple[Image, Source]:
    def copied(array: h5py.Dataset, path: Path, name: str) -> tuple[Image, Source]:
        """With the project's axes, which the array's own file may not know."""
        image = array_scene(array, axes).image(path, name)
        return replace(image, pixels=PackedPixels.pack(image.pixels, work.quiet(1))), Source()

    given = info["filePath"].asstr()[()]
    if info["location"].asstr()[()] == "ProjectInternal":
        inner = info["datasetId"].asstr()[()] if "datasetId" in info else ""
        array = info.file.get(given) or info.file["Input Data/local_data"][inner]
        return copied(array, project, info["nickname"].asstr()[()])
    outer, inner = _PATH.fullmatch(given.replace("\\", "/")).groups()  # type: ignore[union-attr]
    parts = PureWindowsPath(outer).parts  # reads any system's paths
    places = [outer, *(Path(*parts[k:]) for k in range(1, len(parts)))]  # it may have moved along
    path = next((each for place in places if (each := project.parent / place).is_file()), None)
    if _SEVERAL.search(given) and (path is None or inner):
        raise FoveateError(
            f'"{project.name}" joins several files into one image, "{given[:200]}". In ilastik, '
            'set its storage to "Copy into project file", save, and import again.'
        )
    if path is None:
        raise FoveateError(
            f'"{project.name}" uses the image "{outer}", which is not there. '
            "Put it beside the project, and import again."
        )
    if not inner:
        return open_image(path), Source((readable(path.absolute()),), 0, fingerprint([path]))
    with blaming(path), h5py.File(path, "r", locking=False) as file:
        if inner not in file:
            raise Unreadable(f'it has no array "{inner}". Put back the file that ilastik used.')
        return copied(file[inner], path, readable(path.name))


def _labels(blocks: h5py.Group, axes: str, image: Image, shape: Shape) -> PackedPixels:
    labels, whole = PackedPixels.blank(image.planes, shape), Box.of(shape)
    for block in blocks.values():
        own = axis_keys(block.attrs.get("axistags", "")) or _block_axes(axes, block.ndim, image)
        where = block.attrs["blockSlice"]
        starts = re.findall(r"(\d+):", where if isinstance(where, str) else where.decode())
        start = dict.fromkeys("TZ", 0) | dict(zip(own, map(int, starts), strict=True))
        filled = own + "".join(axis for axis in "TZYXC" if axis not in own)
        values = block[()].reshape(block.shape + (1,) * (5 - block.ndim))
        values = values.transpose([filled.index(axis) for axis in "TZYXC"])[..., 0]
        box = Box.of(values.shape).moved(start["Y"], start["X"])
        for frame, z in np.ndindex(values.shape[:2]):
            t = start["T"] + frame  # the file may not say whether its planes are z or time
            plane = t * (image.slices if "Z" in own else 1) + start["Z"] + z
            if plane >= image.planes or box.clipped(whole) != box:
                raise FoveateError(
                    f'ilastik\'s labels do not fit "{image.name}". '
                    "Put back the image that they were drawn on."
                )
            labels = labels.written(plane, box, values[frame, z], values[frame, z] > 0)
    return labels


def _block_axes(axes: str, count: int, image: Image) -> str:
    """Blocks always have a channel axis, and may lack the image's axes of length 1."""
    axes = (axes or "YX") + "C" * ("C" not in axes)
    for axis in "TZ":
        if len(axes) > count and image.sizes[axis] == 1:
            axes = axes.replace(axis, "")
    return axes
