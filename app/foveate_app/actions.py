"""Commands as records, so that a menu, a button and a key share one title and one rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence
from PySide6.QtWidgets import QCheckBox, QPushButton, QToolButton, QWidget

from foveate_app import theme
from foveate_app.widgets import having

Key = str | QKeySequence.StandardKey


@dataclass(frozen=True)
class Command:
    title: str
    run: Callable[[], object]
    keys: Sequence[Key] = ()
    icon: str = ""
    lacks: Callable[[], str] = lambda: ""  # what it needs first; empty once it can run
    is_on: Callable[[], bool] | None = None
    tip: str = ""  # where the title does not say enough


class Actions(dict[str, QAction]):
    def __init__(self, window: QWidget, commands: dict[str, Command]) -> None:
        super().__init__({name: _action(window, each) for name, each in commands.items()})
        self._commands = commands
        window.addActions(list(self.values()))

    def refresh(self) -> None:
        for name, command in self._commands.items():
            action, lacks = self[name], command.lacks()
            key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setEnabled(not lacks)
            action.setToolTip(
                lacks
                or (command.tip or action.text().replace("&", "").strip(" …"))
                + (f" ({key})" if key else "")
            )
            if (
                command.icon
                and (icon := theme.icon(command.icon)).cacheKey() != action.icon().cacheKey()
            ):
                action.setIcon(icon)  # the theme has changed
            if command.is_on:
                action.setChecked(command.is_on())

    def button(
        self, name: str, title: str | None = None, primary: bool = False, has_icon: bool = True
    ) -> QPushButton:
        action = self[name]
        button = QPushButton(
            action.text().replace("&", "") if title is None else title, autoDefault=False
        )
        button.setObjectName(name)
        button.setAccessibleName(action.iconText())
        button.setProperty("primary", primary)

        def follow() -> None:
            button.setIcon(QIcon() if primary or not has_icon else action.icon())
            button.setEnabled(action.isEnabled())
            button.setToolTip(action.toolTip())

        button.clicked.connect(action.trigger)
        action.changed.connect(follow)
        follow()
        return button

    def tick(self, name: str, title: str) -> QCheckBox:
        action, box = self[name], having(QCheckBox(title), objectName=name)

        def follow() -> None:
            box.setChecked(action.isChecked())
            box.setEnabled(action.isEnabled())
            box.setToolTip(action.toolTip())

        box.clicked.connect(action.trigger)
        action.changed.connect(follow)
        return box

    def tool_button(self, name: str) -> QToolButton:
        button = having(QToolButton(autoRaise=True), objectName=name)
        button.setDefaultAction(self[name])
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        return button


def _action(window: QWidget, command: Command) -> QAction:
    action = QAction(command.title, window)
    keys: list[QKeySequence] = []
    for key in command.keys:
        keys += [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
    action.setShortcuts([key for index, key in enumerate(keys) if key not in keys[:index]])
    action.setCheckable(command.is_on is not None)
    if command.icon:
        action.setIcon(theme.icon(command.icon))
        action.setIconVisibleInMenu(False)
    action.triggered.connect(lambda: command.run())
    return action
