"""Speed and memory: python tests/benchmarks/run.py [PART...], on an otherwise idle machine.

The parts on real images need the measuring data and its baseline in ../shared.
"""

import sys
from importlib import import_module
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS), str(TESTS.parents[1] / "shared" / "yardstick")]

DRAWN = (
    "loops",
    "growth",
    "objects",
    "window",
    "actions",
    "solids",
    "slide",
    "deep",
    "tracking",
    "folder",
    "commands",
    "frozen",
    "released",
    "stacks",
)
REAL = ("training", "counting", "throughput", "scribbles", "marks")

if __name__ == "__main__":
    from scenes import SHARED

    for part in sys.argv[1:] or (*DRAWN, *REAL):
        print(f"\n{part}", flush=True)
        if part in REAL and not SHARED.is_dir():
            print("  skipped: the measuring data are absent")
        else:
            import_module(part).run()
