"""Files that ship with Foveate."""

from pathlib import Path

FOLDER = Path(__file__).parent
EXAMPLES, ICONS = FOLDER / "examples", FOLDER / "icons"
# A build copies the manual here from the repository's docs.
MANUAL = FOLDER / "manual" if (FOLDER / "manual").is_dir() else FOLDER.parents[1] / "docs/manual"


def icon_svg(name: str) -> str:
    return (ICONS / f"{name}.svg").read_text(encoding="utf-8")
