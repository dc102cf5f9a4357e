"""Every feature of the window, on a small and a large input, against what its work must cost.

Each sitting has a process of its own, so that first uses pay for their imports and kernels.
It prints the rows of the table in docs/figures.md.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

SITTINGS = ("start", "images", "folder", "objects", "stack", "movie")


def run():
    from actions.inputs import LARGE, SMALL, draw

    with tempfile.TemporaryDirectory() as scratch:
        folders = [draw(Path(scratch, size.name), size) for size in (SMALL, LARGE)]
        print("| Feature | Small | Large | What the large one must cost | Times that | Stall |")
        print("|---" * 6 + "|")
        for sitting in SITTINGS:
            for small, large in zip(*(sit(sitting, each) for each in folders), strict=True):
                print(row(small, large), flush=True)


def sit(sitting, folder):
    words = [sys.executable, "-m", "actions.sittings", sitting, folder]
    return json.loads(subprocess.check_output(words, cwd=Path(__file__).parents[1]))


def row(small, large):
    from measuring import brief  # a sitting must not find the core imported

    (work, floor), stall = large["floor"], max(small["stall"], large["stall"])
    times = (f"{brief(each['seconds'])} s" for each in (small, large))
    costs = f"{brief(floor)} s: {work}", brief(large["seconds"] / floor), f"{stall:.0f} ms"
    return f"| {' | '.join([large['title'], *times, *costs])} |"
