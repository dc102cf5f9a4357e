"""Short texts that are equal only if all that they were made from is."""

import hashlib
import os
from pathlib import Path

import msgspec

from foveate_core.files.bundles import members
from foveate_core.work import Work

LENGTH, BLOCK = 32, 2**20
_PLAIN = msgspec.json.Decoder(float_hook=lambda n: int(n[:-2]) if n.endswith(".0") else float(n))


def digest(facts: object) -> str:
    """30 is 30.0, since a project's numbers change from one to the other when it is stored."""
    return digest_bytes(msgspec.json.encode(_PLAIN.decode(msgspec.json.encode(facts))))


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:LENGTH]


def digest_file(path: Path, work: Work) -> str:
    """Of every byte, in any files that belong to it. Empty if it cannot be read."""
    whole = hashlib.sha256()
    try:
        for each in members(path):
            if each != path:
                whole.update(os.fsencode(each.as_posix().removeprefix(path.as_posix())))
            with each.open("rb", buffering=0) as stream:
                while block := stream.read(BLOCK):
                    work.check()
                    whole.update(block)
    except OSError:
        return ""
    return whole.hexdigest()[:LENGTH]
