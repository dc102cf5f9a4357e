"""Files that ship with Foveate."""

from pathlib import Path

FOLDER = Path(__file__).parent
EXAMPLES = FOLDER / "examples"
# A build copies the manual here from the repository's docs.
MANUAL = FOLDER / "manual" if (FOLDER / "manual").is_dir() else FOLDER.parents[1] / "docs/manual"


def icon_svg(name: str) -> str:
    return (FOLDER / "icons" / f"{name}.svg").read_text(encoding="utf-8")
