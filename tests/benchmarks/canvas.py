"""The window with very many objects: moving the canvas, pointing, editing, and the table."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from driving import LEFT, Driver
from measuring import show
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from foveate_core.jobs.train import train
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.stacks import ArrayPixels
from foveate_core.project.classes import Use
from foveate_core.project.sets import ImageSet
from foveate_core.work import Work
from scenes import disc, labelled, project_of


def run():
    with tempfile.TemporaryDirectory() as scratch:
        driver = Driver(Path(scratch))
        show_discs(driver, 142, 16, Use.AREA)
        driver.window.tools.set(shows_labels=False)
        plain = frame(driver)
        show("a frame while panning, with an area tinted", f"{plain:.1f} ms")
        show_discs(driver, 142, 16, Use.COUNTED)
        for title, shows_labels in ("20,000 objects in view", False), ("all outlined too", True):
            driver.window.tools.set(shows_labels=shows_labels)
            own = frame(driver)
            show(f"with {title}", f"{own:.1f} ms, {own / plain:.1f}× that", "33 ms")
        point_and_delete(driver)
        show_discs(driver, 448, 8, Use.COUNTED)
        table(driver)
        driver.close()


def show_discs(driver, across, pitch, use):
    """All are outlined, so that no time goes into separating them."""
    one = disc(pitch / 2, pitch / 2, 0.4 * pitch, (pitch, pitch))
    inside = np.tile(one, (across, across))
    pixels = np.random.default_rng(0).integers(
        40, 70, (1, *inside.shape), "u1"
    ) + inside * np.uint8(90)
    values = 1 + inside.astype("u1")
    project = project_of((pixels[:, :64, :64], values[:64, :64] * (np.arange(64) < 20)))
    project = project.with_model(train(project, Work()))
    for each, own in zip(project.classes, (Use.BACKGROUND, use), strict=True):
        project = project.with_class(replace(each, use=own))
    ids = np.kron(np.arange(1, across**2 + 1, dtype="u4").reshape(across, across), one)
    image = labelled(pixels, values * inside)
    image = replace(image, outlines=PackedPixels.pack(ArrayPixels(ids[None, None])))
    driver.document.reset(replace(project, sets=()).with_images(ImageSet("discs"), [image]))
    driver.window.tools.set(is_live=False)
    driver.settle()


def frame(driver):
    """The median milliseconds of this thread, which other programs hardly change."""
    times = []
    for step in range(90):
        driver.canvas.viewport.pan(QPointF(3 * (-1) ** step, 0))
        start = time.thread_time()
        driver.canvas.repaint()
        times.append(time.thread_time() - start)
        driver.pause(1)
    return 1000 * np.median(times[-30:])


def point_and_delete(driver):
    canvas, result = driver.canvas, driver.canvas.layers.result
    driver.stall()
    for place in np.linspace(8, 2000, 150):
        QTest.mouseMove(canvas, canvas.viewport.on_screen((place, place)).toPoint())
        driver.pause(8)
    show("longest stall while pointing at them", f"{driver.stall():.0f} ms", "50 ms")
    driver.window.commands["delete"].trigger()
    old = result.analysis
    QTest.mouseClick(canvas, LEFT, pos=canvas.viewport.on_screen((808, 808)).toPoint())
    seconds = driver.until(lambda: result.analysis is not old)
    show("from deleting one to the new count", f"{seconds:.2f} s")


def table(driver):
    rows = driver.window.viewer.table
    driver.stall()
    driver.window.commands["table"].trigger()
    seconds = driver.until(rows.rows.rowCount)
    show(
        f"listing {rows.rows.rowCount():,} objects",
        f"{seconds:.1f} s, longest stall {driver.stall():.0f} ms",
    )

    def scroll():
        for step in np.linspace(0, rows.verticalScrollBar().maximum(), 60):
            rows.verticalScrollBar().setValue(round(step))
            driver.pause(16)

    deeds = {
        "sorting them": lambda: rows.horizontalHeader().setSortIndicator(
            3, Qt.SortOrder.AscendingOrder
        ),
        "scrolling through them": scroll,
        "going to one": lambda: rows.selectRow(150_000),
        "selecting all": rows.selectAll,
    }
    for title, deed in deeds.items():
        driver.stall()
        driver.pause(10)
        seconds = time.perf_counter()
        deed()
        driver.settle()
        seconds = time.perf_counter() - seconds
        show(title, f"{seconds:.1f} s, longest stall {driver.stall():.0f} ms", "50 ms")
