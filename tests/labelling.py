"""Label files of other programs, and what they become."""

import zipfile

import numpy as np
from PIL import Image as Pillow
from roifile import ROI_TYPE, ImagejRoi

from foveate_core.files.channel_sets import FileGroup
from foveate_core.files.labels.masks import Meaning
from foveate_core.jobs.import_labels import LabelImport
from foveate_core.jobs.load import load_images
from foveate_core.pixels.images import Image, Metadata
from foveate_core.pixels.packed import PackedPixels
from foveate_core.project.project import Project
from foveate_core.project.sets import ImageSet, LabelledImage, Source
from foveate_core.work import Work
from scenes import unpacked


def blank(rows, columns, planes=1, frames=1, channels=1, is_rgb=False):
    pixels = PackedPixels((planes, channels, rows, columns), np.dtype("u1"))
    return LabelledImage.of(Image("a.tif", pixels, Metadata(frames, is_rgb)), Source())


def imported(files, image, meaning=Meaning.UNLABELLED, shown=None):
    """Each class's pixels, by its name."""
    found = LabelImport.read(
        [(image, files if isinstance(files, dict) else {"": files})], Work(), shown
    )
    project = Project().with_new_class().with_images(ImageSet("set"), [image])
    project, _ = found.into(project, found.proposal(project, meaning), False, Work())
    labels = unpacked(project.images[image.key].labels)[:, 0]
    return {c.name: labels == c.value for c in project.classes if (labels == c.value).any()}


def areas(*arguments):
    return {name: int(marks.sum()) for name, marks in imported(*arguments).items()}


def square(left, top, side):
    corners = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]
    return [[left + side * x, top + side * y] for x, y in corners]


def feature(kind, coordinates, classification=None, **more):
    geometry = {"type": kind, "coordinates": coordinates, **more}
    return {
        "type": "Feature",
        "geometry": geometry,
        "properties": {"classification": classification},
    }


def box(name="", left=0, side=2, **more):
    return ImagejRoi(
        roitype=ROI_TYPE.RECT, name=name, left=left, right=left + side, bottom=side, **more
    )


def roi_set(path, rois, names=None):
    with zipfile.ZipFile(path, "w") as archive:
        for name, roi in zip(names or range(len(rois)), rois, strict=True):
            archive.writestr(f"{name}.roi", roi.tobytes())
    return path


def loaded(path):
    return load_images(
        [FileGroup((path,), path.relative_to(path.parent))], Project(), Work()
    ).images[0]


def photograph(path, stored, orientation):
    exif = Pillow.Exif()
    exif[0x0112] = orientation
    Pillow.fromarray(stored).save(path, exif=exif)
    return loaded(path)
