"""Files that ship with Foveate."""

from pathlib import Path

FOLDER = Path(__file__).parent
EXAMPLES, ICONS = FOLDER / "examples", FOLDER / "icons"
STARTING_WEIGHTS = FOLDER / "starting_weights.npy"  # made by packaging/starting_weights
# A build copies the manual here from the repository's docs.
MANUAL = FOLDER / "manual" if (FOLDER / "manual").is_dir() else FOLDER.parents[1] / "docs/manual"


def icon_svg(name: str) -> str:
    return (ICONS / f"{name}.svg").read_text(encoding="utf-8")
