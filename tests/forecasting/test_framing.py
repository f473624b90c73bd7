from itertools import product

import numpy as np
import pytest

from mklgui.forecasting import Framing, Record
from mklgui.forecasting.start import Runs, Start

SERIES = np.exp(np.random.default_rng(0).normal(0.02, 0.1, (80, 2)).cumsum(axis=0))


@pytest.mark.parametrize(
    ("power", "difference", "detrend"), list(product(["none", "root", "log"], [0, 1, 12], [False, True]))
)
def test_a_perfect_forecast_comes_back_as_the_series(power, difference, detrend):
    framing = Framing(power=power, difference=difference, detrend=detrend)
    frame = framing.frame(Record.of(SERIES[:50]), standardised=True)[0]
    seen = frame.apply(Record.of(SERIES)).values
    assert np.isnan(seen).sum() == 2 * difference
    restored = frame.around(lambda _: Runs(seen[None, 50:]), Start.of(SERIES[None, :50], 30)).paths[0]
    np.testing.assert_allclose(restored, SERIES[50:])


def test_the_trend_is_the_least_squares_line_of_the_training_rows():
    values = SERIES.copy()
    values[7] = np.nan
    rows = np.delete(np.arange(50), 7)
    trend = Framing(detrend=True).frame(Record.of(values[:50]))[0].trend
    np.testing.assert_allclose(trend, np.polyfit(rows, values[rows], 1)[::-1])


def test_no_change_spans_two_recordings():
    framed = Framing(difference=2).frame(Record.of(SERIES, starts=(0, 30)))[1]
    assert np.flatnonzero(np.isnan(framed.values[:, 0])).tolist() == [0, 1, 30, 31]
