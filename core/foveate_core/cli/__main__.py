"""The subcommands without the window's package, as a batch starts its assistants."""

import sys

from foveate_core.cli import main

sys.exit(main(sys.argv[1:]))
