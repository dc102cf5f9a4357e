"""Text files, however an editor saved them."""

import json
from pathlib import Path
from typing import Any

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


def read_json(path: Path) -> Any:
    if not (text := read_text(path)).strip():
        raise Unreadable("it is empty. Export it again.")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"its JSON is broken or cut short at line {error.lineno}, column {error.colno}. "
            "Mend it there, or export it again."
        ) from error
