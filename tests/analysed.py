"""Results of a pretended model, whose classes and objects a test sets itself."""

from dataclasses import replace

import numpy as np

from foveate_core.analysis.analyse import analyse
from foveate_core.analysis.result import ids_in
from foveate_core.models.prediction import Prediction
from foveate_core.pixels.box import Box
from foveate_core.pixels.frames import Frame
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.runs import Runs
from foveate_core.project.classes import Class, Use
from foveate_core.project.counting import Tag
from foveate_core.project.edits import Edits
from foveate_core.project.measuring import Cleanup, Measuring, Tidying
from foveate_core.project.rules import Rules
from foveate_core.work import Work
from scenes import image_of, packed


def rules(counted=(2,), classes=3, **wishes):
    """The `wishes` are for class 2."""
    own = (Class(v, f"Class {v}", "#ff8800") for v in range(1, classes + 1))
    own = (replace(each, use=Use.COUNTED) if each.value in counted else each for each in own)
    return Rules(tuple(own), Cleanup().with_class(Tidying(2, **wishes)))


def objects_in(ids):
    return Objects.keyed(*Runs.valued(np.ascontiguousarray(ids, np.uint32)))


def asking(rules, *counting, regions=()):
    """With choices about counted classes, and regions of these names."""
    return replace(rules, measuring=Measuring(counting=counting, regions=tags(*regions)))


def tags(*names, first=1):
    return tuple(Tag(value, name, "#ffffff") for value, name in enumerate(names, first))


def analysed(values, rules, edits=None, told=None, image=None):
    """`told` is an image of the ids that the model gives to the objects of class 2."""
    values = values.astype("u1")
    objects = {} if told is None else {2: objects_in(told)}
    frame, prediction = (
        Frame(image or image_of(values[None]), 0),
        Prediction(packed(values), objects=objects),
    )
    return analyse(frame, prediction, rules, edits or Edits(), Work(1))


def classes_of(analysis):
    return analysis.classes.read(analysis.frame.plane)[0]


def ids_of(analysis):
    return ids_in(analysis.listed(), Box.of(analysis.classes.shape))


def count_of(analysis, value=2):
    return analysis.tally.objects.get(value, 0)
