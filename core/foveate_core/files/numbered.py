"""Movies and stacks that were saved as numbered files, such as A01_t003_z012.tif, by name alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import product
from math import gcd, prod
from pathlib import Path
from typing import NamedTuple

from foveate_core.files.channel_sets import FileGroup
from foveate_core.files.names import folded, readable
from foveate_core.project.reading import Serial
from foveate_core.project.sets import Series

WORDS = {
    "T": ("t", "time", "timepoint", "tp", "frame", "sk"),  # sk is Operetta's
    "Z": ("z", "slice", "plane", "zs", "p"),
}
SPARSEST = 3  # places for each file; fewer files are a pick of frames
_KNOWN = frozenset(word for words in WORDS.values() for word in words)
_NUMBER = re.compile(r"([-_. ]*)(?:([^\W\d_]+)[-_= ]?)?([0-9]{1,18})")
_OPERETTA = re.compile(r"r\d\dc\d\df\d+p\d+")  # elsewhere, p is a position or a patient

Numbers = tuple[int, ...]
Serials = tuple[Serial, ...]
_Key = tuple[object, ...]  # of a set of files: their folder and axes, and then the rest


class Numbered(NamedTuple):
    """A name, taken apart."""

    name: Path
    spans: dict[str, re.Match[str]]  # by axis

    @classmethod
    def of(cls, name: Path, serials: Sequence[Serial]) -> "Numbered":
        numbers, spans = list(_NUMBER.finditer(name.stem)), dict[str, re.Match[str]]()
        for serial in sorted(serials, key=lambda each: not each.word):
            own = [each for each in numbers if serial.word in ("", _word(each))]
            if len(own) >= serial.back and own[-serial.back] not in spans.values():
                spans.setdefault(serial.axis, own[-serial.back])
        return cls(name, dict(sorted(spans.items())))

    @property
    def numbers(self) -> Numbers:
        return tuple(int(each[3]) for each in self.spans.values())

    def with_numbers(self, numbers: Numbers) -> str:
        spans = zip(self.spans.values(), numbers, strict=True)
        return self._with([(at.span(3), str(n).zfill(_padding(at[3]))) for at, n in spans])

    @property
    def rest(self) -> str:
        """Without its numbers, and the words that only announce them. The stem may be "_"."""
        starts = (
            (at.end(2) if at[2] and _word(at) not in _KNOWN else at.start(), at.end())
            for at in self.spans.values()
        )
        return self._with([(span, "") for span in starts])

    def _with(self, changes: list[tuple[tuple[int, int], str]]) -> str:
        """The file's own name, without any folder."""
        stem = self.name.stem
        for (start, end), new in sorted(changes, reverse=True):
            stem = stem[:start] + new + stem[end:]
        return (stem.lstrip("-_. ") or "_") + self.name.suffix


def _word(number: re.Match[str]) -> str:
    word = (number[2] or "").lower()
    return "" if word == "p" and not _OPERETTA.match(number.string) else word


def _padding(digits: str) -> int:
    return len(digits) if digits.startswith("0") else 1


def in_series(groups: Sequence[FileGroup], serials: Sequence[Serial]) -> list[FileGroup]:
    """Files whose names differ only in these numbers become one group, where the first of them
    was. One that is missing keeps its place."""
    if not serials:
        return list(groups)
    sets = defaultdict[_Key, dict[Numbers, int]](dict)
    names = [Numbered.of(each.name, serials) for each in groups]
    for index, (group, name) in enumerate(zip(groups, names, strict=True)):
        if name.spans:
            is_joined = group.paths[0].name != group.name.name
            key: _Key = group.paths[0].parent, "".join(name.spans), folded(name.rest), is_joined
            sets[key].setdefault(name.numbers, index)
    courses = _courses({key: list(own) for key, own in sets.items() if len(own) > 1})
    found: dict[int, FileGroup] = dict(enumerate(groups))
    taken = {folded(each.name) for each in groups}
    for key, own in sets.items():
        if ranges := courses.get(key):
            first, members = min(own.values()), {at: found.pop(k) for at, k in own.items()}
            found[first] = _series(members, names[first], ranges, taken)
    return [found[index] for index in sorted(found)]


