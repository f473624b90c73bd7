"""Each measure against a closed form or a published value."""

import numpy as np
import pytest
from scipy.signal import lfilter, periodogram
from scipy.spatial.distance import cdist

from mklgui.core.monitor import Monitor
from mklgui.dynamics.delay import autocorrelation, find_delay, mutual_information
from mklgui.dynamics.geometry import correlation_sums, recurrences
from mklgui.dynamics.neighbours import nearest_pairs, unfolded
from mklgui.dynamics.spectrum import spectrum
from mklgui.dynamics.surrogates import surrogate


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def red_noise(random):
    return lfilter([1], [1, -0.9], random.normal(size=30_000))


def test_autocorrelation_is_unmoved_by_gaps(red_noise, random):
    red_noise[random.random(len(red_noise)) < 0.3] = np.nan
    assert autocorrelation(red_noise)[:20] == pytest.approx(0.9 ** np.arange(20), abs=0.04)


def test_mutual_information_of_gaussian_noise(red_noise):
    lags = np.array([5, 10, 200])
    exact = -np.log2(1 - 0.81**lags) / 2
    assert mutual_information(red_noise, lags, Monitor()) == pytest.approx(exact, abs=0.04)


def test_a_criterion_that_finds_nothing_says_so(red_noise):
    curves = find_delay(red_noise, autocorrelation(red_noise), Monitor())
    assert curves.by_information is None
    assert curves.chosen == pytest.approx(-1 / np.log(0.9), abs=1.5)
    ramp = np.arange(500.0)
    assert find_delay(ramp, autocorrelation(ramp), Monitor()).chosen is None


def test_the_delay_of_a_sine_is_a_quarter_period():
    sine = np.sin(2 * np.pi * np.arange(3000) / 80.3)
    assert find_delay(sine, autocorrelation(sine), Monitor()).chosen == 20


def test_neighbours_are_near_in_space_and_apart_in_time(random):
    vectors = unfolded(random.normal(size=400).cumsum(), 3, 2)
    rows = np.arange(len(vectors))
    own, near = nearest_pairs(vectors, rows, rows, 15, Monitor())
    distances = np.where(np.abs(rows[:, None] - rows) > 15, cdist(vectors, vectors), np.inf)
    assert np.array_equal(own, rows)
    assert (distances[own, near] <= 1.25 * distances.min(axis=1)).all()


def test_a_surrogate_keeps_values_and_memory_but_not_order(red_noise, random):
    values = np.exp(red_noise[:2048] / 4)
    shuffled = surrogate(values, random)
    assert np.array_equal(np.sort(shuffled), np.sort(values))
    assert autocorrelation(shuffled)[:20] == pytest.approx(autocorrelation(values)[:20], abs=0.05)
    assert abs(np.corrcoef(values, shuffled)[0, 1]) < 0.3


def test_the_spectrum_matches_scipy(random):
    values = random.normal(size=400)
    values /= values.std()
    ours = spectrum(values, autocorrelation(values))
    frequencies, power = periodogram(values, window="hann")
    assert ours.frequencies == pytest.approx(frequencies[1:])
    assert np.median(ours.power / power[1:]) == pytest.approx(1, abs=0.15)
    assert np.corrcoef(ours.power, power[1:])[0, 1] > 0.99
    assert (ours.period, ours.repeating_share) == (None, 0)


def test_a_line_has_its_period_and_its_share_of_the_variance(random):
    values = 2 * np.sin(2 * np.pi * np.arange(5000) / 17.3) + random.normal(size=5000)
    found = spectrum(values, autocorrelation(values))
    assert found.period == pytest.approx(17.3, rel=1e-3)
    assert found.repeating_share == pytest.approx(2 / 3, abs=0.03)


def test_a_circle_has_dimension_one_and_noise_fills_any_space(random):
    circle = correlation_sums(np.sin(np.arange(5000) / 3.1), 5, random, Monitor())
    noise = correlation_sums(random.random(5000), 1, random, Monitor())
    assert circle.dimension == pytest.approx(1, abs=0.15)
    assert noise.dimension is None
    assert noise.slopes[:3] == pytest.approx([1, 2, 3], rel=0.08)


def test_a_cycle_recurs_after_whole_periods():
    matrix = recurrences(np.sin(2 * np.pi * np.arange(600) / 10.001), 2, 2, 0, 1).matrix()
    first, second = np.nonzero(matrix)
    assert matrix.mean() == pytest.approx(0.05, abs=0.002)
    assert not ((first - second) % 10).any()
