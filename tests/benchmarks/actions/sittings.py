"""What is done in the window: python -m actions.sittings SITTING FOLDER prints its rows."""

import json
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from actions import floors
from actions.stopwatch import Stopwatch
from foveate_app.dialogs.export import Wish
from foveate_app.dialogs.review import ReviewDialog
from foveate_core.jobs import link_edits
from foveate_core.jobs.examples import examples
from foveate_core.pixels.box import Box
from foveate_core.project.counting import Ring
from foveate_core.project.grouping import Grouping
from foveate_core.project.outputs import Output

# These train or segment anew, so only the examples get them.
ANEW = "train live accuracy use_counted use_area use_background delete_class remove_images "
ANEW += "previous next where_to_paint stacks_planes stacks_projected track play"


def start(watch, inputs, out):
    """The small example is of an area, and the large one is the movie."""
    watch.time_start("Starting, to the window")
    example = examples()["area" if inputs.name == "small" else "tracks"]
    watch.time(
        "An example, to its first answer",
        lambda: watch.window.projects.open_example(example),
        lambda: floors.first_frame(watch.document.project.model, watch.document.image),
        lambda: watch.result.answer,
    )
    training = partial(floors.training, watch.document.project, [watch.document.image])
    watch.every_command("The slowest of all commands in it, with Live on", floor=training)
    pages = Path(watch.window.dialogs.manual_dialog.browser.searchPaths()[0]).glob("*.md")
    deeds = ((page.name, partial(watch.window.dialogs.manual, page.name)) for page in pages)
    watch.worst("The slowest page of the manual", deeds)


def images(watch, inputs, out):
    window, document = watch.window, watch.document
    add(watch, "Adding an image of four channels", inputs / "image.tif")
    rows, columns = document.image.image.shape

    def paint(value):
        document.choose_class(value)
        watch.drag(*((rows * k / 40, columns * (k + value) / 45) for k in range(1, 40)))

    window.tools.set(is_live=False)
    watch.time("A stroke across it", lambda: paint(1))
    watch.worst("Undo or redo", ((name, partial(watch.choose, name)) for name in ("undo", "redo")))
    import_labels(watch, "Importing its mask", inputs / "mask.tif")
    watch.time("Merging two of its classes", partial(watch.choose, "merge_class"), labels_of(watch))
    save_and_open(watch, "it", out / "image.foveate")
    document.reset()
    add(watch, "Adding an OME-Zarr plate", inputs / "plate.zarr")


def folder(watch, inputs, out):
    window, document = watch.window, watch.document
    watch.open(inputs / "areas.foveate")
    before = document.project
    add(watch, "Adding a folder", inputs / "images")
    added = [each for key, each in document.project.images.items() if key not in before.images]
    watch.time("The next image, with its answer", partial(watch.choose, "next"))
    import_labels(watch, "Importing its masks", inputs / "masks")
    watch.time("A stroke among them", lambda: watch.drag((20, 20), (90, 200)))
    watch.every_command("The slowest other command among them", ANEW)
    save_and_open(watch, "them", out / "folder.foveate")
    model = partial(floors.predicting, before.model, added)
    wish = Wish([each.key for each in added], False, frozenset([Output.LABELS]), out)
    watch.time("Exporting their results", lambda: window.exports.export(wish), model)

    watch.open(inputs / "areas.foveate")
    watch.time(
        "Checking accuracy, from strokes",
        partial(watch.choose, "accuracy"),
        partial(floors.folds, before),
    )
    window.dialogs.accuracy_dialog.reject()
    columns, groups = (("Dose", (0, 0)), ("Mouse", (1, 0))), Grouping(("Dose",), ("Mouse",))
    grouped = replace(before.measuring, columns=columns, grouping=groups)
    document.edit("Change groups", replace(document.project, measuring=grouped))
    watch.choose("batch")
    dialog = window.dialogs.batch_dialog
    dialog.source.field.setText(str(inputs / "images"))
    dialog.target.field.setText(str(out / "batch"))
    watch.time("Their batch, with its tables and report", dialog.start.click, model)
    watch.time("Opening its review", partial(watch.choose, "review"))
    review = window.findChild(ReviewDialog)
    step = partial(QTest.keyClick, review.list, Qt.Key.Key_Right)
    watch.time("The next result in it", step)
    box = review.plots.form
    forms = ((box.itemText(k), partial(box.setCurrentIndex, k)) for k in range(box.count())[::-1])
    watch.worst("Its slowest plot", forms)
    watch.time("Its groups", review.groups.click)


