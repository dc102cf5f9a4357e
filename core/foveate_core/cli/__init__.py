"""The command line. A command's own module is imported only when it runs, to start quickly."""

import argparse
import gc
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from types import ModuleType

from foveate_core.cli.options import command_parser
from foveate_core.errors import Cancelled, FoveateError

COMMANDS = ("train", "segment", "evaluate", "inspect", "self-test", "assist")


def main(arguments: Sequence[str], more_checks: Mapping[str, object] | None = None) -> int:
    """Returns the exit status: 0 done, 1 some input failed, 2 wrong usage.

    `more_checks` are for the self-test, of what the core does not know.
    """
    parser = command_parser()
    options = parser.parse_args(arguments, argparse.Namespace(more_checks=more_checks or {}))
    if options.command in ("train", "evaluate") and (options.images is None) != (
        options.labels is None
    ):
        parser.error("--images and --labels go together")
    if getattr(options, "ids", None) and not options.labels:
        parser.error("--ids goes with --images and --labels")
    if options.command in ("train", "evaluate"):
        if (options.kind_names or options.kinds_of) and not options.kinds:
            parser.error("--kind-names and --kinds-of go with --kinds")
        if options.command == "evaluate" and options.kinds and not options.labels:
            parser.error("--kinds goes with --images and --labels")
    try:
        return int(_imported(options.command).run(options))
    except FoveateError as error:
        print(error, file=sys.stderr)
        return 1
    except PermissionError as error:
        print(
            f'Cannot reach "{error.filename}": permission denied. Ask its owner.', file=sys.stderr
        )
        return 1
    except (Cancelled, KeyboardInterrupt):
        print("Stopped.", file=sys.stderr)
        return 130


def _imported(command: str) -> ModuleType:
    gc.set_threshold(50_000)  # or the collector walks numba's modules again and again as they load
    return import_module(f"{__name__}.{command.replace('-', '_')}")
