"""Opening files as a batch does and reading all their pixels, against each format's own library."""

from functools import partial

import h5py
import imagecodecs
import liffile
import mrcfile
import nd2
import numpy as np
import tifffile
import zarr
from pylibCZIrw import czi

from commands.cases import Case, Feature, field, made, megapixels
from foveate_core.files.channel_sets import grouped
from foveate_core.files.finding import expand
from foveate_core.files.series import verified
from foveate_core.jobs.joining import Offer
from foveate_core.jobs.load import load_images, open_group
from foveate_core.pixels.box import Box
from foveate_core.project.project import Project
from foveate_core.work import Work
from scenes import SHARED, write_ome_set
from vendor_files import olympus_parts, write_imaris, write_oif
from zarr_files import write_zarr

PLANE = (600, 700), (6000, 7000)
WIDE = (600, 700), (1100, 40_000)
STACK = (1, 2, 4, 300, 350), (3, 2, 60, 300, 350)  # T, C, Z, Y, X


def groups_in(path, is_series=False):
    groups = grouped(expand([path]), ())
    return Offer.among(groups, Project()).series if is_series else groups


def read_all(path, is_series=False):
    for group in groups_in(path, is_series):
        for pixels in (verified(each, lambda: None).pixels for each in open_group(group)):
            for plane in range(pixels.shape[0]):
                for box in Box.of(pixels.shape).tiles(1024, 1024):
                    pixels.read(plane, box)


def values(shape):
    return field(int(np.prod(shape[:-1])), shape[-1])[1].reshape(shape)


