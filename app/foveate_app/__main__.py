"""The `foveate` command: a subcommand, or else the window."""

import gc
import io
import os
import sys
from pathlib import Path

from foveate_app.system_check import has_display, obstacle
from foveate_core import cli
from foveate_core.errors import FoveateError
from foveate_core.work import Work


def main() -> int:
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # Windows gives a window's program no console
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):  # a name may not fit a log file's encoding
            stream.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:]
    are_files = all(Path(each).exists() for each in arguments) and not set(arguments[:1]) & set(
        cli.COMMANDS
    )
    if not are_files and (
        len(arguments) > 1 or arguments[0] in cli.COMMANDS or arguments[0][:1] == "-"
    ):
        status = cli.main(arguments, {"The window": _check_window})
        gc.freeze()  # spares a last collection, which takes longer than a small image
        return status
    if problem := obstacle():
        print(problem, file=sys.stderr)
        return 1
    gc.disable()  # until the window is open, as imports make many objects and little garbage
    from foveate_app.start import start  # subcommands need neither Qt nor a display

    return start([Path(each) for each in arguments])


def _check_window(folder: Path, work: Work) -> None:
    if not has_display():
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if problem := obstacle():
        raise FoveateError(problem)
    from foveate_app.self_check import open_and_segment

    open_and_segment(folder, work)


if __name__ == "__main__":
    sys.exit(main())
