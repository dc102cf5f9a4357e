"""Projects that ask about their objects' kinds."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy import ndimage

from foveate_core.jobs.train import train
from foveate_core.project import tags
from foveate_core.project.classes import Use
from foveate_core.project.settings import Settings
from foveate_core.work import Work
from scenes import packed, project_of, stained, strokes


def clicked(image, kinds, each):
    """With a dot in the middle of some objects of each kind."""
    marks = np.zeros_like(kinds)
    for kind in (1, 2):
        ids = ndimage.label(kinds == kind)[0]
        for y, x in ndimage.center_of_mass(ids > 0, ids, range(1, each + 1)):
            marks[round(y), round(x)] = kind
    return replace(image, examples=packed(marks))


@cache
def stained_project():
    """Two images, with a model of the first channel, and three examples of each kind in each."""
    scenes = [stained(seed) for seed in (0, 1)]
    pairs = [(pixels, strokes(classes, 8)) for pixels, classes, _ in scenes]
    project = project_of(*pairs, settings=Settings(ignored_channels=(1,)))
    project = project.with_model(train(project, Work(2)))  # before counting, which is quicker
    project = project.with_class(replace(project.class_of(1), name="Glass", use=Use.BACKGROUND))
    project = project.with_class(replace(project.class_of(2), name="Nucleus", use=Use.COUNTED))
    for name in ("Negative", "Positive"):
        project = tags.with_new_kind(project, 2, name)
    images = zip(project.training_images, scenes, strict=True)
    project = project.with_changed(clicked(image, scene[2], 3) for image, scene in images)
    return project.with_card(project.model.card.key, lessons=project.fingerprint)
