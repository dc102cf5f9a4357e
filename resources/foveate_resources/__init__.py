"""Files that ship with Foveate."""

from pathlib import Path

FOLDER = Path(__file__).parent
EXAMPLES, MANUAL = FOLDER / "examples", FOLDER / "manual"


def icon_svg(name: str) -> str:
    return (FOLDER / "icons" / f"{name}.svg").read_text(encoding="utf-8")
