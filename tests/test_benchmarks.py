from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import mean_pinball_loss

from benchmarks.forecasts.clouds import CLOUD_ORIGINS, cloud_scores
from benchmarks.measured.protocol import DECILES, Series, crps, rolling_deciles, score
from benchmarks.measured.quick_peers import Analogues, Linear


def test_the_score_is_twice_the_mean_pinball_loss():
    actual = np.random.default_rng(0).normal(size=50)
    deciles = np.tile(norm.ppf(DECILES) + 0.3, (50, 1))
    losses = [mean_pinball_loss(actual, deciles[:, i], alpha=level) for i, level in enumerate(DECILES)]
    assert crps(deciles, actual) == pytest.approx(2 * np.mean(losses))


@pytest.mark.parametrize("peer", [Linear, Analogues])
def test_no_forecast_depends_on_a_row_from_its_origin_on(peer):
    series = Series(np.random.default_rng(0).normal(size=400), cycle=6)
    changed = series.values.copy()
    changed[series.origins[2, 0] :] += 5
    before, after = rolling_deciles(peer, series), rolling_deciles(peer, Series(changed, cycle=6))
    assert np.array_equal(before[:17], after[:17])
    assert not np.allclose(before[17], after[17])


def test_on_white_noise_a_sound_peer_scores_as_the_true_distribution_does():
    series = Series(7 * np.random.default_rng(0).normal(size=3000), cycle=10)
    scores = score(rolling_deciles(Linear, series), series)
    assert scores["crps"] == pytest.approx(2 * norm.pdf(norm.ppf(DECILES)).mean(), rel=0.06)
    assert scores["held"] == pytest.approx(0.8, abs=0.04)


def test_a_spread_that_follows_the_state_is_told_from_a_fixed_one():
    sizes = np.random.default_rng(0).permutation(np.geomspace(0.03, 3, len(CLOUD_ORIGINS)))
    values = np.random.default_rng(1).normal(size=6000)
    values[CLOUD_ORIGINS[:, None] + np.arange(100)] *= sizes[:, None]

    def forecast(size):
        def quantile(level):
            return np.full(100, size * norm.ppf(level))

        band = {"mean": quantile(0.5), "lower": quantile(0.05), "upper": quantile(0.95)}
        return SimpleNamespace(**band, quantile=quantile, reliable_steps=round(10 / size))

    right, fixed, backwards = (
        cloud_scores([forecast(size) for size in stated], values, values)
        for stated in (sizes, np.full_like(sizes, 0.6), 0.09 / sizes)
    )
    assert right["over_fixed"] < 0.9 < 1 <= fixed["over_fixed"] < backwards["over_fixed"]
    assert backwards["rank"] < -0.7 < fixed["rank"] == 0 < 0.7 < right["rank"]
    assert right["held"] == pytest.approx([0.9] * 5, abs=0.03)
    assert backwards["held"][3] < 0.5 < 0.95 < backwards["held"][4]
