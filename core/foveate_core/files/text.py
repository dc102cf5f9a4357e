"""Text files, however an editor saved them."""

from pathlib import Path

from foveate_core.files.readers.limits import Unreadable, check_count

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
MAX_MEGABYTES = 2048


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes  # slow to import

    check_count(path.stat().st_size >> 20, MAX_MEGABYTES, "MB of text")
    text = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=1).best()
    if text is None:
        raise Unreadable("it is not text. Save it again as UTF-8.")
    return str(text)
