"""Pixel sizes, values and times, as each program and instrument writes them."""

import json
import struct
from datetime import datetime, timedelta
from unittest import mock

import numpy as np
import pytest
import tifffile
from pylibCZIrw import czi

from foveate_core import cli
from foveate_core.errors import FoveateError
from foveate_core.files.exports import tiffs
from foveate_core.files.images import open_image, open_images
from foveate_core.pixels.images import Metadata
from foveate_core.project.classes import Class
from foveate_core.project.reading import Correction
from foveate_core.work import Work
from image_files import imagej, metaseries, metaseries_size, vendor, write_imagej
from scenes import SHARED, needs_shared, packed

GREY = np.random.default_rng(0).integers(0, 256, (32, 48), "u1")
MOVIE = np.stack([GREY] * 3)


def record(fields, **values):
    header = np.zeros((), fields)
    for name, value in values.items():
        header[name] = value
    return header.tobytes()


def fluoview(*axes):
    header = record(tifffile.TIFF.MM_HEADER, Dimensions=[*axes, *[("", 1, 0, 0, "")] * 10][:10])
    return vendor((34361, header), (34362, bytes(64)))


def tvips(mode):
    fields = {"Magic": 0xAAAAAAAA, "PixelSizeX": 4, "PixelSizeY": 4, "TemMode": mode}
    first = record(tifffile.TIFF.TVIPS_HEADER_V1, Version=2)
    return vendor((37706, first + record(tifffile.TIFF.TVIPS_HEADER_V2, **fields)))


def philips(*spacings):
    level = (
        '<DataObject ObjectType="PixelDataRepresentation"><Attribute Name="DICOM_PIXEL_SPACING">'
    )
    levels = "".join(f"{level}{each}</Attribute></DataObject>" for each in spacings)
    return vendor(
        software="Philips DP v1.0", description=f"<DataObject><A>{levels}</A></DataObject>"
    )


EER = b'<metadata><item name="sensorPixelSize.width" unit="m">2e-10</item></metadata>'
SCANIMAGE = "SI.VERSION_MAJOR = 2020\nSI.hRoiManager.imagingFovUm = [-48 -8;48 -8;48 8;-48 8]\n"
IN_CM = {"resolutionunit": "centimeter"}
SIZES = {
    "ImageJ micron": (imagej("micron", 4), 0.25),
    "ImageJ escaped": (imagej("\\u00B5m", 4), 0.25),
    "ImageJ nm": (imagej("nm", 0.01), 0.1),
    "ImageJ pixels": (imagej("pixel", 1), None),
    **{f"ImageJ {dpi} dpi": (imagej("inch", dpi), None) for dpi in (72, 240, 254, 1200)},
    "ImageJ fine inches": (imagej("inch", 50800), 0.5),
    "ImageJ dpi as cm": (imagej("cm", 94.49, **IN_CM), None),
    "ImageJ cm": (imagej("cm", 100, **IN_CM), 100),
    "ImageJ um per cm": (imagej("um", 20000, **IN_CM), 0.5),
    "ImageJ micron per cm": (imagej("micron", 20000, **IN_CM), 0.5),
    "ImageJ micron, stale cm": (imagej("micron", 2, **IN_CM), 0.5),
    "OME": ({"ome": True, "metadata": {"PhysicalSizeX": 0.3}}, 0.3),
    "OME 72 dpi": ({"ome": True, "metadata": {"PhysicalSizeX": 352.778}}, None),
    "OME 240 dpi": ({"ome": True, "metadata": {"PhysicalSizeX": 105.833}}, None),
    "plain": ({"resolution": (20000, 20000), **IN_CM}, 0.5),
    "print": ({"resolution": (300, 300), "resolutionunit": "inch"}, None),
    "Aperio": (vendor(description="Aperio v1|AppMag = 20|MPP = 0,4990|Left = 2"), 0.499),
    "MetaSeries": (metaseries_size("on", "0.65"), 0.65),
    "MetaSeries comma": (metaseries_size("on", "0,65"), 0.65),
    "MetaSeries off": (metaseries_size("off", "1"), None),
    "FEI": (vendor((34682, "[Scan]\r\nPixelWidth=5e-009\r\nPixelHeight=4e-009\r\n")), (5e-3, 4e-3)),
    "FEI comma": (vendor((34680, "[EScan]\r\nPixelWidth=2,5e-008\r\n")), 0.025),
    "FEI without": (vendor((34682, "[User]\r\nDate=1\r\n")), None),
    "Zeiss": (vendor((34118, b"0\r\nAP_IMAGE_PIXEL_SIZE\r\nSize = 1.5 \xb5m\r\n")), 1.5),
    "Zeiss comma": (vendor((34118, "0\r\nAP_IMAGE_PIXEL_SIZE\r\nSize = 26,37 nm\r\n")), 0.02637),
    "Zeiss width": (vendor((34118, "AP_PIXEL_SIZE\r\nS = 9 nm\r\nAP_WIDTH\r\nW = 96 um\r\n")), 2),
    "Zeiss unnamed": (vendor((34118, "0\r\n0\r\n0\r\n4.8e-008\r\n")), 1.024),
    "FluoView": (fluoview(("X", 48, 0, 0.3, b"\xb5m"), ("Y", 32, 0, 400, "nm")), (0.3, 0.4)),
    "Micro-Manager": (vendor((51123, '{"PixelSizeUm": "0,325"}')), 0.325),
    "Micro-Manager without": (vendor((51123, '{"PixelSizeUm": 0}')), None),
    "ScanImage": (vendor(software=SCANIMAGE), (2, 0.5)),
    "TVIPS": (tvips(0), 0.004),
    "TVIPS diffraction": (tvips(3), None),
    "EER": (vendor((65001, EER), bigtiff=True), 2e-4),
    "NIH": (
        vendor((43314, record(tifffile.TIFF.NIH_IMAGE_HEADER, Version=162, XScale=4, UnitsID=6))),
        0.25,
    ),
    "QPI": (vendor(software="PerkinElmer-QPI", description="<PixelSizeMicrons>0,5</"), 0.5),
    "QPI coarse": (vendor(software="PerkinElmer-QPI", resolution=(1000, 1000), **IN_CM), 10),
    "Philips": (philips('"0.00025" "0.0005"'), (0.5, 0.25)),
    "Ventana": (vendor((700, b'<iScan ScanRes="0.465"/>'), software="ScanOutputManager 1"), 0.465),
    "Indica": (vendor(software="IndicaLabsImageWriter", resolution=(1250, 1250), **IN_CM), 8),
}


