"""What the network learns from: the user's labels, and its own guesses beside them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foveate_core.learners.unet.network import UNet
from foveate_core.learners.unet.patches import Example
from foveate_core.learners.unet.targets import CLASS_WEIGHT, INSIDE, UNIT, targets_for
from foveate_core.models.learned.guesses import Guess
from foveate_core.models.learned.sheets import Excerpt

RING = 2  # pixels around an outline that count as outside it, unless they are labelled
RING_WEIGHT = 0.3
STROKE_WEIGHT = 2.0
GUESS_WEIGHT, SOUND, STRUCK = 0.5, 0.65, 0.4
FAR_WEIGHT = 0.3
FAR_ODDS = -2.0
ON_OBJECTS = 0.7  # the share of patches that lie on a labelled object, whatever its size


class Lesson(NamedTuple):
    example: Example
    inside: np.ndarray  # flat indices of pixels for patches to lie on
    outside: np.ndarray
    shares: np.ndarray  # how often each of `inside` is to be drawn


def lesson(guesser: UNet | None, excerpt: Excerpt) -> Lesson:
    from scipy.ndimage import binary_dilation, maximum_filter  # slow to import

    ids, is_outlined = excerpt.ids, excerpt.ids > 0
    is_told = is_outlined | excerpt.outside
    is_around = maximum_filter(is_outlined, 2 * RING + 1) & ~excerpt.inside & excerpt.seen
    targets = targets_for(ids, excerpt.outside | is_around)
    weights = np.where(is_told, 1, RING_WEIGHT * is_around).astype(np.float32)
    if guesser:
        guess = Guess.of(guesser, excerpt)
        count = len(guess.areas)
        inside, outside, outlined = (
            np.bincount(guess.ids[marks], minlength=count)
            for marks in (excerpt.inside, excerpt.outside, is_outlined)
        )
        is_struck = inside > 4 * outside
        is_sound = (guess.merits > np.where(is_struck, STRUCK, SOUND)) & (
            is_struck | (outside == 0)
        )
        is_sound &= outlined < 0.1 * guess.areas
        is_sound[0] = False
        own = is_sound[guess.ids]
        is_clear = (guess.ids == 0) & ~excerpt.inside
        beside = binary_dilation(own, iterations=RING) & is_clear
        trust = np.where(is_struck, 1, GUESS_WEIGHT)[guess.ids] * own + GUESS_WEIGHT * beside
        trust = np.maximum(trust, FAR_WEIGHT * (is_clear & (guess.outputs[..., INSIDE] < FAR_ODDS)))
        is_free = (weights == 0) & excerpt.seen
        targets[is_free] = guess.targets[is_free]
        weights[is_free] = trust[is_free]
    targets[:] = targets * weights[..., None]
    is_stroke = excerpt.inside & ~is_outlined
    targets[is_stroke, INSIDE] = targets[is_stroke, CLASS_WEIGHT] = STROKE_WEIGHT * UNIT
    inside, outside = (
        np.flatnonzero(marks[::2, ::2]) for marks in (excerpt.inside, excerpt.outside)
    )
    owners = ids[::2, ::2].ravel()[inside]
    shares = np.where(owners, np.bincount(ids.ravel())[owners], 100) ** -0.5
    return Lesson(Example(excerpt.picture, targets), inside, outside, shares)


def middles(
    lessons: Sequence[Lesson], count: int, random: np.random.Generator
) -> list[tuple[Example, np.ndarray]]:
    """Places for patches, in random order."""
    inside, outside = (sum(len(each[k]) for each in lessons) for k in (1, 2))
    total = sum(each.shares.sum() for each in lessons)
    anywhere = (1 - ON_OBJECTS) / max(inside + outside, 1)
    odds = [
        np.append(ON_OBJECTS / total * each.shares + anywhere, np.full(len(each.outside), anywhere))
        for each in lessons
    ]
    sums = np.array([each.sum() for each in odds])
    found = []
    for own, chances, number in zip(
        lessons, odds, random.multinomial(count, sums / sums.sum()), strict=True
    ):
        if number:
            flat = random.choice(
                np.append(own.inside, own.outside), number, p=chances / chances.sum()
            )
            across = (own.example.picture.shape[1] + 1) // 2
            found += [(own.example, 2.0 * np.array(divmod(each, across))) for each in flat]
    return [found[k] for k in random.permutation(count)]
