import numpy as np
import pytest

from mklgui.core.errors import Refusal
from mklgui.forecasting import BASELINES, Autoregression, Record, Seasonal, fit_baseline


@pytest.mark.parametrize("name", BASELINES)
def test_every_baseline_copes_with_gaps_and_stays_finite(name, henon):
    values = henon[:60, None].copy()
    values[[0, 20, 58]] = np.nan
    assert np.abs(fit_baseline(name, values).continue_from(values, 200)).max() < 30


@pytest.mark.parametrize(("name", "tolerance"), [("neighbours", 0.1), ("tuned-svr", 0.01)])
def test_nonlinear_baselines_learn_a_map(name, tolerance, henon):
    values = henon[:, None]
    predicted = fit_baseline(name, values[:150]).direct(Record.of(values), 200, 400)
    assert np.median(np.abs(predicted - values[200:400])) < tolerance


def test_seasonal_persistence_finds_the_period_under_a_trend():
    values = (np.tile([0, 3, 1, 4, 1, 5, 9.0], 20) + 0.1 * np.arange(140))[:, None]
    assert fit_baseline("seasonal", values).continue_from(values, 14) == pytest.approx(
        np.tile(values[-7:], (2, 1))
    )


def test_autoregression_recovers_its_coefficients():
    rng, series = np.random.default_rng(0), [0.0, 0.0]
    for _ in range(5000):
        series.append(1.2 * series[-1] - 0.5 * series[-2] + rng.standard_normal())
    predictor = fit_baseline("autoregression", np.array(series)[:, None])
    assert predictor.rule.coefficients[:, 0] == pytest.approx([1.2, -0.5], abs=0.04)


def test_a_long_noisy_season_continues():
    season = np.sin(2 * np.pi * np.arange(3200) / 365)[:, None]
    values = season[:3000] + 0.7 * np.random.default_rng(0).standard_normal((3000, 1))
    assert fit_baseline("autoregression", values).continue_from(values, 200) == pytest.approx(
        season[3000:], abs=0.4
    )


def test_an_explosive_fit_grows_no_faster_than_a_line():
    values = 1.1 ** np.arange(60.0)[:, None]
    predictor = Autoregression(season=0).fit(Record.of(values))
    assert predictor.continue_from(values, 20_000).max() < 20_001 * values.max()


def test_later_observations_replace_the_run_across_a_gap():
    history = np.array([[1, 10], [2, 20], [3, 30], [np.nan, np.nan], [5, np.nan], [6, 60], [np.nan, np.nan]])
    assert Seasonal(period=3).fit(Record.of(history)).continue_from(history, 3).tolist() == [
        [5, 20],
        [6, 60],
        [1, 10],
    ]


def test_an_unknown_baseline_is_refused(henon):
    with pytest.raises(Refusal, match="persistence"):
        fit_baseline("oracle", henon[:, None])
