"""The strip above the canvas that says what is special about the image on show."""

from PySide6.QtWidgets import QFrame

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.canvas.layers import Layers
from foveate_app.canvas.tools import FOR_OBJECTS, Tools
from foveate_app.document import Document
from foveate_app.tasks import Latest
from foveate_app.widgets import button, row
from foveate_core.files.linked import MissingFile
from foveate_core.pixels.packed import PackedPixels

ON_A_TEST_IMAGE = (
    "This image is kept for testing, so its result stays the model’s alone. Your edits become the "
    "white outlines and the labels that the model is scored against."
)


class Notice(QFrame):
    def __init__(self, document: Document, tools: Tools, layers: Layers, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._document, self._layers, self._actions = document, layers, actions
        self._tools = tools
        self._command, self._difference = "", ""
        self._compared: object = None
        self._comparing = Latest(document.tasks)
        self.words = theme.text(kind="paragraph")
        self._remedy = button("", lambda: actions[self._command].trigger())
        self.setLayout(layout := row(self.words, self._remedy, stretch=self.words))
        layout.setContentsMargins(10, 4, 6, 4)
        layers.changed.connect(self._refresh)

    def _refresh(self) -> None:
        words, self._command = self._news()
        self.words.setText(words)
        self._remedy.setText(
            self._actions[self._command].text().replace("&", "") if self._command else ""
        )
        self._remedy.setVisible(bool(self._command))
        self.setVisible(bool(words))

    def _news(self) -> tuple[str, str]:
        """With the command that deals with it, if any."""
        layers, image = self._layers, self._document.image
        if problem := layers.picture.problem or layers.result.problem:
            return str(problem), "find_moved" if isinstance(problem, MissingFile) else ""
        if self._document.compared_model:
            words = "Two models side by side: move the image under the line."
            return str(layers.other.problem or f"{words} {self._compare()}"), "stop_comparing"
        is_for_testing = image and self._document.project.edits_of(image).labels is None
        if is_for_testing and self._tools.tool in FOR_OBJECTS:
            return ON_A_TEST_IMAGE, ""
        if image and image.image.metadata.is_guessed:
            sizes = zip(
                ("time point", "z slice", "channel"), image.image.sizes.values(), strict=True
            )
            guess = " of ".join(theme.counted(count, noun) for noun, count in sizes if count > 1)
            return f"This file does not say what its axes are. It is shown as {guess}.", "correct"
        return "", ""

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


def _share_unlike(one: PackedPixels, other: PackedPixels) -> float:
    """Of the pixels that both have a class for."""
    unlike = total = 0
    for key in one.chunks.keys() & other.chunks.keys():
        first, second = one.inflate(one.chunks[key]), other.inflate(other.chunks[key])
        known = (first > 0) & (second > 0)
        unlike += int((known & (first != second)).sum())
        total += int(known.sum())
    return unlike / max(total, 1)
