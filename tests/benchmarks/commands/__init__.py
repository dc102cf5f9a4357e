"""Each feature of the command line against what it must cost, as rows for docs/figures.md."""

import resource
import tempfile
from pathlib import Path

from measuring import brief

from commands import batches, importing, reading, starting, writing

FEATURES = [
    each for part in (starting, reading, importing, batches, writing) for each in part.FEATURES
]


def run():
    with tempfile.TemporaryDirectory() as scratch:
        for each in FEATURES:
            print(row(each, Path(scratch)), flush=True)


def row(feature, folder):
    small, large = (feature.case(folder, size) for size in feature.sizes)
    small.work(), small.floor()  # loads the libraries and the kernels
    few, many, floor = map(seconds, (small.work, large.work, large.floor))
    cells = (
        feature.title,
        f"{brief(few)} s: {small.size}",
        f"{brief(many)} s: {large.size}",
        f"{brief(floor)} s: {feature.floor}",
        brief(many / floor),
    )
    return f"| {' | '.join(cells)} | |"


def seconds(function):
    """Of the processor, with that of children: the least of three runs, if they are short."""

    def clock():
        whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
        return sum(sum(resource.getrusage(each)[:2]) for each in whose)

    times = []
    while len(times) < 3 and sum(times) < 1:
        start = clock()
        function()
        times.append(clock() - start)
    return min(times)
