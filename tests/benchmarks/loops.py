"""How near the inner loops come to the processor's limit, and whether they are vectorised."""

import re
from dataclasses import replace

import numba
import numpy as np
from measuring import seconds, show

from foveate_core.features import filters
from foveate_core.lanes import LANES, constant, load, multiply_add, store
from foveate_core.models.ntree import kernels as ntree_kernels
from foveate_core.models.ntree.kernels import _packets
from foveate_core.models.ntree.model import NTreeModel
from foveate_core.models.ntree.stage import NEVER
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.box import Box
from foveate_core.products import accumulate, rounded
from foveate_core.work import Work
from scenes import cells, image_of, strokes, trained

PACKED = re.compile(r"\bv?(?:fn?m(?:add|sub)\d*|mul|add|sub)ps\b")
SINGLE = re.compile(r"\bv?(?:fn?m(?:add|sub)\d*|mul|add|sub)s[sd]\b")


@numba.njit(nogil=True)
def only_multiply_adds(repeats, values):
    x = load(values, 0)
    a, b, c, d, e, f = x, x + x, x * x, x - x, constant(1), constant(2)
    for _ in range(repeats):
        a, b, c = multiply_add(x, x, a), multiply_add(x, x, b), multiply_add(x, x, c)
        d, e, f = multiply_add(x, x, d), multiply_add(x, x, e), multiply_add(x, x, f)
    store(values, LANES, a + b + c + d + e + f)


@numba.njit(nogil=True)
def more_multiply_adds(repeats, values):
    """Six sums keep AVX2 busy, as each takes two registers. AVX-512 needs more."""
    x = load(values, 0)
    a, b, c, d, e = constant(1), constant(2), constant(3), constant(4), constant(5)
    f, g, h, i, j = constant(6), constant(7), constant(8), constant(9), constant(10)
    for _ in range(repeats):
        a, b, c = multiply_add(x, x, a), multiply_add(x, x, b), multiply_add(x, x, c)
        d, e, f = multiply_add(x, x, d), multiply_add(x, x, e), multiply_add(x, x, f)
        g, h = multiply_add(x, x, g), multiply_add(x, x, h)
        i, j = multiply_add(x, x, i), multiply_add(x, x, j)
    store(values, LANES, a + b + c + d + e + f + g + h + i + j)


def limit(threads=1):
    """Multiply-adds a second."""
    values = np.zeros(2 * LANES, "f4")

    def rate(loop, sums):
        taken = seconds(
            lambda: list(Work(threads).map(lambda _: loop(10**8, values), range(threads)))
        )
        return threads * sums * LANES * 10**8 / taken

    return max(rate(only_multiply_adds, 6), rate(more_multiply_adds, 10))


@numba.njit
def only_a_layer(repeats, weights, steps):
    inputs, sums = _packets(len(weights)), _packets(weights.shape[1])
    for _ in range(repeats):
        accumulate(weights, steps, inputs, sums, 0.0, weights.shape[1])


def run():
    peak, weights = limit(), np.zeros((76, 36), "f4")
    show("one core's limit", f"{peak / 1e9:.0f} G multiply-adds/s")
    show("two cores' limit", f"{limit(2) / peak:.2f} times that")
    for title, own in (("floats", (weights, None)), ("16-bit integers", rounded(weights))):
        rate = weights.size * LANES * 200_000 / seconds(lambda own=own: only_a_layer(200_000, *own))
        show(f"a layer in {title}", f"{rate / peak:.0%} of the limit")
    for channels in (1, 3):
        whole_network(channels, peak)
    for kernel in (ntree_kernels.classify, filters._take_steps):
        fresh = numba.njit(kernel.py_func, error_model="numpy")  # cached code cannot be inspected
        fresh.compile(kernel.signatures[0])
        code = fresh.inspect_asm(kernel.signatures[0])
        counts = f"{len(PACKED.findall(code))} vector, {len(SINGLE.findall(code))} scalar"
        show(f"x86 arithmetic instructions in {kernel.__name__}", counts)


def whole_network(channels, peak):
    pixels, truth = cells(0, (1024, 1024), channels)
    model, box = trained((pixels, strokes(truth, 200))), Box.of(truth.shape)
    (stage,) = NTreeModel.from_arrays(model.card.settings, channels, model.arrays).stages
    planes, _ = Segmenter(model).view(image_of(pixels), 0).around(box, 0)
    stage = replace(stage, sure=NEVER)
    tiers, network = stage.tree.build(planes), stage.network
    first = sum(network.first[taps].size / 4**k for k, taps in enumerate(stage.tree.tier_taps))
    needed = first + network.second.size + network.last.size
    tree = seconds(lambda: stage.tree.build(planes)) / box.area
    rest = seconds(lambda: stage.probabilities(tiers, box, Work(1))) / box.area
    show(
        f"{channels} channel(s): planes; taps and layers",
        f"{tree * 1e9:.0f}; {rest * 1e9:.0f} ns/px, {needed / rest / peak:.0%} of the limit",
    )
