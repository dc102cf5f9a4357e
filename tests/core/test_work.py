import time
from threading import current_thread

import pytest

from foveate_core.errors import Cancelled
from foveate_core.work import Work


@pytest.mark.parametrize("threads", [1, 3])
def test_results_keep_their_order_and_progress_rises_through_its_part(threads):
    seen = []
    work = Work(threads, seen.append).part(0.5, 1)
    results = list(work.map(lambda k: time.sleep(0.002 * (k % 3)) or k * k, range(10)))
    assert results == [k * k for k in range(10)]
    assert seen == pytest.approx([0.5 + 0.05 * k for k in range(1, 11)])


def test_a_cancel_stops_the_rest():
    started = []
    with pytest.raises(Cancelled):
        list(Work(2, is_cancelled=lambda: len(started) > 3).map(started.append, range(1000)))
    assert len(started) < 20


def test_spread_gives_few_items_all_threads_and_many_one_each():
    assert list(Work(4).spread(lambda _, own: own.threads, range(2))) == [4, 4]
    assert list(Work(4).spread(lambda _, own: own.threads, range(8))) == [1] * 8


def test_lasting_work_starts_its_threads_once():
    with Work(2).lasting() as work:
        used = {own for _ in range(20) for own in work.map(lambda _: current_thread(), range(4))}
    assert len(used) <= 2 and not any(each.is_alive() for each in used)
