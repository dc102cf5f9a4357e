"""A tiled RGB TIFF of 20,000 × 20,000 pixels, with no pyramid, in the window and in a batch."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import tifffile

from foveate_core.pixels.box import Box
from foveate_core.project.outputs import Output

SIDE, TILE = 20_000, 512


def run():
    from measuring import command, python, show

    from scenes import cells

    pixels = np.moveaxis(cells(0, (4 * TILE, 4 * TILE), 3, 20)[0], 0, 2)
    corners = ((y % 4 * TILE, x % 4 * TILE) for y, x in np.ndindex(40, 40))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        tiles = (pixels[y : y + TILE, x : x + TILE] for y, x in corners)
        options = {"shape": (SIDE, SIDE, 3), "dtype": "u1", "tile": (TILE, TILE)}
        tifffile.imwrite(folder / "slide.tif", tiles, compression="jpeg", **options)
        _, memory, lines = python(__file__, folder)
        for line in lines:
            show(*line.split("|"))
        show("the window's peak", f"{memory:.2f} GB", "1.5 GB")
        seconds, memory = command(
            "segment",
            folder / "p.foveate",
            folder / "slide.tif",
            "--out",
            folder / "out",
            "--objects",
            "--report",
            "--also",
            "overlays",
            "geojson",
        )
        show(
            "the batch, with objects, overlay and GeoJSON",
            f"{seconds:.0f} s, {memory:.2f} GB",
            "1.5 GB",
        )


def use_the_window(folder):
    from driving import Driver

    from foveate_app.dialogs.export import Wish
    from scenes import cells

    driver, truth = Driver(folder), cells(0, (4 * TILE, 4 * TILE), 1, 20)[1]
    spots = [np.argwhere(truth == value)[200_000] for value in (1, 2)]  # or this would be a stall
    driver.window.take([folder / "slide.tif"])
    print(f"opened, and drawn whole|{driver.settle():.1f} s")
    driver.stall()
    for number, corner in enumerate(
        [(0, 0), (0, 0), (8192, 4096), (8192, 4096), (16384, 16384), (16384, 16384)]
    ):
        y, x = (spots[number % 2] + corner).tolist()
        driver.canvas.point_out(Box(y, x, y + 64, x + 64))
        driver.settle()
        driver.stroke(1 + number % 2, (y, x), (y, x + 10))
    print(
        f"painted in three places, trained and shown|{driver.settle():.1f} s after the last stroke"
    )
    driver.canvas.fit()
    print(f"segmented whole on screen|{driver.settle():.0f} s")
    driver.window.exports.export(
        Wish([driver.document.image_key], False, frozenset([Output.LABELS]), folder)
    )
    print(f"exported|{driver.settle():.1f} s")
    driver.window.projects.save_to(folder / "p.foveate")
    driver.settle()
    print(f"longest stall|{driver.stall():.0f} ms")
    driver.close()


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1]))
    use_the_window(Path(sys.argv[1]))
