"""Plots of very many points."""

import numpy as np
import pytest

from foveate_core.viewing import charts, track_charts
from foveate_core.viewing.batch_charts import Scatter
from foveate_core.viewing.drawing import WHITE, pixels


@pytest.mark.parametrize(
    "form", [Scatter, lambda series: track_charts.Traces(series=series, faint=1)]
)
def test_a_series_that_is_drawn_in_parts_looks_as_it_does_whole(form, monkeypatch):
    x, y = np.indices((40, 30))[1] * 1.0, np.random.default_rng(0).normal(size=(40, 30)).cumsum(1)
    y[:, -1] = np.nan
    chart = form(series=[charts.Series("", "#0072b2", x.ravel(), y.ravel(), np.arange(x.size))])
    whole = pixels(chart, (4, 3), 100, WHITE)[0].astype(int)
    monkeypatch.setattr(charts, "DOTS_AT_ONCE", 100)
    monkeypatch.setattr(track_charts, "STEPS_AT_ONCE", 100)
    assert np.abs(pixels(chart, (4, 3), 100, WHITE)[0] - whole).max() < 40 < np.ptp(whole)
