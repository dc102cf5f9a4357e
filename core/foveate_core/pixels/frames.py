"""A place in an image's time and depth: where objects are found and measured."""

from typing import NamedTuple

from foveate_core.pixels.images import Image


class Frame(NamedTuple):
    """The slices of a stack are analysed one by one, so a frame here is one plane."""

    image: Image
    plane: int

    @property
    def t(self) -> int:
        return t_and_z(self.plane, self.image.slices)[0]

    @property
    def z(self) -> int:
        return t_and_z(self.plane, self.image.slices)[1]

    @property
    def title(self) -> str:
        return plane_title(self.image.name, self.plane, self.image.slices, self.image.planes)


def t_and_z(plane: int, slices: int) -> tuple[int, int]:
    """From 0. Planes run through the slices, time point after time point."""
    return divmod(plane, slices)


def plane_title(name: str, plane: int, slices: int, planes: int) -> str:
    t, z = t_and_z(plane, slices)
    return name + f", time {t + 1}" * (planes > slices) + f", z {z + 1}" * (slices > 1)
