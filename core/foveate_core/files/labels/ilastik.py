"""ilastik's pixel classification projects. They hold pickles too, which are never touched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import h5py
import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.files.images import fingerprint, open_image
from foveate_core.files.labels.figures import hex_colour
from foveate_core.files.labels.masks import Mask, Meaning
from foveate_core.files.names import readable
from foveate_core.files.readers.hdf5 import array_scene, axis_keys
from foveate_core.files.readers.limits import Unreadable, check_count
from foveate_core.files.readers.scene import blaming
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image
from foveate_core.pixels.packed import PackedPixels
from foveate_core.project.classes import MAX_CLASSES, Class
from foveate_core.project.sets import Source
from foveate_core.work import Work

SUFFIX = ".ilp"


@dataclass(frozen=True)
class Lane:
    """ilastik's word for an image with its labels."""

    image: Image
    source: Source
    mask: Mask


def read_lanes(path: Path, work: Work) -> Iterator[Lane | str]:
    """A lane whose image cannot be read gives the reason."""
    with blaming(path), path.open("rb"), h5py.File(path, "r", locking=False) as file:
        if "PixelClassification/LabelSets" not in file:
            raise Unreadable(
                "it is not an ilastik Pixel Classification project. Export its labels from "
                "ilastik as images, and import those."
            )
        own = file["PixelClassification"]
        names, colours = own["LabelNames"].asstr()[()], own["LabelColors"][()]
        check_count(len(names), MAX_CLASSES, "classes")
        legend = {
            value: Class(value, " ".join(name.split()) or f"Label {value}", hex_colour(colour))
            for value, (name, colour) in enumerate(zip(names, colours, strict=False), 1)
        }
        lanes = [file["Input Data/infos"][name] for name in sorted(file["Input Data/infos"])]
        for number, lane in enumerate(lanes):
            work.report(number / len(lanes))
            info = lane["Raw Data"]
            axes = axis_keys(info["axistags"][()]) if "axistags" in info else ""
            try:
                image, source = _image(info, axes, path, work)
                labels = _labels(own["LabelSets"].get(f"labels{number:03}", {}), axes, image)
            except FoveateError as error:
                yield str(error)
                continue
            yield Lane(image, source, Mask.named(path, labels, legend, Meaning.UNLABELLED))


def _image(info: h5py.Group, axes: str, project: Path, work: Work) -> tuple[Image, Source]:
    def copied(array: h5py.Dataset, path: Path, name: str) -> tuple[Image, Source]:
        """With the project's axes, which the array's own file may not know."""
        image = array_scene(array, axes).image(path, name)
        return replace(image, pixels=PackedPixels.pack(image.pixels, work.check)), Source()

    given = info["filePath"].asstr()[()]
    if info["location"].asstr()[()] == "ProjectInternal":
        inner = info["datasetId"].asstr()[()] if "datasetId" in info else ""
        array = info.file.get(given) or info.file["Input Data/local_data"][inner]
        return copied(array, project, info["nickname"].asstr()[()])
    outer, inner = re.fullmatch(r"(.*?\.(?:h5|hdf5)(?=/)|.*)(.*)", given).groups()  # type: ignore[union-attr]
    written = PureWindowsPath(outer)  # reads any system's paths
    places = [project.parent / written.as_posix(), project.parent / written.name]
    if (path := next((each for each in places if each.is_file()), None)) is None:
        raise FoveateError(
            f'"{project.name}" uses the image "{outer}", which is not there. '
            "Put it beside the project, and import again."
        )
    if not inner:
        return open_image(path), Source((readable(path.absolute()),), 0, fingerprint([path]))
    with blaming(path), h5py.File(path, "r", locking=False) as file:
        return copied(file[inner], path, readable(path.name))


def _labels(blocks: dict[str, h5py.Dataset], axes: str, image: Image) -> PackedPixels:
    labels, whole = PackedPixels.blank(image.planes, image.shape), Box.of(image.shape)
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