def size_of(image):
    return (size := image.metadata.pixel_size) and (size.x, size.y)


@pytest.mark.parametrize("kind", SIZES)
def test_pixel_sizes(tmp_path, kind):
    options, size = SIZES[kind]
    tifffile.imwrite(tmp_path / "a.tif", GREY, **options)
    image = open_image(tmp_path / "a.tif")
    assert size_of(image) == (size and pytest.approx(np.broadcast_to(size, 2)))
    assert np.array_equal(image.pixels.read(0)[0], GREY)


@pytest.mark.parametrize(("exponent", "size"), [(-6, (0.5, 0.25)), (0, None)])
def test_olympus_sis(tmp_path, exponent, size):
    header = struct.pack("<4s6x5h6x32sH", b"SIS0", 0, 0, 1, 0, 100, b"", 1)
    general = struct.pack("<10xhdd8xd2x34s32s", exponent, 0.5, 0.25, 40, b"", b"")
    tifffile.imwrite(
        path := tmp_path / "a.tif", GREY, **vendor((33560, header + bytes(8) + general))
    )
    start = (data := path.read_bytes()).index(header) + len(header)
    path.write_bytes(data[:start] + struct.pack("<hhI", 1, 1, start + 8) + data[start + 8 :])
    assert size_of(open_image(path)) == (size and pytest.approx(size))


def test_a_leica_scan_gives_its_regions_and_not_the_overview(tmp_path):
    images = "".join(
        f'<image name="{k}"><pixels sizeX="48" sizeY="32"><dimension ifd="{k}" r="0"/></pixels>'
        f'<view sizeX="{48 * nm}" sizeY="{32 * nm}"/></image>'
        for k, nm in enumerate((10000, 500, 250))
    )
    said = f'<scn><collection sizeX="480000" sizeY="320000">{images}</collection></scn>'
    tifffile.imwrite(
        tmp_path / "a.scn", MOVIE, photometric="minisblack", **vendor(description=said)
    )
    assert list(map(size_of, open_images([tmp_path / "a.scn"]))) == [(0.5, 0.5), (0.25, 0.25)]


