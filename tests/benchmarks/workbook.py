"""Objects in the workbook, against the same rows in objects.csv and through xlsxwriter alone."""

import sys
import tempfile
import time
from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np

from foveate_core.files.exports.tables import Table
from foveate_core.files.exports.workbook import MOST_ROWS, Sheet, write_workbook

TITLES, BLOCK = [f"c{k}" for k in range(24)], 5000


def blocks(count):
    figures = np.random.default_rng(0).random((BLOCK, len(TITLES) - 2)).tolist()
    rows = [("A01_s1.tif", "Nucleus", *each) for each in figures]
    return (rows[: count - first] for first in range(0, count, BLOCK))


def write(form, count, folder):
    if form == "csv":
        with closing(Table(folder / "a.csv", TITLES)) as table:
            for block in blocks(count):
                table.add(block)
            table.save()
    elif form == "blocks":
        write_workbook(folder / "a.xlsx", [Sheet("A", TITLES, (), blocks(count), count)])
    else:
        write_workbook(folder / "a.xlsx", [Sheet("A", TITLES, chain(*blocks(count)))])


def run():
    from measuring import python, show

    def cost(form, count):
        _, peak, (spent,) = python(__file__, form, count)
        return float(spent) / count, peak

    own, small = cost("blocks", 50_000)
    for title, form in (("objects.csv", "csv"), ("xlsxwriter alone", "cells")):
        show(f"50,000 objects, against {title}", f"{own / cost(form, 50_000)[0]:.2f} × the time")
    full, peak = cost("blocks", MOST_ROWS)
    show(
        "A full sheet, against 50,000",
        f"{full / own:.2f} × a row's time, {peak / small:.2f} × the memory",
    )
    show("A full sheet", f"{full * MOST_ROWS:.0f} s of one core, {peak:.2f} GB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        start = time.process_time()
        write(sys.argv[1], int(sys.argv[2]), Path(scratch))
        print(time.process_time() - start)
