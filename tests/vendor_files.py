"""Imaris, DeltaVision and Olympus files, built as their formats are described."""

import struct
from io import BytesIO

import h5py
import imagecodecs
import numpy as np
import tifffile


def write_imaris(path, values, packing="gzip", chunk=(2, 8, 8)):
    """`values` is (T, C, Z, Y, X), in pixels of 0.5 × 0.25 × 2 µm, with a second level."""

    def say(name, **facts):
        for key, value in facts.items():
            file.require_group(name).attrs[key] = np.frombuffer(str(value).encode(), "S1")

    with h5py.File(path, "w") as file:
        for level, own in enumerate([values, values[:, :, ::2, ::2, ::2]]):
            for t, c in np.ndindex(values.shape[:2]):
                name = f"DataSet/ResolutionLevel {level}/TimePoint {t}/Channel {c}"
                sizes = dict(zip("ZYX", own.shape[2:], strict=True))
                say(name, **{f"ImageSize{axis}": size for axis, size in sizes.items()})
                _padded(file[name], own[t, c], packing, chunk)
        highs = np.multiply(values.shape[:1:-1], (500, 250, 2000)) - 100
        say("DataSetInfo/Image", Unit="nm", ExtMin0=-100, ExtMin1=-100, ExtMin2=-100)
        say("DataSetInfo/Image", **{f"ExtMax{k}": high for k, high in enumerate(highs)})
        for c in range(values.shape[1]):
            say(f"DataSetInfo/Channel {c}", Name=f"Dye é{c}")
        for t in range(len(values)):
            say("DataSetInfo/TimeInfo", **{f"TimePoint{t + 1}": f"2024-01-01 10:0{t * t}:00.500"})


def _padded(group, values, packing, chunk):
    padded = np.pad(values, [(0, -size % n) for size, n in zip(values.shape, chunk, strict=True)])
    if packing == "gzip":
        group.create_dataset("Data", data=padded, chunks=chunk, compression="gzip")
        return
    shuffles = packing == "shuffled lz4"
    options = {"compression": 32004, "allow_unknown_filter": True, "shuffle": shuffles}
    array = group.create_dataset("Data", padded.shape, padded.dtype, chunks=chunk, **options)
    for box in array.iter_chunks():
        data = padded[box].reshape(-1, 1).view("u1")
        packed = imagecodecs.lz4h5_encode((data.T if shuffles else data).tobytes())
        array.id.write_direct_chunk([each.start for each in box], packed)


def write_deltavision(path, values, sequence, order):
    """`values` is (T, C, Z, Y, X), with frames at 0, 5, 20... seconds."""
    frames, channels, _, rows, columns = values.shape
    axes = {0: (1, 0, 2), 1: (0, 2, 1), 2: (0, 1, 2)}[sequence]
    stored = values.transpose(*axes, 3, 4)[..., ::-1, :].reshape(-1, rows, columns)
    extended = np.zeros((len(stored), 8 + 32), f"{order}f4")
    extended[:, 9] = 5 * np.indices(values.shape[:3])[0].transpose(axes).ravel() ** 2
    header = bytearray(1024)
    for at, form, facts in [
        (0, "4i", (columns, rows, len(stored), 6)),
        (40, "3f", (0.1, 0.1, 0.3)),
        (92, "ih", (extended.nbytes, -16224)),
        (128, "2h", (8, 32)),
        (180, "2h", (frames, sequence)),
        (196, "3h", (channels, 528, 617)),
    ]:
        struct.pack_into(order + form, header, at, *facts)
    path.write_bytes(header + extended.tobytes() + stored.astype(f"{order}u2").tobytes())


def _ini(sections):
    lines = (
        f"[{title}]\r\n" + "".join(f"{k}={v}\r\n" for k, v in own.items())
        for title, own in sections.items()
    )
    return b"\xff\xfe" + "".join(lines).encode("utf-16-le")


def olympus_parts(values):
    """The settings and the other files for (T, C, Z, Y, X), with frames at 0, 5, 20... seconds."""
    size = {"WidthConvertValue": 0.2, "HeightConvertValue": 0.2, "WidthUnit": '"um"'}
    main = {
        "Reference Image Parameter": size | {"HeightUnit": '"um"'},
        "Axis 3 Parameters Common": {"Interval": 1500.0, "PixUnit": '"nm"'},
        "Channel 1 Parameters": {"DyeName": '"DAPI"'},
        "Channel 2 Parameters": {"DyeName": '"(null)"'},
    }
    parts = {"s_C001-R001.tif": b"a reference picture"}
    for t, c, z in np.ndindex(values.shape[:3]):
        tifffile.imwrite(stream := BytesIO(), values[t, c, z])
        name = f"s_C{c + 1:03}Z{z + 1:03}T{t + 1:03}"
        time = {"AbsPositionUnitName": '"ms"', "AbsPositionValue": 5000.0 * t * t}
        parts |= {
            f"{name}.tif": stream.getvalue(),
            f"{name}.pty": _ini({"Axis 4 Parameters": time}),
        }
    return _ini(main), parts


def write_oif(path, main, parts):
    path.write_bytes(main)
    (folder := path.with_name(f"{path.name}.files")).mkdir()
    for name, data in parts.items():
        (folder / name).write_bytes(data)


def write_oib(path, main, parts):
    """A compound file of version 4, with one sector for its table and one for each stream."""
    named = {"a.oif": main} | {f"Storage00001/{name}": data for name, data in parts.items()}
    info = {f"Stream{k:05}": name for k, name in enumerate(named)}
    streams = dict(zip(info, named.values(), strict=True))
    streams["OibInfo.txt"] = _ini({"OibSaveInfo": info | {"MainFileName": "Stream00000"}})
    end, none, size = 0xFFFFFFFE, 0xFFFFFFFF, 4096
    table, body = [0xFFFFFFFD], bytearray()

    def stored(data):
        first, count = len(table), -(-len(data) // size)
        table.extend([*range(first + 1, first + count), end])
        body.extend(data.ljust(count * size, b"\0"))
        return first

    def entry(name, kind, right, child, first, length):
        facts = name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, none, right, child
        return struct.pack("<64sHBBIII36xIQ", *facts, first, length)

    entries = entry("Root Entry", 5, none, 1, end, 0)
    for k, (name, data) in enumerate(streams.items(), 2):
        entries += entry(name, 2, k if k <= len(streams) else none, none, stored(data), len(data))
    facts = (
        0x3E,
        4,
        0xFFFE,
        12,
        6,
        -(-len(entries) // size),
        1,
        stored(entries),
        0,
        0,
        end,
        0,
        end,
        0,
    )
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H6x9I", *facts)
    header += struct.pack("<109I", 0, *[none] * 108)
    table += [none] * (size // 4 - len(table))
    path.write_bytes(header.ljust(size, b"\0") + struct.pack("<1024I", *table) + body)
