"""What a batch notes about each finished file. The tables are made from these, and from nothing
else, so they come out the same however often the batch is stopped and wherever it runs."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from foveate_core.files.atomic import explained, replacing
from foveate_core.files.names import readable
from foveate_core.jobs.batch.aside import FOLDER
from foveate_core.jobs.batch.plan import Input
from foveate_core.pixels.images import PixelSize
from foveate_core.project.outputs import Output


@dataclass
class PlaneRecord:
    pixels: dict[int, int]  # by class value
    counts: dict[int, int]  # of objects
    doubt: float
    remarks: list[str]  # why it should be checked
    objects: dict[int, dict[str, bytes]] = field(default_factory=dict)  # columns of float64


@dataclass
class ImageRecord:
    name: str
    scene: int
    slices: int
    pixel_size: PixelSize | None
    time_step: float | None
    labels: str  # its segmentation, from the results' folder
    planes: list[PlaneRecord]


@dataclass
class Record:
    key: str  # of the input, the model and the settings
    origin: str
    contents: int  # the input's fingerprint
    outputs: list[Output]
    has_objects: bool
    files: dict[str, int]  # those written, from the results' folder, with their fingerprints
    images: list[ImageRecord] = field(default_factory=list)
    failures: list[tuple[str, str]] = field(default_factory=list)  # scenes, and why


def digest(facts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()[:32]


def origin(each: Input) -> str:
    """Where the input lies, in a form that does not pass its path on with the results."""
    return digest(readable(each.files.paths[0].resolve()))


def read_record(out: Path, each: Input) -> Record | None:
    with suppress(OSError, msgspec.MsgspecError):  # then the file is simply done again
        return msgspec.msgpack.decode(_path(out, each).read_bytes(), type=Record)
    return None


def write_record(out: Path, each: Input, record: Record) -> None:
    with explained(out):
        (out / FOLDER).mkdir(parents=True, exist_ok=True)
    with replacing(_path(out, each), is_precious=False) as draft:
        draft.write_bytes(msgspec.msgpack.encode(record))


def forget_record(out: Path, each: Input) -> None:
    with explained(out):
        _path(out, each).unlink()


def _path(out: Path, each: Input) -> Path:
    return out / FOLDER / digest(readable(each.stem))
