"""The words for a paper's methods section, from what was really done."""

from collections.abc import Iterator
from importlib.metadata import version

from foveate_core.project.model import ModelCard
from foveate_core.project.project import Project
from foveate_core.project.rules import Rules
from foveate_core.project.settings import Method

CITATIONS = [
    "Dumont M, Marée R, Wehenkel L, Geurts P (2009). Fast multi-class image annotation with random "
    "subwindows and multiple output randomized trees. International Conference on Computer Vision "
    "Theory and Applications.",
    "Kharma N, Mazhurin A, Saigol K, Sabahi F (2018). Adaptable image segmentation via simple "
    "pixel classification. Computational Intelligence.",
]


def methods_paragraph(project: Project, card: ModelCard) -> str:
    names = {each.value: each.name for each in card.classes}
    sentences = [
        f"Images were segmented into {_listed(list(names.values()))} with Foveate "
        f"{version('foveate')}.",
        f'The model, "{card.name}", was {_model(card)} (seed {card.settings.seed}).',
        *model_sentences(project, card),
        *_cleanup(project, names),
    ]
    if inside := [c.name for c in Rules(card.classes, measuring=project.measuring).whole]:
        sentences.append(f"Percentages are of the area of {_listed(inside)}.")
    sentences.append("Pixels of one class that touch along an edge or at a corner form one object.")
    return " ".join(sentences)


def model_sentences(project: Project, card: ModelCard) -> Iterator[str]:
    images = f"{card.images:,} image{'s' * (card.images != 1)}"
    yield f"It was trained on {card.labelled:,} labelled pixels in {images}."
    yield from _intake(card)
    if score := project.score_of(card):
        yield (
            f"Its pixel error was {score.error:.1f}% and its mean F1 {score.mean_f1:.1f}%, "
            f"measured on {score.method}."
        )


def _model(card: ModelCard) -> str:
    settings, tree, trees = card.settings, card.settings.ntree, card.settings.scmmo
    if settings.method is Method.NTREE:
        return (
            f"an N-tree (after Kharma et al., 2018) with {tree.levels} levels of "
            f"{tree.size} × {tree.size} {tree.function} neighbourhoods, each spaced {tree.spacing} "
            "times wider than the last, classified by a small neural network"
        )
    side = 1 if settings.method is Method.PCM else trees.window
    return (
        f"a {settings.method.label} model (after Dumont et al., 2009) with {trees.trees} extremely "
        f"randomised trees on up to {trees.windows:,} windows of {side} × {side} pixels"
        + ", with difference tests, flips and weight for rare classes"
        * trees.refined
    )


def _intake(card: ModelCard) -> Iterator[str]:
    kind, settings = card.kind, card.settings
    if len(used := settings.used(kind.channels)) < kind.channels:
        titles = kind.channel_names or [str(k + 1) for k in range(kind.channels)]
        yield f"It used only channel{'s' * (len(used) > 1)} {_listed([titles[k] for k in used])}."
    elif kind.is_rgb and settings.colour != "rgb":
        yield f"Colours were converted to {settings.colour.upper()}."
    if size := kind.pixel_size:
        yield f"It works at {size.x:.3g} µm a pixel, to which any other pixel size is resampled."
    if settings.shrink > 1:
        yield f"The model worked on images reduced {settings.shrink} times."
    if settings.exposure_varies:
        yield "Each plane's brightness was normalised for the model; intensities are raw."


def _cleanup(project: Project, names: dict[int, str]) -> Iterator[str]:
    cleanup, size = project.cleanup, project.cleanup.pixel_size
    if cleanup.min_confidence:
        yield f"Pixels with a confidence below {cleanup.min_confidence}% were given no class."
    for rule in (each for each in cleanup.classes if each.value in names):
        least = (
            f"{rule.min_pixels * size.x * size.y:.4g} µm²"
            if size
            else f"{rule.min_pixels:g} pixels"
        )
        steps = {
            "holes were filled": rule.fills_holes,
            "touching objects were split by a watershed": rule.splits,
            f"objects under {least} were given to the surrounding class": rule.min_pixels,
            "objects on the border were dropped": rule.drops_border,
        }
        yield f"For {names[rule.value]}, {_listed([words for words, on in steps.items() if on])}."
    if any(each.excluded.chunks for each in project.images.values()):
        yield "Where an image had regions marked by hand to be left out, these were not measured."


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
