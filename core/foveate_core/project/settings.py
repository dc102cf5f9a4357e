"""What the user may choose about training."""

from dataclasses import dataclass
from enum import StrEnum

from foveate_core.errors import FoveateError

MAX_SPAN = 512  # pixels from the centre to the farthest neighbour of the coarsest level
SHRINKS = (1, 2, 4, 8, 16)
NTREE_LIMITS = {"levels": (1, 9), "size": (3, 9), "spacing": (1, 9)}
SCMMO_LIMITS = {
    "window": (1, 40),
    "trees": (1, 200),
    "candidates": (0, 1000),
    "min_samples": (2, 10_000),
    "windows": (100, 2_000_000),
}


class Method(StrEnum):
    NTREE = "ntree"
    SCMMO = "scmmo"
    SCM = "scm"
    PCM = "pcm"

    @property
    def label(self) -> str:
        return "N-tree" if self is Method.NTREE else self.name


class ColourSpace(StrEnum):
    """Applies to RGB images; the channels of any other are used as they are."""

    RGB = "rgb"
    HSV = "hsv"
    HSVI = "hsvi"
    GREY = "grey"


class Function(StrEnum):
    GAUSSIAN = "gaussian"
    MEAN = "mean"
    MEDIAN = "median"
    MINIMUM = "minimum"
    MAXIMUM = "maximum"


def _check_limits(settings: object, limits: dict[str, tuple[int, int]]) -> None:
    for name, (low, high) in limits.items():
        if not low <= (value := getattr(settings, name)) <= high:
            raise FoveateError(f"The {name} setting is {value}. Choose from {low} to {high}.")


@dataclass(frozen=True)
class NTreeSettings:
    levels: int = 7
    size: int = 3  # l: a neighbourhood is l × l
    spacing: int = 2  # neighbours are this many times farther apart at each level
    function: Function = Function.GAUSSIAN
    colour: ColourSpace = ColourSpace.RGB

    def __post_init__(self) -> None:
        _check_limits(self, NTREE_LIMITS)
        if self.size % 2 == 0:
            raise FoveateError(f"The neighbourhood size is {self.size}. Choose an odd number.")
        if (span := self.size // 2 * self.spacing ** (self.levels - 1)) > MAX_SPAN:
            raise FoveateError(
                f"The last level would look {span:,} pixels away, and the limit is {MAX_SPAN}. "
                "Choose fewer levels, a smaller neighbourhood or a smaller spacing."
            )


@dataclass(frozen=True)
class ScmmoSettings:
    window: int = 10
    trees: int = 10
    candidates: int = 0  # K; 0 leaves it to the window's size
    min_samples: int = 2  # n_min
    windows: int = 100_000
    colour: ColourSpace = ColourSpace.RGB
    refined: bool = True  # adds tests on differences, turned windows and weight for rare classes

    def __post_init__(self) -> None:
        _check_limits(self, SCMMO_LIMITS)


PUBLISHED_NTREE = NTreeSettings(levels=3, size=3, spacing=3, colour=ColourSpace.HSVI)
PUBLISHED_SCMMO = ScmmoSettings(colour=ColourSpace.HSV, refined=False)


@dataclass(frozen=True)
class Settings:
    method: Method = Method.NTREE
    ntree: NTreeSettings = NTreeSettings()
    scmmo: ScmmoSettings = ScmmoSettings()  # also for its variants, SCM and PCM
    exposure_varies: bool = False
    seed: int = 0
    ignored_channels: tuple[int, ...] = ()  # channels that the model does not see
    shrink: int = 1  # the model works on images that are this many times smaller

    def __post_init__(self) -> None:
        _check_limits(self, {"shrink": (1, SHRINKS[-1])})

    def used(self, channels: int) -> list[int]:
        return [k for k in range(channels) if k not in self.ignored_channels] or list(
            range(channels)
        )

    @property
    def colour(self) -> ColourSpace:
        return self.ntree.colour if self.method is Method.NTREE else self.scmmo.colour
