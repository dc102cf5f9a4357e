"""foveate assist, which only a batch starts."""

import os
from argparse import Namespace
from pathlib import Path

from foveate_core.allocator import keep_freed_memory
from foveate_core.jobs.batch.assistants import serve


def run(options: Namespace) -> None:
    keep_freed_memory()
    answers = os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("wb") as nowhere:  # a library's chatter must not pass for an answer
        os.dup2(nowhere.fileno(), 1)
    serve(os.fdopen(0, "rb"), answers)
