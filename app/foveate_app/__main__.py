"""The `foveate` command: a subcommand, or else the window."""

import io
import sys
from pathlib import Path

from foveate_app.system_check import obstacle
from foveate_core import cli


def main() -> int:
    arguments = sys.argv[1:]
    if arguments and (
        len(arguments) > 1 or arguments[0] in cli.COMMANDS or arguments[0][:1] == "-"
    ):
        if isinstance(sys.stdout, io.TextIOWrapper):  # a name may not fit a log file's encoding
            sys.stdout.reconfigure(errors="backslashreplace")
        return cli.main(arguments)
    if problem := obstacle():
        print(problem, file=sys.stderr)
        return 1
    from foveate_app.start import start  # subcommands need neither Qt nor a display

    return start(Path(arguments[0]) if arguments else None)


if __name__ == "__main__":
    sys.exit(main())
