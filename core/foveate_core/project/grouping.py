"""What the user has said about the experiment: which image is of which sample and treatment."""

from dataclasses import dataclass

Address = tuple[int, int]  # a word of a name, or below 0 a folder; and a part of it from 1, or 0
EACH_IMAGE = "file"  # as a replicate's column


@dataclass(frozen=True)
class SampleSheet:
    """A copy of the user's own table, so that results need no other file."""

    name: str  # of its file
    titles: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    keys: tuple[tuple[int, Address], ...] = ()  # the columns that are in images' names, and where


@dataclass(frozen=True)
class Grouping:
    """Columns are given by their titles. Several together may make a treatment, or a replicate."""

    treatment: tuple[str, ...] = ()
    replicate: tuple[str, ...] = ()  # without one there is no n, and so there are no groups
    sheet: SampleSheet | None = None
