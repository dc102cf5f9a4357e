"""Files that ship with Foveate."""

from importlib.resources import files


def icon_svg(name: str) -> str:
    return (files(__name__) / "icons" / f"{name}.svg").read_text(encoding="utf-8")
