"""What work must cost: its bare bytes or arithmetic, on all cores. Each gives words and seconds."""

import os
import subprocess
import sys
import tempfile
import time
import zlib
from dataclasses import replace
from functools import partial
from itertools import pairwise

from foveate_core.analysis.outlines import trace
from foveate_core.jobs.train import train
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.frames import frames_of
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import deflated
from foveate_core.pixels.runs import Runs
from foveate_core.work import Work

WORK, SAMPLE = Work(), 40  # of many like images or frames, only so many are timed


def _timed(function):
    """The best of up to three, if they are brief."""
    times = []
    while len(times) < 3 and sum(times) < 2:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def _of_all(function, items):
    some = items[:SAMPLE]
    return _timed(lambda: list(WORK.spread(function, some))) * len(items) / len(some)


def _frames(images):
    return [frame for each in images for frame in frames_of(each.image)]


def screen(frames=1):
    return "a frame of the screen" if frames == 1 else f"{frames} frames", frames / 60


def launch(code):
    """The seconds of a new process, once its modules are compiled."""
    usual = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    run = partial(subprocess.run, [sys.executable, "-c", code], check=True, env=usual)
    return _timed(run)


def importing():
    return "importing numba and Qt", launch("import numba, PySide6.QtWidgets")


def deflating(stacks):
    chunks = [(each, chunk) for each in stacks for chunk in each.chunks.values()]
    step = len(chunks) // SAMPLE + 1
    some = [each.inflate(chunk) for each, chunk in chunks[::step]]
    seconds = _of_all(lambda values, _: deflated(values, False), some)
    return "deflating it", seconds * len(chunks) / len(some)


def writing(size):
    with tempfile.TemporaryFile() as file:
        data = os.urandom(2**20) * (size // 2**20 + 1)
        return "writing its bytes", _timed(lambda: (file.write(data), os.fsync(file.fileno())))


def reading(path):
    return "reading and checking its bytes", _timed(lambda: zlib.crc32(path.read_bytes()))


def predicting(model, images):
    return "the model", _of_all(Segmenter(model).predict, _frames(images))


def training(project, images):
    seconds = _timed(lambda: train(project, WORK))
    return "training, and the model", seconds + predicting(project.model, images)[1]


def folds(project):
    rests = [project.without_images({each.key}) for each in project.training_images]
    return "a training without each image", _timed(lambda: [train(each, WORK) for each in rests])


def first_frame(model, image):
    segmenter, (frame,) = Segmenter(model), _frames([image])[:1]
    return "the model", _timed(lambda: segmenter.predict(frame, WORK))


def finding(analysis):
    """The least that counts objects: one pass over the classes, and joining their runs."""

    def find():
        planes = (analysis.classes.read(plane)[0] == 2 for plane in analysis.frame.planes)
        return Objects.of(Runs.layered([Runs.of(each) for each in planes]))

    return "finding connected pieces", _timed(find)


def overlapping(analyses):
    objects = [each.separated[2] for each in analyses]
    pairs = list(pairwise(objects))
    return "overlaps between frames", _of_all(lambda two, _: two[0].pairs(two[1]), pairs)


def tracing(analysis):
    return "tracing them", _timed(lambda: list(trace(analysis.separated[2])))


def measuring(analysis):
    return "measuring them", _timed(lambda: replace(analysis, memory=None).tables(WORK))