def ome(*images):
    """Of pairs: an image's pixel size, and what its pixels' element holds."""
    said = "".join(
        f'<Image ID="Image:{k}"><Pixels DimensionOrder="XYCZT" Type="uint8" SizeX="48" SizeY="32" '
        f'SizeC="1" SizeZ="1" SizeT="1" PhysicalSizeX="{size}">{inside}</Pixels></Image>'
        for k, (size, inside) in enumerate(images)
    )
    return {"description": f"<OME>{said}</OME>", "metadata": None, "photometric": "minisblack"}


def test_an_ome_image_without_pixels_lends_its_size_to_no_other(tmp_path):
    first, second = '<TiffData IFD="0"/>', '<TiffData IFD="1"/>'
    said = ome((6.5, "<MetadataOnly/>"), ("0,25", first), (3, "<MetadataOnly/>"), (0.5, second))
    tifffile.imwrite(tmp_path / "a.tif", MOVIE[:2], **said)
    assert list(map(size_of, open_images([tmp_path / "a.tif"]))) == [(0.25, 0.25), (0.5, 0.5)]


@pytest.mark.parametrize("as_mask", [False, True])
def test_imagejs_signed_values(tmp_path, as_mask):
    values = GREY.astype("i2") - 100
    path = write_imagej(
        tmp_path / "a.tif", (values + 32768.0).astype("u2"), "cf=0\nc0=-32768.0\nc1=1"
    )
    read = open_image(path, as_mask).pixels.read(0)[0]
    assert read.dtype == "i2" and np.array_equal(read, values)


@pytest.mark.parametrize(
    ("said", "want"),
    [
        ("cf=0\nc0=-1,5\nc1=0,5", [-1.5, -1, 48.5]),
        ("cf=0\nc0=-1.5\nc1=0.5\nzeroclip=true", [0, 0, 48.5]),
        ("cf=1\nc0=1\nc1=2\nc2=3", [1, 6, 30201]),
        ("cf=5\nc0=2\nc1=0.5", [0, 2, 20]),
        ("cf=6\nc0=2\nc1=1", [0, 0, 2 * np.log(100)]),
        ("cf=7\nc0=10\nc1=1\nc2=100\nc3=0", [10, 10 / 1.01, 5]),
        ("cf=21", np.log10([510, 255, 2.55])),
        ("cf=20", [0, 1, 100]),
    ],
)
def test_imagejs_value_calibration_applies_to_images_and_not_to_masks(tmp_path, said, want):
    path = write_imagej(tmp_path / "a.tif", np.array([[0, 1, 100]], "u1"), said)
    assert open_image(path).pixels.read(0).ravel() == pytest.approx(want, rel=1e-6)
    assert open_image(path, as_mask=True).pixels.read(0).ravel().tolist() == [0, 1, 100]


def test_an_unknown_curve_is_refused(tmp_path):
    with pytest.raises(FoveateError, match="32-bit"):
        open_image(write_imagej(tmp_path / "a.tif", GREY, "cf=22\nc0=1\nc1=2"))


@pytest.mark.parametrize("is_colour", [False, True])
def test_imagejs_palette_is_the_picture_only_in_8_bit_colour(tmp_path, is_colour):
    colours = np.random.default_rng(1).integers(0, 256, (3, 256), "u2")
    path = write_imagej(
        tmp_path / "a.tif", GREY, "8bitcolor=true" * is_colour, colormap=colours << 8
    )
    image = open_image(path)
    assert np.array_equal(image.pixels.read(0), colours[:, GREY] if is_colour else GREY[None])
    assert image.metadata.is_rgb == is_colour
    assert np.array_equal(open_image(path, as_mask=True).pixels.read(0)[0], GREY)


def times_of(image):
    return [image.metadata.seconds(frame) for frame in range(image.metadata.frames)]


def write_movie(path, **about):
    tifffile.imwrite(path, MOVIE, ome=True, metadata={"axes": "TYX", **about})
    return path


