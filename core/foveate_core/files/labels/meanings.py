"""What the numbers in masks mean. It is decided for all masks together, as one may lack a class."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.files.labels.edges import COLOUR, Tally, mended, summed
from foveate_core.files.labels.masks import UNNAMED, Mask, Meaning
from foveate_core.project.classes import MAX_CLASSES, Class


@dataclass(frozen=True)
class MaskSet:
    masks: Sequence[Mask]

    @classmethod
    def of(cls, masks: Sequence[Mask]) -> "MaskSet":
        """Where the files name their classes, a name gets the same number in all of them."""
        masks = _by_colour_if_need_be(masks)
        plain = [mask for mask in masks if not mask.legend and any(mask.counts)]
        named = [mask for mask in masks if mask.legend]
        if plain and (drawn := next((mask for mask in named if not mask.is_ours), None)):
            raise FoveateError(
                f'"{drawn.path}" names its classes, but "{plain[0].path}" only numbers them. '
                "Import the two kinds of file one after the other."
            )
        if plain:
            return cls([replace(mask, legend={}) for mask in masks])
        numbers: dict[str, int] = {}
        for each in (each for mask in named for each in mask.legend.values()):
            free = (n for n in (each.value, *range(1, 256)) if n not in numbers.values())
            if each.name.casefold() not in numbers:
                numbers[each.name.casefold()] = next(free)
            check_class_count(len(numbers), masks[0])
        return cls([_renumbered(mask, numbers) for mask in masks])

    @cached_property
    def legend(self) -> dict[int, Class]:
        return {n: each for mask in reversed(self.masks) for n, each in mask.legend.items()}

    @cached_property
    def cells(self) -> set[int]:
        """The numbers whose outlines are evidently cells."""
        return {n for mask in self.masks for n in mask.cells}

    @property
    def names_classes(self) -> bool:
        return any(each.name != UNNAMED for each in self.legend.values())

    @cached_property
    def counts(self) -> Counter[int]:
        return summed(mask.counts for mask in self.masks)

    @cached_property
    def has_cell_ids(self) -> bool:
        if all(mask.zero is Meaning.CELL_IDS for mask in self.masks):
            return True
        sizes = [len(mask.counts) for mask in self.masks]
        single = np.average([mask.single for mask in self.masks], weights=sizes)
        return len(self.counts) > MAX_CLASSES and not self.legend and bool(single >= 0.9)

    @cached_property
    def solid(self) -> dict[int, int]:
        """For each value, the one it stands for: soft and JPEG-damaged edges go to the nearest."""
        unchanged = {value: value for value in self.counts}
        is_picture = all(mask.is_colour or max(mask.counts) <= 255 for mask in self.masks)
        if not is_picture or max(self.counts) <= MAX_CLASSES or self.has_cell_ids or self.legend:
            return unchanged
        is_jpeg = any(mask.is_jpeg for mask in self.masks)
        return mended(self.counts, self.tally, is_jpeg) or unchanged

    @property
    def tally(self) -> Tally:
        return Tally.total([mask.tally for mask in self.masks if mask.tally])

    @cached_property
    def values(self) -> list[int]:
        return sorted(set(self.solid.values()))

    @property
    def mending(self) -> str:
        """In words, if any value is taken for another."""
        if not (count := len(self.counts) - len(self.values)):
            return ""
        return f"{count:,} other values are soft or damaged edges, and go to the nearest of these."

    def evident_meaning(self) -> Meaning | None:
        if self.values == [0] or all(mask.zero is Meaning.UNLABELLED for mask in self.masks):
            return Meaning.UNLABELLED
        if self.legend:  # outlines of several classes are examples; of one, maybe all there are
            are_examples = len(self.values) > 2 and all(mask.is_drawn for mask in self.masks)
            return Meaning.UNLABELLED if are_examples or self.values[0] else None
        if len(self.values) == 2 and self.values[0] == 0 and not self.has_cell_ids:
            return Meaning.BACKGROUND
        return Meaning.CELL_IDS if self.has_cell_ids else None

    def classes(self, meaning: Meaning) -> dict[int, int]:
        """The class value for each of `values`, going by numbers alone."""
        others = [value for value in self.values if value]
        if meaning is Meaning.CELL_IDS:
            return {value: 2 if value else 1 for value in self.values}
        first = 2 if meaning is Meaning.BACKGROUND else 1
        check_class_count(len(others) + first - 1, self.masks[0])
        if meaning is Meaning.UNLABELLED and self.values[-1] <= MAX_CLASSES:
            return {value: value for value in self.values}
        numbered = {0: first - 1} | {value: first + k for k, value in enumerate(others)}
        return {value: numbered[value] for value in self.values}

    def describe(self, values: Sequence[int]) -> str:
        has_colours = any(mask.is_colour for mask in self.masks)
        if self.legend:
            return ", ".join(self.legend[v].name if v else "Everything else" for v in values)
        ends = values if len(values) < 3 else (values[0], values[-1])
        words = [f"#{v - COLOUR:06x}" if has_colours and v >= COLOUR else str(v) for v in ends]
        return (", " if len(values) < 3 else " to ").join(words)

    def share(self, values: Sequence[int]) -> float:
        """Of all pixels, those that stand for one of `values`."""
        wanted = set(values)
        own = sum(count for value, count in self.counts.items() if self.solid[value] in wanted)
        return own / self.counts.total()


def check_class_count(count: int, example: Mask) -> None:
    if count > MAX_CLASSES:
        raise FoveateError(
            f'The label files, such as "{example.path}", hold {count:,} classes, and the limit is '
            f"{MAX_CLASSES}. Merge some, or import them as cell ids if each value is one cell."
        )


def _by_colour_if_need_be(masks: Sequence[Mask]) -> Sequence[Mask]:
    """Palette indices are the classes, unless a program has made up a palette for each file."""
    used = {(index, m.palette[index]) for m in masks if m.palette for index in m.counts}
    if len(dict(used)) == len(used) and not any(mask.is_colour for mask in masks):
        return masks
    return [mask.by_colour() for mask in masks]


def _renumbered(mask: Mask, numbers: dict[str, int]) -> Mask:
    new = {0: 0} | {old: numbers[each.name.casefold()] for old, each in mask.legend.items()}
    if unnamed := mask.counts.keys() - new.keys():
        raise FoveateError(
            f'"{mask.path}" holds the value {min(unnamed)}, but no name for it. Export it again.'
        )
    if all(old == value for old, value in new.items()):
        return mask
    legend = {new[old]: replace(each, value=new[old]) for old, each in mask.legend.items()}
    cells = frozenset(new[old] for old in mask.cells)
    return replace(mask.with_numbers(new), legend=legend, cells=cells)
