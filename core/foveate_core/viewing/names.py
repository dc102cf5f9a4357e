"""Shortening names that are much alike, so that what tells them apart stays in sight."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

_WORD = re.compile(r"[^\W_]{1,12}[\W_]?|[\W_]")
MOST_WORDS = 200
Word = tuple[str, int]


class Names:
    """Those that are shown together."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)

    @cached_property
    def _users(self) -> dict[Word, set[str]]:
        users = defaultdict[Word, set[str]](set)
        for name in self._names:
            for word in _words(name):
                users[word].add(name)
        return users

    def fitted(self, name: str, fits: Callable[[str], bool]) -> str:
        """Without the words that most names share; of equally common ones, those in the middle go
        first, and those that tell it apart go last. If even one is too long, that is returned."""
        if fits(name):
            return name
        words = _words(name)
        users = [self._users.get(word, set()) for word in words]
        telling = _telling(users)
        rest = sorted(
            set(range(len(words))) - set(telling),
            key=lambda k: (len(users[k]), min(2 * k, abs(k - telling[0])), k),
        )
        order = telling + rest
        for count in range(min(len(words) - 1, MOST_WORDS), 0, -1):
            kept = set(order[:count])
            name = "".join(word if k in kept else "\0" for k, (word, _) in enumerate(words))
            if fits(name := re.sub(r"[-_ .]?\0+", "…", name)):
                break
        return name


def _telling(users: Sequence[set[str]]) -> list[int]:
    """The places of a few words that no other name has all of, from the names that have each."""
    places = range(len(users))[::-1]
    found = sorted(places, key=lambda k: len(users[k]))[:1]
    alike = users[found[0]] if found else set()
    while len(alike) > 1:
        best = min(places, key=lambda k: len(alike & users[k]))
        if alike <= users[best]:
            break
        found.append(best)
        alike = alike & users[best]
    return found


def _words(name: str) -> list[Word]:
    """Each with how often it has come before, as a number may be both a well's and a frame's."""
    seen, words = dict[str, int](), []
    for word in _WORD.findall(name):
        seen[word] = seen.get(word, -1) + 1
        words.append((word, seen[word]))
    return words


def told_apart(names: Sequence[str], most: int) -> list[str]:
    """Each in at most so many characters."""
    among = Names(names)
    return [shortened(among.fitted(name, lambda own: len(own) <= most), most) for name in names]


def distinguishing(names: Sequence[str]) -> list[str]:
    """Names less the words that all of them share, unless only a number would be left."""
    words = [re.findall(r"[^\W_]+[\W_]*|[\W_]+", name) for name in names]
    if len({len(own) for own in words}) != 1 or len(set(names)) < 2:
        return list(names)
    differing = [k for k, own in enumerate(zip(*words, strict=True)) if len(set(own)) > 1]
    kept = {*differing, *(k - 1 for k in differing if k and words[0][k].strip("_-. ").isdigit())}
    return ["".join(own[k] for k in sorted(kept)).rstrip("_-. /") for own in words]


def shortened(words: str, most: int = 80) -> str:
    """In the middle, as file names tend to differ at the end, and a message ends in its advice."""
    return words if len(words) <= most else f"{words[: most // 2]}…{words[1 - most // 2 :]}"