@pytest.mark.parametrize(
    ("about", "step", "times"),
    [
        ({"TimeIncrement": 5}, 5, [0, 5, 10]),
        ({"Plane": {"DeltaT": [0, 30, 61]}}, 30.5, [0, 30, 61]),
        ({"Plane": {"DeltaT": [-1, 29, 599]}, "TimeIncrement": 5}, None, [0, 30, 600]),
        ({"Plane": {"DeltaT": [1, 2, 3], "DeltaTUnit": ["min"] * 3}}, 60, [0, 60, 120]),
        ({"Plane": {"DeltaT": [0, 0, 0]}, "TimeIncrement": 5}, 5, [0, 5, 10]),
    ],
)
def test_ome_times(tmp_path, about, step, times):
    image = open_image(write_movie(tmp_path / "a.tif", **about))
    assert (image.metadata.time_step, times_of(image)) == (step, times)


@pytest.mark.parametrize(
    ("said", "step"), [("2\ntunit=Hours", 7200), ("2\ntunit=ms", 0.002), ("0,5", 0.5)]
)
def test_imagejs_interval(tmp_path, said, step):
    said = f"images=3\nframes=3\nfinterval={said}"
    path = write_imagej(tmp_path / "a.tif", MOVIE, said, photometric="minisblack")
    assert open_image(path).metadata.time_step == step


def write_pages(path, options):
    with tifffile.TiffWriter(path) as file:
        for each in options:
            file.write(GREY, **each)
    return open_image(path)


@pytest.mark.parametrize("heights", [(5, 5, 5), (5, 6, 7)])
def test_a_metaseries_stack_is_a_movie_if_the_stage_stood_still(tmp_path, heights):
    start = datetime(2020, 12, 31, 23, 59, 50)
    taken = (f"{start + timedelta(seconds=s):%Y%m%d %H:%M:%S.%f}"[:-3] for s in (0, 7.5, 60))
    planes = zip(heights, taken, strict=True)
    pages = [metaseries(**{"z-position": z, "acquisition-time-local": t}) for z, t in planes]
    image, is_movie = write_pages(tmp_path / "a.tif", pages), len(set(heights)) == 1
    assert times_of(image) == ([0, 7.5, 60] if is_movie else [None])
    assert image.metadata.is_guessed != is_movie


def test_micro_managers_times(tmp_path):
    said = "ImageJ=1.51\nimages=3\nframes=3\nfinterval=1\n"
    tags = [(51123, json.dumps({"ElapsedTime-ms": ms})) for ms in (40, 2040, 9040)]
    pages = [vendor(tag, description=said) for tag in tags]
    assert times_of(write_pages(tmp_path / "a.tif", pages)) == [0, 2, 9]


def test_scanimages_times(tmp_path):
    pages = [
        vendor(software=SCANIMAGE, description=f"frameTimestamps_sec = {s}\n") for s in (1, 2, 5)
    ]
    said = {"FrameData": {"SI.hChannels.channelSave": 1, "SI.hStackManager.framesPerSlice": 3}}
    with mock.patch.object(tifffile.TiffFile, "scanimage_metadata", said):
        assert times_of(write_pages(tmp_path / "a.tif", pages)) == [0, 1, 4]


def test_an_stk_movie_that_runs_past_midnight(tmp_path):
    taken = [(2459000, 86_399_000), (2459001, 1000), (2459001, 9000)]
    planes = np.array([(0, 1, *each, *each) for each in taken], "<u4")
    tags = [(33628, 4, 2, (0, 0), True), (33629, 5, 9, planes.ravel(), True)]
    path = tmp_path / "a.stk"
    tifffile.imwrite(path, MOVIE, photometric="minisblack", truncate=True, extratags=tags)
    data = path.read_bytes().replace(b'{"shape"', b"        ")
    for code, kind, written, count in ((33628, 4, 2, 1), (33629, 5, 9, 3)):  # STK counts records
        data = data.replace(*(struct.pack("<HHI", code, kind, n) for n in (written, count)))
    path.write_bytes(data)
    assert times_of(open_image(path)) == [0, 2, 10]


