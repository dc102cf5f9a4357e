"""What the user has chosen about cleaning up and measuring segmentations."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from math import pi

from foveate_core.pixels.images import Image, PixelSize
from foveate_core.project.counting import Counting, Tag
from foveate_core.project.grouping import Address, Grouping


@dataclass(frozen=True)
class Tidying:
    """For one class."""

    value: int
    min_pixels: float = 0  # 0 leaves it to the objects' sizes if they are counted
    fills_holes: bool = False
    splits: bool | None = None  # unless it is chosen, counted classes are split
    drops_border: bool = False


@dataclass(frozen=True)
class Cleanup:
    min_confidence: int = 0  # percent; below it a pixel is "no class"
    classes: tuple[Tidying, ...] = ()  # those that have any
    pixel_size: PixelSize | None = None  # at which their sizes are meant
    # If so, sizes count voxels. If not, they are areas, of which a stack's object has its widest.
    are_volumes: bool = False
    z_step: float | None = None  # at which volumes are meant

    def of(self, value: int) -> Tidying:
        return next((each for each in self.classes if each.value == value), Tidying(value))

    def with_class(self, new: Tidying) -> "Cleanup":
        own = {each.value: each for each in (*self.classes, new)}
        return replace(self, classes=tuple(own[v] for v in sorted(own) if own[v] != Tidying(v)))

    @property
    def has_sizes(self) -> bool:
        return any(each.min_pixels for each in self.classes)

    @property
    def as_scored(self) -> "Cleanup":
        """Labels keep the objects on the border, so a score does too."""
        scored = self if self.has_sizes else Cleanup(self.min_confidence, self.classes)
        for each in self.classes:
            scored = scored.with_class(replace(each, drops_border=False))
        return scored

    def at(self, image: Image) -> "Cleanup":
        """With the same sizes in µm² or µm³, for an image of another spacing. In a plane, a volume
        stands for the area of a ball's middle."""
        old, size = self.pixel_size, image.metadata.pixel_size
        are_volumes = image.is_volume and (self.are_volumes or not self.has_sizes)
        step = (image.metadata.z_step or self.z_step) if are_volumes else None
        factor = old.x * old.y / (size.x * size.y) if old and size else 1
        factor *= self.z_step / step if self.z_step and step else 1
        depth = self.z_step / old.x if self.z_step and old else 1

        def meant(least: float) -> float:
            if self.are_volumes and not are_volumes:
                least = pi * (least * depth * 3 / (4 * pi)) ** (2 / 3)
            return least * factor

        classes = tuple(replace(each, min_pixels=meant(each.min_pixels)) for each in self.classes)
        return Cleanup(self.min_confidence, classes, size or old, are_volumes, step)

    @property
    def microns(self) -> float | None:
        """The µm² or µm³ that its sizes count."""
        size, depth = self.pixel_size, self.z_step if self.are_volumes else 1
        return size.x * size.y * depth if size and depth else None

    @property
    def unit(self) -> str:
        return (("pixels", "µm²"), ("voxels", "µm³"))[self.are_volumes][bool(self.microns)]


@dataclass(frozen=True)
class Measuring:
    outside: tuple[int, ...] | None = None  # classes that are no part of the whole, once chosen
    unlisted: tuple[int, ...] = ()  # areas whose pieces get no rows or outlines
    columns: tuple[tuple[str, Address], ...] = ()  # titles, and where in a file's name each is
    counting: tuple[Counting, ...] = ()  # of the classes that have any
    regions: tuple[Tag, ...] = ()
    grouping: Grouping = field(default_factory=Grouping)
    is_tracked: bool = False  # counted objects are followed through movies
    cuts_numbers: bool = False  # its columns are from Foveate 0.2, to which 0.5 was two words

    def of(self, value: int) -> Counting:
        return next((each for each in self.counting if each.value == value), Counting(value))

    def with_class(self, new: Counting) -> "Measuring":
        own = {each.value: each for each in (*self.counting, new)}
        return replace(self, counting=tuple(own[v] for v in sorted(own) if own[v] != Counting(v)))

    def with_columns(self, columns: tuple[tuple[str, Address], ...]) -> "Measuring":
        """A column that is renamed stays the treatment, or the replicate."""
        titles, old = {address: title for title, address in columns}, self.grouping
        new = {title: titles.get(address, title) for title, address in self.columns}
        treatment, replicate = (
            tuple(new.get(each, each) for each in own) for own in (old.treatment, old.replicate)
        )
        grouping = Grouping(treatment, replicate, old.sheet)
        is_old = self.cuts_numbers and bool(columns)
        return replace(self, columns=columns, grouping=grouping, cuts_numbers=is_old)

    def around(self, value: int) -> list[int]:
        """A class's parent, that one's parent, and so on."""
        found: list[int] = []
        while (value := self.of(value).parent) and value not in found:
            found.append(value)
        return found


def words_of(text: str, cuts_numbers: bool = False) -> list[str]:
    """A point divides words, but not a number such as 0.5."""
    return re.findall(r"[^-_. ]+" if cuts_numbers else r"(?:[^-_. ]|(?<=\d)\.(?=\d))+", text)


def name_parts(name: str, cuts_numbers: bool = False) -> dict[Address, str]:
    """The folders and the words of a name with no extension. A word such as r01c02 has parts."""
    whole = _whole_parts(name, cuts_numbers)
    return {at: part for k, word in whole for at, part in _with_inner(k, word)}


def parts_among(names: Iterable[str], cuts_numbers: bool) -> dict[Address, set[str]]:
    """All that `name_parts` finds in any of them. A word that many share is cut up only once."""
    found: dict[Address, set[str]] = {}
    for k, word in set(chain.from_iterable(_whole_parts(name, cuts_numbers) for name in names)):
        for at, part in _with_inner(k, word):
            found.setdefault(at, set()).add(part)
    return found


def _whole_parts(name: str, cuts_numbers: bool) -> Iterator[tuple[int, str]]:
    *folders, file = name.split("/")
    return enumerate([*folders, *words_of(file, cuts_numbers)], -len(folders))


def _with_inner(k: int, word: str) -> Iterator[tuple[Address, str]]:
    yield (k, 0), word
    if k >= 0 and len(inner := re.findall(r"[^\d.]+\d*|\d+", word)) > 1:
        yield from (((k, place), part) for place, part in enumerate(inner, 1))
