from dataclasses import replace

from foveate_core.jobs.evaluate import evaluate
from foveate_core.jobs.folds import by_image, replicates_in
from foveate_core.project.score import Basis
from foveate_core.project.sets import ImageSet, Role
from foveate_core.work import Work
from scenes import cells, image_of, project_of, strokes
from studies import GROUPED


def of_mice(**seeds):
    scenes = {f"{name}.tif": cells(seed, (48, 64)) for name, seed in seeds.items()}
    pairs = (
        (image_of(pixels, name), strokes(truth, 8)) for name, (pixels, truth) in scenes.items()
    )
    return replace(project_of(*pairs), measuring=GROUPED)


def held_out(project):
    folds = by_image(project.training_images, replicates_in(project))
    return [sorted(each.image.name[:-4] for each in part) for _, part in folds]


def test_a_replicate_is_held_out_whole_even_across_treatments_and_copies():
    project = of_mice(a_m1_x=0, a_m2_x=1, b_m1_y=2, a_m3_x=3, a_m4_x=4, a_m4_copy=1, stray=5)
    assert held_out(project) == [
        ["a_m1_x", "b_m1_y"],
        ["a_m2_x", "a_m4_copy", "a_m4_x"],
        ["a_m3_x"],
        ["stray"],
    ]
    assert held_out(of_mice(a_m1_x=0, a_m1_y=1)) == [["a_m1_x"], ["a_m1_y"]]


def test_a_test_image_of_a_trained_replicate_is_no_test():
    project = of_mice(a_m1_x=0, a_m2_x=1, a_m1_y=2)
    project = project.with_images(ImageSet("Tests", Role.TESTING), project.training_images[2:])
    found = evaluate(project, Work(1))
    assert (found.basis, found.score.images) == (Basis.REPLICATES_IN_TURN, 2)
    assert "replicate" in found.notes[0] and "whole replicates" in found.score.method