def test_lsm_time_stamps(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", MOVIE, imagej=True, metadata={"axes": "TYX"})
    said = {"TimeStamps": np.array([100.0, 103, 110]), "TimeIntervall": 1}
    with mock.patch.object(tifffile.TiffFile, "lsm_metadata", said):
        assert times_of(open_image(tmp_path / "a.tif")) == [0, 3, 10]


def write_czi(path):
    with czi.create_czi(str(path)) as file:
        for t in range(3):
            file.write(GREY[..., None].copy(), plane={"T": t})
    return path


def test_czi_offsets(tmp_path):
    offsets = "<Positions><List><Offsets>0 2,5 9</Offsets></List></Positions>"
    said = f"<ImageDocument><Dimensions><T>{offsets}</T></Dimensions></ImageDocument>"
    with mock.patch.object(czi.CziReader, "raw_metadata", said):
        assert times_of(open_image(write_czi(tmp_path / "a.czi"))) == [0, 2.5, 9]


def test_czi_time_stamps(tmp_path):
    def segment(kind, contents):
        return struct.pack("<16sqq", kind, len(contents), len(contents)) + contents

    data = bytearray((path := write_czi(tmp_path / "a.czi")).read_bytes())
    entry = struct.pack("<2s10xq20x8s80s", b"A1", len(data), b"CZTIMS", b"TimeStamps")
    stamps = struct.pack("<ii3d", 32, 3, 7000, 7004, 7020)
    data += segment(b"ZISRAWATTACH", struct.pack("<i12x128s112x", 32, entry) + stamps)
    data[104:112] = struct.pack("<q", len(data))
    path.write_bytes(data + segment(b"ZISRAWATTDIR", struct.pack("<i252x", 1) + entry))
    assert times_of(open_image(path)) == [0, 4, 20]


@needs_shared
@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("cases/images/overrun.nd2", [0, 17.91, 35.82]),
        ("cases/images/phases.nd2", [0, 10, 20]),
        ("formats/nikon_cluster.nd2", [0, 10.641, 21.295]),
        ("formats/leica_tiles_tzc.lif", [0, 8.276]),
    ],
)
def test_real_times_of_the_last_scene(name, times):
    assert times_of(open_images([SHARED / name])[-1]) == pytest.approx(times, abs=1e-3)


@pytest.mark.parametrize("moments", [[0, 1], [0, 1, 1], [0, 2, 1], [0, np.nan, 2], [0, 1, np.inf]])
def test_a_clock_that_cannot_be_right_is_passed_over(moments):
    known = Metadata(frames=3, time_step=5)
    assert known.timed(moments) == known


def test_own_times_outlast_joining_and_correcting_but_not_a_typed_interval(tmp_path, capsys):
    paths = [write_movie(tmp_path / "a_w1.tif")]
    paths += [write_movie(tmp_path / "a_w2.tif", Plane={"DeltaT": [0, 30, 600]})]
    (image,) = open_images(paths)
    axes = (("T", 3), ("Z", 1), ("C", 2))
    assert times_of(Correction(axes, None, ("a", "b"), False).applied(image)) == [0, 30, 600]
    assert times_of(Correction(axes, None, (), False, 2).applied(image)) == [0, 2, 4]
    others = (("T", 6), ("Z", 1), ("C", 1))
    assert times_of(Correction(others, None, (), False).applied(image)) == [None] * 6
    assert cli.main(["inspect", str(paths[1]), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["times_s"] == [0, 30, 600]
    assert cli.main(["inspect", str(paths[1])]) == 0
    assert "unevenly spaced, the last at 600 s" in capsys.readouterr().out


def test_a_class_image_has_the_true_interval_or_each_frames_time(tmp_path, monkeypatch):
    def written(times):
        image = open_image(
            write_movie(tmp_path / "a.tif", Plane={"DeltaT": times}, TimeIncrement=1)
        )
        classes = (Class(1, "cell", "#102030"),)
        tiffs.write_classes(tmp_path / "b.tif", packed(MOVIE % 2), image, classes, Work())
        with tifffile.TiffFile(tmp_path / "b.tif") as tiff:
            return tiff.imagej_metadata

    assert written([0, 18, 36])["finterval"] == 18
    uneven = written([0, 2.5, 60])
    assert (uneven.get("finterval"), uneven["Labels"]) == (None, ["0 s", "2.5 s", "60 s"])
    monkeypatch.setattr(tiffs, "IMAGEJ_BYTES", 0)
    written([0, 2.5, 60])
    assert times_of(open_image(tmp_path / "b.tif")) == [0, 2.5, 60]