def objects(watch, inputs, out):
    window, document, result = watch.window, watch.document, watch.result
    watch.time(
        "Counting an image",
        lambda: watch.open(inputs / "objects.foveate"),
        lambda: floors.predicting(project.model, [image]),
    )
    project, image, first = document.project, document.image, result.analysis
    finding, measuring = partial(floors.finding, first), partial(floors.measuring, first)
    watch.time("30 frames of panning over them", partial(pan, watch), partial(floors.screen, 30))
    watch.time("The next image, and back", partial(there_and_back, watch), finding)
    places = zoom_in(watch)
    watch.time("Pointing at one, to its figures", partial(point, watch, places[0]))
    edit_objects(watch, places, "", finding)
    watch.choose("outline")
    watch.time("Outlining one by a click", partial(watch.drag, places[5]), finding)
    watch.time("Undoing that", partial(watch.choose, "undo"), finding)
    watch.choose("cleanup")
    rules = ((name, box.click) for name, box in window.cleanup._ticks.items() for _ in range(2))
    watch.worst("The slowest clean-up rule", rules, finding)
    watch.time("Listing them in the table", partial(watch.choose, "table"), measuring)
    table = window.viewer.table
    sort = partial(table.horizontalHeader().setSortIndicator, 3, Qt.SortOrder.AscendingOrder)
    watch.worst("Sorting them, or selecting all", [("sort", sort), ("all", table.selectAll)])
    watch.canvas.layers.selection.clear()
    watch.choose("table")
    watch.time("Opening Kinds", partial(watch.choose, "kind"), measuring)
    for k in range(3):
        window.tools.set(kind=k % 2)
        watch.time("A click, to every object's kind", partial(watch.drag, places[6 + k]), finding)
    del watch.rows[-3:-1]
    watch.choose("region")
    watch.time(
        "A region, to its figures",
        partial(watch.drag, (20, 20), (20, 150), (150, 150), (150, 20)),
        finding,
    )
    own = replace(document.project.measuring.of(2), ring=Ring(4))
    ringed = document.project.with_counting(own)
    watch.choose("relate")
    watch.time("Rings around them", lambda: document.edit("Ring", ringed), measuring)
    watch.choose("relate")
    outputs = frozenset([Output.IDS, Output.OVERLAYS, Output.ROIS, Output.GEOJSON])
    watch.time(
        "Exporting their ids, overlay, ROIs and GeoJSON",
        lambda: window.exports.export(Wish([image.key], False, outputs, out)),
        partial(floors.tracing, first),
    )
    watch.canvas.fit()
    watch.every_command("The slowest other command, among objects", ANEW)


def stack(watch, inputs, out):
    document, result = watch.document, watch.result
    for name, words in (("volumes", "areas"), ("solids", "a count")):
        watch.open(inputs / f"{name}.foveate", is_live=True)
        watch.rest()
        document.choose_class(1)
        watch.drag((1, 1), (1, 2))
        watch.rest()
        watch.time(
            f"In a stack, a stroke to the figures, with {words}",
            partial(watch.drag, (1, 81), (1, 84)),
            partial(floors.training, document.project, [document.image]),
        )
    watch.window.tools.set(is_live=False)
    watch.time("Its next slice", partial(watch.choose, "higher"))
    finding = partial(floors.finding, result.analysis)
    watch.time("Its projection", partial(watch.choose, "show_projection"), finding)
    watch.choose("show_projection")
    edit_objects(watch, zoom_in(watch), " there", finding)
    watch.every_command("The slowest other command, in a stack", ANEW)