def _courses(
    sets: dict[_Key, list[Numbers]],
) -> dict[_Key, list[range]]:
    """The numbers that each set should have along each axis, or none if it has too few of them.
    The others in its folder tell its step, and whether its first files are missing."""
    axes = {
        key: [sorted(set(each)) for each in zip(*own, strict=True)] for key, own in sets.items()
    }
    usual: dict[_Key, tuple[int, int]] = {}
    for key, own in axes.items():
        for k, numbers in enumerate(own):
            first, step = usual.get((*key[:2], k), (numbers[0], 0))
            step = gcd(step, *(each - numbers[0] for each in numbers))
            usual[*key[:2], k] = min(first, numbers[0]), step

    def course(numbers: list[int], first: int, step: int) -> range:
        low, high, step = numbers[0], numbers[-1], step or 1
        if (high - low) // step >= 2 * len(numbers):
            step = gcd(*(each - low for each in numbers))
        is_late = (low - first) % step == 0 and (low - first) // step <= max(len(numbers) // 4, 1)
        return range(first if is_late else low, high + 1, step)

    courses = {}
    for key, own in axes.items():
        ranges = [course(numbers, *usual[*key[:2], k]) for k, numbers in enumerate(own)]
        courses[key] = ranges if prod(map(len, ranges)) <= SPARSEST * len(sets[key]) else []
    return courses


def _series(
    members: dict[Numbers, FileGroup], like: Numbered, ranges: list[range], taken: set[str]
) -> FileGroup:
    paths, absent, anyone = list[Path](), list[tuple[int, str]](), next(iter(members.values()))
    for place, numbers in enumerate(product(*ranges)):
        if (own := members.get(numbers)) is None:
            absent.append((place, f'"{readable(like.with_numbers(numbers))}" is missing.'))
        elif own.problem:
            absent.append((place, own.problem))
        else:
            paths += own.paths
    name = like.name.with_name(like.rest)
    if name.stem == "_":
        name = name.with_stem(anyone.paths[0].absolute().resolve().parent.name or "image")
    name = name.with_stem(f"{name.stem} series") if folded(name) in taken else name
    if not paths:
        return anyone._replace(name=name)
    lengths = dict(zip(like.spans, map(len, ranges), strict=True))
    series = Series(lengths.get("T", 1), lengths.get("Z", 1), tuple(absent))
    return FileGroup(tuple(paths), name, series=series)


def ways_to_join(groups: Sequence[FileGroup]) -> dict[Serials, list[FileGroup]]:
    """Each way in which most of these files form series, with what comes of it: by the words before
    their numbers, or else by any number, the last first. A bare number is taken for time."""
    joined = cache(partial(in_series, groups))

    def of_most(ways: Iterable[Serials]) -> dict[Serials, list[FileGroup]]:
        return {
            way: joined(way)
            for way in ways
            if 2 * sum(not each.series for each in joined(way)) < len(groups)
        }

    numbers = [list(_NUMBER.finditer(each.name.stem)) for each in groups]
    words = Counter(word for own in numbers for word in set(map(_word, own)))
    commonest = (Serial(axis, max(own, key=words.__getitem__)) for axis, own in WORDS.items())
    worded = tuple(each for each in commonest if words[each.word])
    without = {one: tuple(each for each in worded if each != one) for one in worded}
    varying = tuple(one for one in worded if len(joined(worded)) < len(joined(without[one])))
    backs = range(1, 1 + min(max(map(len, numbers), default=0), 6))
    return of_most([varying]) or of_most((Serial("T", "", back),) for back in backs)