def colours(shape):
    grey = (values(shape) >> 4).astype("u1")
    return np.stack([255 - grey // 2, 255 - grey, 250 - grey // 3], -1)


def of_format(title, suffix, shapes, write, library, read):
    def case(folder, shape):
        path = made(folder / f"{title} {shape}" / f"a{suffix}", lambda p: write(p, shape))
        return Case(megapixels(*shape), partial(read_all, path), partial(read, path))

    return Feature(f"Reading {title}", case, shapes, library)


def of_tiff(title, shapes, make=values, **options):
    def write(path, shape):
        tifffile.imwrite(path, make(shape), **options)

    return of_format(title, ".tif", shapes, write, "tifffile", read_tiff)


def read_tiff(path):
    return tifffile.imread(path, maxworkers=1)


def of_picture(title, suffix, make):
    def write(path, shape):
        imagecodecs.imwrite(path, make(shape))

    shapes = (600, 700), (3000, 4000)
    return of_format(title, suffix, shapes, write, "imagecodecs", imagecodecs.imread)


def write_czi(path, shape):
    plane, packing = values(shape), "zstd1:ExplicitLevel=1"
    with czi.create_czi(str(path), compression_options=packing) as file:
        for box in Box.of(shape).tiles(1200, 1400):
            file.write(plane[box.slices][..., None].copy(), (box.left, box.top))


def read_czi(path):
    with czi.open_czi(str(path)) as file:
        file.read()


def write_hdf5(path, shape):
    with h5py.File(path, "w") as file:
        options = {"chunks": (32, 64, 64), "compression": "gzip", "compression_opts": 1}
        file.create_dataset("data", data=values(shape), **options).attrs["axes"] = "zyx"


def read_hdf5(path):
    def read(name, item):
        if isinstance(item, h5py.Dataset) and "Level 1" not in name:
            item[()]

    with h5py.File(path) as file:
        file.visititems(read)


def write_ims(path, shape):
    write_imaris(path, values(shape), chunk=(8, 128, 128))


def write_store(path, shape):
    write_zarr(path, values(shape), "tczyx", 3, chunks=(1, 1, 1, 256, 256))


def write_plate(folder, count):
    """Each file describes the whole plate, as microscopes have it."""
    folder.mkdir()
    images = "".join(
        f'<Image ID="Image:{k}" Name="Well {k}"><Pixels SizeT="1" SizeY="300" SizeX="350" SizeC="1"'
        ' SizeZ="1" Type="uint16" DimensionOrder="XYCZT"><TiffData IFD="0" PlaneCount="1">'
        f'<UUID FileName="w{k}.ome.tif">urn:uuid:{k}</UUID></TiffData></Pixels></Image>'
        for k in range(count)
    )
    plane = values((300, 350))
    for k in range(count):
        said = f'<?xml version="1.0"?><OME UUID="urn:uuid:{k}">{images}</OME>'
        tifffile.imwrite(folder / f"w{k}.ome.tif", plane, description=said, metadata=None)


def write_set(folder, count):
    folder.mkdir()
    write_ome_set(folder, np.broadcast_to(values((300, 350)), (count, 300, 350)))


def write_numbered(folder, count):
    folder.mkdir()
    plane = values((300, 350))
    for t in range(count):
        taken = f"2024:01:01 {t // 120:02}:{t // 2 % 60:02}:{t % 2 * 30:02}"
        tifffile.imwrite(folder / f"a_t{t:04}.tif", plane, datetime=taken)


def of_files(write, is_series, folder, count):
    path = made(folder / f"{write.__name__} {count}", lambda path: write(path, count))

    def floor():
        for each in path.iterdir():
            with tifffile.TiffFile(each, is_ome=False) as file:
                file.pages.first.asarray()

    return Case(f"{count:,} files", partial(read_all, path, is_series), floor)


def of_real(read, folder, name):
    path = SHARED / "formats" / name
    size = f"{path.stat().st_size / 1e6:.1f} MB"
    return Case(size, partial(read_all, path), partial(read, path))


def read_lif(path):
    with liffile.LifFile(path) as file:
        for image in file.images:
            image.asarray()


def adding(folder, count):
    path = made(folder / f"write_numbered {count}", lambda path: write_numbered(path, count))

    def floor():
        for each in path.iterdir():
            imagecodecs.deflate_encode(read_tiff(each), level=1)

    return Case(f"{count:,} files", lambda: load_images(groups_in(path), Project(), Work(1)), floor)


FEATURES = [
    of_tiff("a plain TIFF", PLANE),
    of_tiff("a TIFF in LZW strips", WIDE, compression="lzw", predictor=True, rowsperstrip=2),
    of_tiff("a TIFF in JPEG tiles", PLANE, colours, compression="jpeg", tile=(240, 240)),
    of_tiff("an OME-TIFF stack", STACK, ome=True, compression="zlib", metadata={"axes": "TCZYX"}),
    Feature(
        "Reading an OME-TIFF plate", partial(of_files, write_plate, False), (24, 1536), "tifffile"
    ),
    Feature("Reading an OME-TIFF set", partial(of_files, write_set, False), (20, 1000), "tifffile"),
    Feature(
        "Reading numbered TIFFs", partial(of_files, write_numbered, True), (20, 1000), "tifffile"
    ),
    of_picture("a 16-bit PNG", ".png", values),
    of_picture("a JPEG", ".jpg", colours),
    of_format("a CZI mosaic", ".czi", PLANE, write_czi, "pylibCZIrw", read_czi),
    of_format(
        "an OIF",
        ".oif",
        STACK,
        lambda path, shape: write_oif(path, *olympus_parts(values(shape))),
        "tifffile",
        lambda path: [read_tiff(each) for each in path.parent.glob("*/*T*.tif")],
    ),
    of_format(
        "OME-Zarr", ".zarr", STACK, write_store, "zarr", lambda path: zarr.open(path / "s0")[...]
    ),
    of_format("Imaris", ".ims", STACK, write_ims, "h5py", read_hdf5),
    of_format("HDF5", ".h5", ((32, 100, 130), (64, 600, 700)), write_hdf5, "h5py", read_hdf5),
    of_format(
        "MRC",
        ".mrc",
        ((4, 300, 350), (3, 4000, 4000)),
        lambda path, shape: mrcfile.write(path, values(shape).astype("f4")),
        "mrcfile",
        mrcfile.read,
    ),
    Feature("Adding images to a project", adding, (20, 1000), "tifffile and libdeflate"),
]
if SHARED.is_dir():
    LIFS = "leica_tiles_tzc.lif", "leica_wavelength_sweep.lif"
    FEATURES[-1:-1] = [
        Feature("Reading LIF", partial(of_real, read_lif), LIFS, "liffile"),
        Feature("Reading ND2", partial(of_real, nd2.imread), ("nikon_cluster.nd2",) * 2, "nd2"),
    ]