def movie(watch, inputs, out):
    window, document, own = watch.window, watch.document, watch.canvas.layers.movie
    watch.open(inputs / "cells.foveate")
    window.take([inputs / "movie" / "a.tif"])
    watch.rest()
    project, image = document.project, document.image
    step = partial(watch.choose, "later")
    watch.time(
        "A movie's next frame, with its count",
        step,
        partial(floors.first_frame, project.model, image),
    )
    model = partial(floors.predicting, project.model, [image])
    watch.time("Tracking it", partial(watch.choose, "track"), model)
    linking = partial(floors.overlapping, own.followed.tracks.frames)
    watch.time("Its next frame then", step)
    document.choose_class(1)
    watch.time("The tracks again, after paint", partial(watch.drag, (9, 9), (90, 150)), linking)
    tracks = own.followed.tracks
    linked = np.flatnonzero(tracks.before >= 0)
    broken = link_edits.broken(document.image, tracks, linked[len(linked) // 2])
    watch.time(
        "The same, after breaking a link",
        lambda: document.edit("Break track", document.project.with_changed([broken])),
    )
    wish = Wish([image.key], False, frozenset([Output.IDS]), out)
    watch.time("Exporting its ids and tracks", lambda: window.exports.export(wish), linking)
    watch.every_command("The slowest other command, in a movie", ANEW)


def add(watch, title, path):
    def floor():
        return floors.deflating(each.stored.pixels for each in images)

    watch.time(title, partial(watch.window.take, [path]), floor)
    images = watch.document.project.images.values()


def labels_of(watch):
    stacks = [each.labels for each in watch.document.project.images.values()]
    return partial(floors.deflating, stacks)


def import_labels(watch, title, path):
    watch.time(title, partial(watch.window.imports.add_labels, [path]))
    watch.rows[-1]["floor"] = labels_of(watch)


def save_and_open(watch, what, path):
    window, document = watch.window, watch.document
    watch.until(lambda: window.safety.is_up_to_date)
    document.edit("Add class", document.project.with_new_class())
    watch.time(
        f"Keeping an edit of {what} safe",
        window.safety._keep_up,
        partial(floors.writing, 0),
        lambda: window.safety.is_up_to_date,
    )
    saving = partial(window.projects.save_to, path)
    watch.time(f"Saving {what}", saving, lambda: floors.writing(path.stat().st_size))
    watch.time(f"Closing {what}", partial(watch.choose, "new"))
    watch.time(f"Opening {what}", partial(watch.open, path), partial(floors.reading, path))


def there_and_back(watch):
    watch.choose("next")
    watch.rest()
    watch.choose("previous")


def pan(watch):
    for step in range(30):
        watch.canvas.viewport.pan(QPointF(3 * (-1) ** step, 0))
        watch.canvas.repaint()
        watch.pause(1)


def point(watch, pixel):
    QTest.mouseMove(watch.canvas, watch.canvas.viewport.on_screen(pixel).toPoint())


def zoom_in(watch):
    """Returns the middles of some large objects in the corner of the plane on show."""
    watch.canvas.viewport.centre_on(Box(0, 0, 160, 160), 200)
    watch.canvas.refresh()
    own = watch.result.analysis.separated[2].in_slice(watch.document.z)
    rows, starts, ends = own.runs
    sums = [own.total(own.runs.lengths * each) for each in (rows + 0.5, (starts + ends) / 2)]
    places = (np.stack(sums) / own.pixels.clip(1)).T[own.pixels > 150]
    return places[(places < 150).all(1)]


def edit_objects(watch, places, where, floor):
    """Each to the new count."""
    across = np.array([0, 11])
    lines = {
        ("delete", f"Deleting an object{where}"): places[:1],
        ("cut", f"Cutting one{where}"): (places[1] - across, places[1] + across),
        ("join", f"Joining two{where}"): places[2:4],
    }
    for (tool, title), line in lines.items():
        watch.choose(tool)
        edits = watch.document.history.edits
        watch.time(title, partial(watch.drag, *line), floor)
        assert watch.document.history.edits > edits, title


def sit(name, inputs, stopwatch=Stopwatch):
    with tempfile.TemporaryDirectory() as scratch:
        watch = stopwatch(Path(scratch))
        globals()[name](watch, inputs, Path(scratch))
        return watch.finished()


if __name__ == "__main__":
    print(json.dumps(sit(sys.argv[1], Path(sys.argv[2]))))
