"""What the user asks about a counted class's objects: their kinds, parents and rings."""

from dataclasses import dataclass, replace

MAX_TAGS = 63  # kinds in a project, and regions
WIDEST_RING = 200  # pixels


@dataclass(frozen=True)
class Tag:
    """A kind of object, or a region. No other kind, or region, of its project has its value."""

    value: int
    name: str
    colour: str  # "#rrggbb"


@dataclass(frozen=True)
class Threshold:
    """An object is of the first kind below the first cut, and of the next from each cut upwards."""

    column: str
    cuts: tuple[float, ...]  # rising; one fewer than there are kinds


@dataclass(frozen=True)
class Ring:
    width: float
    unit: str = "px"  # or "um"

    @property
    def words(self) -> str:
        return f"{self.width:g} {'µm' if self.unit == 'um' else 'pixels'}"


@dataclass(frozen=True)
class Counting:
    value: int  # of the class
    kinds: tuple[Tag, ...] = ()
    threshold: Threshold | None = None  # without one, kinds are learned from examples
    parent: int = 0  # the class of the objects that these lie in
    ring: Ring | None = None

    @property
    def is_learned(self) -> bool:
        return bool(self.kinds) and self.threshold is None

    def renaming(self, old: str, new: str) -> "Counting":
        """A column about children has the name of their class, or kind, in its own."""
        if not (self.threshold and self.threshold.column.startswith(("count_", "children_"))):
            return self
        column = f"{self.threshold.column}_".replace(f"_{old}_", f"_{new}_")[:-1]
        return replace(self, threshold=replace(self.threshold, column=column))
