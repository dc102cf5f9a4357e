"""An image: planes of pixels, and what is known about them."""

from dataclasses import dataclass

from foveate_core.pixels.box import Box, Shape
from foveate_core.pixels.stacks import Pixels


@dataclass(frozen=True, order=True)
class PixelSize:
    """In micrometres."""

    x: float
    y: float


@dataclass(frozen=True)
class Coverage:
    """The tiles that the microscope took in some planes."""

    planes: tuple[int, ...]
    tiles: tuple[Box, ...]


@dataclass(frozen=True)
class Metadata:
    frames: int = 1  # an image's planes run through its z slices, frame after frame
    is_rgb: bool = False
    pixel_size: PixelSize | None = None
    z_step: float | None = None  # micrometres
    channel_names: tuple[str, ...] = ()  # one for each channel, or none
    time_step: float | None = None  # seconds
    is_guessed: bool = False  # the file does not say what its axes are
    imaged: tuple[Coverage, ...] = ()  # if given, all other pixels have no value
    times: tuple[float, ...] = ()  # seconds since the first frame, if the file has each one's own
    turn: tuple[int, int, int] = (0, 1, 1)  # from the file's pixels to these: swap, then the steps

    def seconds(self, frame: int) -> float | None:
        """Since the first frame, which is 0."""
        return self.times[frame] if self.times else self.time_step and self.time_step * frame


@dataclass(frozen=True, eq=False)
class Image:
    name: str
    pixels: Pixels
    metadata: Metadata = Metadata()

    @property
    def planes(self) -> int:
        return self.pixels.shape[0]

    @property
    def slices(self) -> int:
        return self.planes // self.metadata.frames

    @property
    def channels(self) -> int:
        return self.pixels.shape[1]

    @property
    def sizes(self) -> dict[str, int]:
        return {"T": self.metadata.frames, "Z": self.slices, "C": self.channels}

    @property
    def shape(self) -> Shape:
        return self.pixels.shape[2], self.pixels.shape[3]

    @property
    def depth(self) -> str:
        dtype = self.pixels.dtype
        return "floating-point" if dtype.kind == "f" else f"{8 * dtype.itemsize}-bit"

    @property
    def channel_titles(self) -> tuple[str, ...]:
        """What to call each channel, whether or not the file names it."""
        if self.metadata.is_rgb:
            return "Red", "Green", "Blue"
        numbered = (f"Channel {k + 1}" for k in range(self.channels))
        return self.metadata.channel_names or tuple(numbered)
