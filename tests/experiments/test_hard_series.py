"""Kinds of series that trip forecasters, for the kernel set and Auto, with each interface's defaults."""

import numpy as np
import pytest

from mklgui.data import EXAMPLES, Dataset, read_dataset
from mklgui.experiments import SeriesTask, run, starting_point

TRIALS = {
    "window": ("kernels", 0, 0.25, 240),
    "command": ("kernels", 1, 0.0, 200),
    "longer": ("kernels", 2, 0.25, 320),
    "auto": ("auto", 1, 0.25, 200),
}


@pytest.fixture(params=TRIALS)
def trial(request):
    method, seed, share, usual_rows = TRIALS[request.param]

    def outcome(series, rows=usual_rows, steps=40):
        """`series` takes the times, standard normal noise, the number of rows, and a rate near 1."""
        t = np.arange(rows + steps)
        values = series(t, np.random.default_rng(seed).standard_normal(len(t)), rows, 1 + 0.15 * seed)
        data = Dataset.from_array(values[:rows])
        task = SeriesTask(columns=data.names, steps=steps, test_fraction=share)
        return Outcome(run(starting_point(data, task).replace(method=method)), values[rows:])

    return outcome


class Outcome:
    def __init__(self, result, truth):
        forecast, self.truth, self.summary = result.forecast, truth, result.summary
        self.mean, self.lower, self.upper = forecast.values[:, 0], forecast.lower[:, 0], forecast.upper[:, 0]
        self.error, self.width = np.abs(self.mean - truth), self.upper - self.lower
        self.held, self.reliable = (
            np.mean((self.lower <= truth) & (truth <= self.upper)),
            forecast.reliable_steps,
        )


def sine(t, noise, rate):
    return 10 + np.sin(rate * t / 2) + 0.05 * noise


def test_an_s_curve_goes_on_or_the_doubt_is_admitted(trial):
    got = trial(lambda t, noise, rows, rate: 100 / (1 + np.exp(-rate * (t - rows) / 15)) * (1 + 0.01 * noise))
    assert (got.error[: got.reliable] < 0.2 * got.truth[: got.reliable]).all()
    assert got.held > 0.7


def test_growth_goes_on_in_a_band_that_holds(trial):
    got = trial(lambda t, noise, rows, rate: np.exp(0.02 * rate * t) * (1 + 0.01 * noise))
    assert got.mean == pytest.approx(got.truth, rel=0.06)
    assert got.held > 0.75


def test_a_trend_goes_on(trial):
    got = trial(lambda t, noise, rows, rate: 0.1 * rate * t + 0.2 * noise)
    assert got.error.mean() < 0.4
    assert got.held > 0.75


@pytest.mark.parametrize("method", ["kernels", "auto"])
def test_the_shipped_carbon_dioxide_keeps_rising(method):
    data = next(make for title, make in EXAMPLES.items() if "CO" in title)()
    result = run(starting_point(data).replace(method=method))
    assert result.forecast.values[-24:].mean() > np.nanmean(result.actual[-24:]) + 2


def test_a_late_shift_is_learned(trial):
    got = trial(lambda t, noise, rows, rate: sine(t, noise, rate) + 10 * (t > 0.88 * rows))
    assert got.error.mean() < 1


def test_a_spike_does_not_make_noise_forecastable(trial):
    got = trial(lambda t, noise, rows, rate: noise + 40 * rate * (t == rows // 2))
    assert got.summary.startswith("Not forecastable")
    assert np.abs(got.mean).max() < 0.5


@pytest.mark.parametrize("before_the_end", [1, 30, 120])
def test_a_spike_does_not_spoil_a_sine(trial, before_the_end):
    got = trial(lambda t, noise, rows, rate: sine(t, noise, rate) + 15 * (t == rows - before_the_end))
    assert got.error.mean() < 0.15
    assert got.reliable >= 20


def test_skewed_values_are_never_negative(trial):
    got = trial(lambda t, noise, rows, rate: np.exp(rate * noise))
    assert got.lower.min() >= 0
    assert got.held > 0.75


def test_the_band_is_narrow_on_closed_days(trial):
    got = trial(lambda t, noise, rows, rate: (t % 7 < 5) * np.round(50 * rate * np.exp(0.2 * noise)))
    assert got.lower.min() >= 0
    assert np.median(got.width[got.truth == 0]) < 0.5 * np.median(got.width[got.truth > 0])


def test_a_growing_season_goes_on(trial):
    def sales(t, noise, rows, rate):
        return 100 * np.exp(0.015 * rate * t) * (1 + 0.2 * np.sin(np.pi * t / 6)) * (1 + 0.02 * noise)

    got = trial(sales, 48, 12)
    assert np.mean(got.error / got.truth) < 0.07


def test_short_noise_is_flat(trial):
    assert np.ptp(trial(lambda t, noise, rows, rate: 30 + 4 * noise, 48, 12).mean) < 2


def test_the_laser_is_not_forecast_past_its_collapse(shared):
    folder = shared / "data" / "reference"
    result = run(starting_point(read_dataset(folder / "SF_A.dat")).replace(method="auto"))
    got = Outcome(
        result, np.loadtxt(folder / "SF_Acont.dat", delimiter=",").ravel()[: len(result.forecast.values)]
    )
    assert got.lower.min() >= 0
    assert got.held > 0.8
    assert got.reliable > 10
    assert got.error[: got.reliable].max() < 0.4 * result.actual.std()
