import numpy as np

from foveate_core.learners.network import TURNS, Lessons, Variation, quantised
from foveate_core.models.ntree.teachers import Survey
from foveate_core.models.ntree.unfamiliar import Unfamiliar
from foveate_core.work import Work

LOOKS = np.eye(4, dtype="f4")  # of three classes, and of what nobody painted


def unfamiliar(in_image, colour_error=0.2):
    random, classes = np.random.default_rng(0), np.repeat([0, 1, 2], 200)

    def taps(looks):
        return quantised(random.normal(LOOKS[looks], 0.1))

    strokes = Lessons(taps(classes), np.eye(3, dtype="f4")[classes], np.ones(len(classes)))
    variation = Variation(np.tile(np.arange(4, dtype="i4"), (TURNS, 1)), *np.zeros((2, 4), "f4"))
    anywhere = taps(np.repeat(range(4), in_image))
    return Unfamiliar.of(strokes, anywhere, colour_error, variation, 0, Work(1))


def test_what_is_like_no_paint_goes_to_the_class_that_fills_the_image_if_borders_are_open():
    found = unfamiliar([60, 400, 40, 500])
    opinion = found.network.opinion(quantised(LOOKS))
    assert opinion.argmax(1).tolist() == [0, 1, 2, 3]
    strange = opinion[[0, 3], 3:].clip(0, 0.95)
    far, near = np.full((2, 3), [0.9, 0.05, 0.05]), np.full((2, 3), 1 / 3)
    survey = Survey(*(each.T[:, None] for each in (far, near, strange / (1 - strange))))
    assert survey.blended(1, found.pull).argmax(0).tolist() == [[0, 1]]
    np.testing.assert_allclose(survey.blended(0, found.pull), survey.far)


def test_no_class_is_favoured_among_equals_and_little_where_colour_can_judge():
    assert not unfamiliar([200, 150, 150, 500]).pull.any()
    by_colour, otherwise = (unfamiliar([60, 400, 40, 500], error).pull for error in (0, 0.2))
    assert 0 < 5 * by_colour[1] < otherwise[1]
