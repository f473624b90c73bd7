import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import mean_pinball_loss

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
