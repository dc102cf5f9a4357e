"""Choosing how the network looks at a class: which mixture of channels, and at what size."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from foveate_core.features.scaling import MAX_SPATIAL, TAIL
from foveate_core.models.learned.finder import MOST_ZOOM, Lens
from foveate_core.models.learned.guesses import Guess, starting_network
from foveate_core.models.learned.sheets import Sheet, Spot, spots
from foveate_core.project.classes import MAX_CLASSES
from foveate_core.work import Work

SAMPLED, SAMPLED_SIDE = 12, 192  # windows that the channels are mixed by, for each side
TRIED, TRIED_SIDE = 6, 112  # windows that a lens is tried on
ALL_VALUES = frozenset(range(1, MAX_CLASSES + 1))
CHANNEL_GAIN = 2.0
RIDGE = 1e3
SMALL, LARGE = 16, 24  # pixels across; objects are zoomed to lie between these
ZOOMS = [2 ** (1 - k / 2) for k in range(11)]
ENOUGH_OUTLINES = 3  # to go by for the size
ALIKE = 3  # times the size
WRONG_COST, INVERTED_COST, SCORE_NOISE = 0.8, 0.06, 0.05


def contrasting(sheets: Sequence[Sheet], values: Collection[int], work: Work) -> Lens:
    """Its first input is the mixture in which the classes' labels are brighter than the others'.
    The rest are the channels themselves."""
    count = len(
        sheets[0].view.scaling.apply(sheets[0].view.scaling.low[:, None], sheets[0].view.space)
    )
    plain = Lens(np.eye(count, dtype=np.float32), np.zeros(count, np.float32), 1.0)

    def sample(spot: Spot) -> list[np.ndarray]:
        own = spot.sheet.excerpt(plain, spot.window(spot.sheet.view.shape, SAMPLED_SIDE), values)
        groups = ((own.inside, 250), (own.outside, 250), (own.seen, 2000))
        pixels = ((np.flatnonzero(marks), most) for marks, most in groups)
        return [own.picture.reshape(-1, count)[at[:: len(at) // most + 1]] for at, most in pixels]

    places = spots(sheets, values, SAMPLED) + spots(sheets, ALL_VALUES - {*values}, SAMPLED)
    inside, outside, around = map(np.vstack, zip(*work.map(sample, places), strict=True))
    pixels = np.vstack([inside, outside, around]).astype(np.float64)
    apart = _mean(inside, pixels) - _mean(outside, pixels)
    spread = np.atleast_2d(np.cov(pixels.T, bias=True))
    direction = np.linalg.solve(
        spread + (RIDGE * np.trace(spread) + 1e-12) * np.eye(count),
        apart if apart.any() else apart + 1,
    )
    direction /= np.abs(direction).sum()
    low, high = np.percentile(pixels @ direction, (TAIL, 100 - TAIL))
    gain, middle = 2 / max(high - low, 1e-3), (low + high) / 4 + pixels.mean(0) @ direction / 2
    others = CHANNEL_GAIN * np.eye(count)[: min(count, MAX_SPATIAL) * (count > 1)]
    mixing = np.vstack([gain * direction, others])
    offsets = np.append(-gain * middle, -others @ pixels.mean(0))
    return Lens(mixing.astype(np.float32), offsets.astype(np.float32), 1.0)


def _mean(own: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    return np.asarray((own if len(own) else otherwise).mean(0, np.float64))


def inverted(lens: Lens) -> Lens:
    signs = np.where(np.arange(len(lens.offsets)), 1, -1).astype(np.float32)
    return Lens(lens.mixing * signs[:, None], lens.offsets * signs, lens.zoom)


class Aim(NamedTuple):
    """What is known of some classes before training."""

    values: tuple[int, ...]
    lens: Lens
    across: float  # the usual object's diameter, in pixels of the view
    outlines: int


def aims_at(sheets: Sequence[Sheet], counted: Sequence[int], work: Work) -> list[Aim]:
    """Classes of like size share a finder, unless one is bright where another is dark."""

    def aim(values: tuple[int, ...], own: Work) -> Aim:
        others = set(counted) - {*values}
        return aim_at([sheet.without(others) for sheet in sheets], values, own)

    groups: list[list[Aim]] = []
    for one in sorted(work.spread(aim, [(v,) for v in counted]), key=lambda each: each.across):
        if own := next((group for group in groups if _are_alike(group[0], one)), None):
            own.append(one)
        else:
            groups.append([one])
    values = [tuple(sorted(each.values[0] for each in group)) for group in groups]
    return [
        g[0] if len(g) == 1 else aim(v, work.quiet()) for g, v in zip(groups, values, strict=True)
    ]


def _are_alike(smaller: Aim, larger: Aim) -> bool:
    return larger.across < ALIKE * smaller.across and likeness(smaller.lens, larger.lens) > -0.5


def likeness(one: Lens, other: Lens) -> float:
    """From -1 to 1: the cosine between the mixtures of channels that are their first inputs."""
    first, second = one.mixing[0], other.mixing[0]
    return float(first @ second / np.sqrt((first @ first) * (second @ second)))


def aim_at(sheets: Sequence[Sheet], values: tuple[int, ...], work: Work) -> Aim:
    """The size is that of the outlines. With too few, it is the size at which the starting
    network best finds objects under the strokes, and none under those of other classes."""
    lens = contrasting(sheets, values, work.quiet())
    areas = np.concatenate([sheet.areas(values) for sheet in sheets])
    if len(areas) >= ENOUGH_OUTLINES:
        zooms = [zoom_for(diameter(areas))]
    else:
        longest = max(max(sheet.view.shape) for sheet in sheets)
        zooms = [zoom for zoom in ZOOMS if zoom * longest >= 2 * LARGE] or [ZOOMS[0]]
    places = spots(sheets, values, TRIED) + spots(sheets, ALL_VALUES - {*values}, TRIED // 2)
    trials = np.array(list(work.map(partial(_tried, places, values, lens), zooms)))
    scores, sizes = trials[..., 0] - (0, INVERTED_COST), trials[..., 1]
    best, is_inverted = np.unravel_index(scores.argmax(), scores.shape)
    near = np.abs(np.arange(len(zooms)) - best) <= 2
    weights = np.exp(scores[:, is_inverted] / SCORE_NOISE) * near
    found = np.exp(np.average(np.log(sizes[:, is_inverted]), weights=weights))
    across = diameter(areas) if len(areas) >= ENOUGH_OUTLINES else float(found)
    lens = inverted(lens) if is_inverted else lens
    return Aim(values, lens._replace(zoom=zoom_for(across)), across, len(areas))


def diameter(areas: np.ndarray) -> float:
    return float(np.sqrt(4 / np.pi * np.median(areas)))


def zoom_for(across: float) -> float:
    zoom = float(min(np.clip(across, SMALL, LARGE) / across, MOST_ZOOM))
    return 1.0 if abs(np.log(zoom)) < 0.1 else zoom


def _tried(
    places: Sequence[Spot], values: Collection[int], lens: Lens, zoom: float
) -> list[tuple[float, float]]:
    """A score and a diameter in the view's pixels: with the lens as it is, and inverted."""
    lens, network = lens._replace(zoom=zoom), starting_network(1)
    excerpts = [
        spot.sheet.excerpt(lens, spot.window(lens.shape(spot.sheet.view), TRIED_SIDE), values)
        for spot in places
    ]
    found = []
    for sign in (1, -1):
        merits, wrong, areas = [], [], []
        for own in excerpts:
            guess = Guess.of(network, own._replace(picture=sign * own.picture[..., :1]))
            under = guess.ids[own.inside]
            merits.append(guess.merits[under])
            wrong.append(guess.ids[own.outside] > 0)
            areas.append(guess.areas[np.unique(under[under > 0])])
        merit, error = (np.concatenate([[0], *each]).mean() for each in (merits, wrong))
        sizes = np.concatenate(areas)
        found.append(
            (merit - WRONG_COST * error, (diameter(sizes) if len(sizes) else LARGE) / zoom)
        )
    return found
