from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mklgui.charts import Axis, Band, Bars, Chart, HeatMap, Line, time_axis
from mklgui.charts.readout import read_out
from mklgui.charts.ticks import ticks
from mklgui.charts.trajectory import Pose
from mklgui.data import CalendarAxis
from mklgui.figures.thinning import thin_line, thin_points, unbroken

PLAIN = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")


def number(label):
    return float(label.replace("×10", "e").translate(PLAIN))


@given(st.floats(-1000, 1000), st.floats(-6, 3), st.integers(-20, 20), st.booleans())
def test_each_tick_says_where_it_is(start, width, power, upright):
    low, high = start * 10.0**power, (start + 10.0**width) * 10.0**power
    found = ticks(Axis(), (low, high), 800, upright)
    assert found
    for position, label in found:
        assert low <= position <= high
        assert number(label) == pytest.approx(position, rel=0, abs=1e-4 * (high - low))


def test_logarithmic_ticks():
    assert ticks(Axis(log=True), (-9.5, -7.5), 200, True) == [(-9, "10⁻⁹"), (-8, "10⁻⁸")]
    assert [label for _, label in ticks(Axis(log=True), (-1.1, 0.1), 200, True)] == ["0.1", "0.3", "1"]


@given(st.integers(1700, 2100), st.floats(0.5, 9.8), st.sampled_from([None, 330, -480]))
def test_date_ticks_agree_with_the_calendar(year, length, offset):
    time = CalendarAxis(start=datetime(year, 2, 27, 22), period="second", utc_offset=offset)
    low = float(time.positions(0))
    found = ticks(time_axis(time), (low, low + 10**length), 900, False)
    assert len(found) >= 2
    assert found[0][1][:4].isdigit()
    for position, label in found:
        local = np.datetime64(round((position + 60 * (offset or 0)) * 1000), "ms").item()
        assert label in local.isoformat(" ", "milliseconds")


def test_thinning_keeps_every_spike_and_gap():
    x, y = np.arange(100_000.0), np.zeros(100_000)
    y[[12_345, 77_777]] = 9, -7
    y[40_000:45_000] = np.nan
    thin_x, thin_y = thin_line(x, y, 500)
    assert len(thin_x) < 1100
    assert abs(thin_x[np.nanargmax(thin_y)] - 12_345) <= 200
    assert (np.nanmax(thin_y), np.nanmin(thin_y)) == (9, -7)
    assert len(unbroken(thin_y)) == 2


def test_thinning_points_keeps_an_outlier():
    x, y = np.append(np.random.default_rng(0).random((2, 50_000)) * 10, [[300], [200]], axis=1)
    kept = np.column_stack(thin_points(x, y, 1.0)).tolist()
    assert len(kept) == 101
    assert [300, 200] in kept


def test_y_fits_the_stretch_in_sight():
    chart = Chart("", marks=(Line(np.arange(100), np.arange(100) ** 2),), along_time=True)
    low, high = chart.fit_y((10, 20))
    assert 0 < low < 100
    assert 400 < high < 500
    assert not chart.shows_data((200, 300))


@pytest.mark.parametrize(
    "values", [[5, 5], [0, 0], [np.nan, np.nan], [np.inf, 1], [-1e308, 1e308], [1e9, 1e9 + 1e-6]]
)
@pytest.mark.parametrize("log", [False, True])
def test_any_values_get_a_view(values, log):
    _, (low, high) = Chart("", y=Axis(log=log), marks=(Line([0, 1], values),)).first_view()
    assert -np.inf < low < high < np.inf


def test_the_read_out_gives_dates_values_and_gaps():
    time = CalendarAxis(start=datetime(1990, 1, 1), period="month")
    x = time.positions(range(4))
    marks = Line(x, [1, 2.5, np.nan, 4], label="Observed"), Band(x[:2], [0, 2], [1, 3], label="Band")
    chart = Chart("", time_axis(time), Axis(), marks, along_time=True)
    assert read_out(chart, chart.first_view(), x[1] + 9999, 0) == [
        "1990-02-01",
        "Observed: 2.5",
        "Band: 2 to 3",
    ]
    assert read_out(chart, chart.first_view(), x[2], 0) == ["1990-03-01", "Observed: none"]


def test_the_read_out_keeps_the_digits_of_a_tiny_spread_and_counts_whole_steps():
    line = Line([0, 1, 2], [1.05000687, 1.05001012, 1.04999], label="x")
    chart = Chart("", Axis(whole=True), Axis(), (line,), along_time=True)
    assert read_out(chart, chart.first_view(), 0.2, 1.05) == ["0", "x: 1.05000687"]


def test_the_read_out_of_cells_and_bars():
    heat = Chart("", Axis("C", categories=("1", "10")), Axis("σ"), (HeatMap([[1, 2], [3, 4]], label="RMSE"),))
    assert read_out(heat, heat.first_view(), 0.9, 0.2) == ["C: 10", "σ: 0", "RMSE: 2"]
    bars = Chart(
        "", Axis("weight"), Axis(categories=("a", "b")), (Bars([0, 1], [0.3, 0.7], horizontal=True),)
    )
    assert read_out(bars, bars.first_view(), 0.1, 1.1) == ["weight: 0.7", "b"]


@given(st.floats(-360, 360), st.floats(-90, 90))
def test_the_projection_is_a_rotation(azimuth, elevation):
    rows = np.array(Pose(azimuth, elevation).project(np.eye(3)))
    np.testing.assert_allclose(rows @ rows.T, np.eye(2), atol=1e-12)
