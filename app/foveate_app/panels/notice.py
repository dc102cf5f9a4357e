"""The strip above the canvas that says what is special about the image on show."""

from PySide6.QtWidgets import QFrame

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.canvas.layers import Layers
from foveate_app.canvas.tools import FOR_OBJECTS, Tools
from foveate_app.document import Document
from foveate_app.tasks import Latest
from foveate_app.widgets import row
from foveate_core.files.linked import MissingFile
from foveate_core.jobs.aims import Aim
from foveate_core.pixels.packed import PackedPixels
from foveate_core.project.reading import are_in_doubt
from foveate_core.project.sets import LabelledImage
from foveate_core.words import number_of

ON_A_TEST_IMAGE = (
    "This image is kept for testing, so its result stays the model’s alone. Your edits become the "
    "white outlines and the labels that the model is scored against."
)
ANSWERS = {
    "are_slices": "z slices",
    "are_time": "Time points",
    "are_channels": "Channels",
    "are_unrelated": "Unrelated",
}
PICTURES = " ".join(ANSWERS)
REMEDIES = f"find_moved stop_comparing correct add_series stacks_3d stacks_planes {PICTURES}"


class Notice(QFrame):
    def __init__(self, document: Document, tools: Tools, layers: Layers, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._document, self._layers, self._tools = document, layers, tools
        self._difference = ""
        self._compared: object = None
        self._comparing = Latest(document.tasks)
        self.words = theme.text(kind="paragraph")
        self._remedies = {
            name: actions.button(name, ANSWERS.get(name), has_icon=False)
            for name in REMEDIES.split()
        }
        self.setLayout(layout := row(self.words, *self._remedies.values(), stretch=self.words))
        layout.setContentsMargins(10, 4, 6, 4)
        layers.changed.connect(self._refresh)

    def _refresh(self) -> None:
        words, commands = self._news()
        self.words.setText(words)
        for name, remedy in self._remedies.items():
            remedy.setVisible(name in commands.split())
        self.setVisible(bool(words))

    def _news(self) -> tuple[str, str]:
        """With the commands that deal with it, if any."""
        layers, image = self._layers, self._document.image
        if problem := layers.picture.problem or layers.result.problem:
            return str(problem), "find_moved" if isinstance(problem, MissingFile) else ""
        if self._document.compared_model:
            words = "Two models side by side: move the image under the line."
            return str(layers.other.problem or f"{words} {self._compare()}"), "stop_comparing"
        is_for_testing = image and self._document.project.edits_of(image).labels is None
        if is_for_testing and self._tools.tool in FOR_OBJECTS:
            return ON_A_TEST_IMAGE, ""
        return _about(image, self._document) if image else ("", "")

    def _compare(self) -> str:
        one, other = self._layers.result, self._layers.other
        pair = one.values, other.values

        def done(share: float) -> None:
            self._difference = f"They differ on {share:.1%} of its pixels."
            self._refresh()

        if pair[0] and pair[1] and one.is_settled and other.is_settled and pair != self._compared:
            self._compared, self._difference, first, second = pair, "", pair[0], pair[1]
            self._comparing.run("", lambda _: _share_unlike(first, second), done)
        return self._difference if pair == self._compared else ""


def _about(shown: LabelledImage, document: Document) -> tuple[str, str]:
    """How its file is understood, where that may surprise or leaves figures out."""
    image, known = shown.image, shown.image.metadata
    if why := known.lacks(document.plane):
        if image.is_volume:
            return f"{why} So this stack gets no figures in 3-D.", "stacks_planes"
        return f"{why} This frame keeps its place, and gets no figures.", ""
    if known.is_guessed and are_in_doubt(shown.stored):
        question = f"This file does not say what its {shown.stored.slices:,} pictures are. Are they"
        return f"{question}…", PICTURES
    if known.is_guessed:
        sizes = zip(("time point", "z slice", "channel"), image.sizes.values(), strict=True)
        guess = " of ".join(number_of(count, noun) for noun, count in sizes if count > 1)
        return f"This file does not say what its axes are. It is shown as {guess}.", "correct"
    if lacking := _lacking(document):
        return f"{lacking} If each has a file of its own, add the files as one image.", "add_series"
    if shown.is_projected:
        kept = " What you painted on its slices is kept for when you go back." * bool(shown.aside)
        return f"This is the stack's maximum projection.{kept}", "stacks_3d"
    is_counting = any(each.is_counted for each in document.project.classes)
    if image.is_volume and is_counting and not (known.z_step and known.pixel_size):
        lacking = "z step" if known.pixel_size else "pixel size" + " or z step" * (not known.z_step)
        return f"This stack has no {lacking}, so volumes are in voxels and not in µm³.", "correct"
    if known.frames > 1 and document.project.measuring.is_tracked and not known.seconds(1):
        return "This movie does not say how far apart its frames are in time.", "correct"
    return "", ""


def _lacking(document: Document) -> str:
    """If no image can give what the user has set out to find."""
    images = () if document.project.models else document.project.images.values()
    if images and document.aim is Aim.VOLUMES and not document.project.has_stacks:
        return "Volumes need z slices, and these images have none."
    if images and document.aim is Aim.TRACKS and all(e.image.metadata.frames < 2 for e in images):
        return "Tracks need time points, and these images have none."
    return ""


def _share_unlike(one: PackedPixels, other: PackedPixels) -> float:
    """Of the pixels that both have a class for."""
    unlike = total = 0
    for key in one.chunks.keys() & other.chunks.keys():
        first, second = one.inflate(one.chunks[key]), other.inflate(other.chunks[key])
        known = (first > 0) & (second > 0)
        unlike += int((known & (first != second)).sum())
        total += int(known.sum())
    return unlike / max(total, 1)
