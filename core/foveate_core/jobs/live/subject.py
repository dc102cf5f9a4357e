"""What the preview is asked to show."""

from typing import NamedTuple

from foveate_core.pixels.box import Box
from foveate_core.pixels.frames import Frame
from foveate_core.project.edits import Edits
from foveate_core.project.model import Model
from foveate_core.project.project import Project
from foveate_core.project.rules import Rules
from foveate_core.project.sets import FrameKey, LabelledImage


class Subject(NamedTuple):
    project: Project
    image: LabelledImage
    plane: int  # on show
    model: Model
    is_final: bool = True  # no newer model is on its way

    @property
    def frame(self) -> Frame:
        return Frame.at(self.image.image, self.plane)

    @property
    def is_stack(self) -> bool:
        return self.image.image.is_volume

    @property
    def area(self) -> int:
        """Of one plane."""
        return Box.of(self.image.image.shape).area

    @property
    def size(self) -> int:
        """Of the frame."""
        return self.area * self.frame.slices

    @property
    def is_movie(self) -> bool:
        return self.image.image.metadata.frames > 1

    @property
    def place(self) -> FrameKey:
        return self.image.key_of(self.frame)

    @property
    def rules(self) -> Rules:
        return self.project.rules_for(self.model)

    @property
    def edits(self) -> Edits:
        return self.project.edits_of(self.image)
