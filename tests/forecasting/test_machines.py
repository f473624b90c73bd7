"""The numerics inside Auto, against plain formulas and other libraries."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from mklgui.core.monitor import Monitor
from mklgui.forecasting.automatic.chebyshev import ChebyshevFit
from mklgui.forecasting.automatic.design import CAUCHY, GAUSSIAN, MATERN, Design, fading_metric, windows
from mklgui.forecasting.automatic.ensemble import Ensemble
from mklgui.forecasting.automatic.fitting import fit_exactly, fit_shaken
from mklgui.forecasting.automatic.folds import Folds
from mklgui.forecasting.automatic.frame import Frame
from mklgui.forecasting.automatic.gram import Gram
from mklgui.forecasting.automatic.landmarks import Landmarks
from mklgui.forecasting.automatic.learning import learn

VALUES = np.random.default_rng(0).standard_normal((150, 2))
ROWS = np.arange(3, 150)
QUERIES = np.random.default_rng(1).standard_normal((4, 6))
FOLDS = Folds(np.array([20, 90]), np.array([45, 100]), np.array([25, 92]), 5)


@pytest.fixture(params=[(GAUSSIAN, False), (GAUSSIAN, True), (CAUCHY, True), (MATERN, False)])
def design(request):
    shape, mirrored = request.param
    metric = fading_metric(3, 2, 1.0) + 0.05 * np.random.default_rng(2).standard_normal((6, 6))
    return Design(shape=shape, metric=metric, centre=[0.1, -0.2], mirrored=mirrored, ridge=0.01)


def gram(design, X, Z):
    X, Z = design.centred(X), design.centred(Z)
    radial = design.shape(X @ design.metric, Z @ design.metric)
    if design.mirrored:
        radial -= design.shape(X @ design.metric, -Z @ design.metric)
    return radial + design.linear * (X @ Z.T + (not design.mirrored)) / X.shape[1]


def test_each_fold_is_kernel_ridge_without_its_block(design):
    candidate = fit_exactly(VALUES, ROWS, design, FOLDS, 0)
    predicted = [candidate.member.guess(QUERIES, False).value]
    predicted += np.split(candidate.by_fold.guess(np.tile(QUERIES, (2, 1)), False).value, 2)
    for block, value in zip([slice(0), *FOLDS.held_out(ROWS)], predicted, strict=True):
        rows = np.delete(ROWS, block)
        X = windows(VALUES, rows, 3)
        ridge = KernelRidge(design.ridge, kernel="precomputed").fit(
            gram(design, X, X), VALUES[rows] - design.centre
        )
        assert value == pytest.approx(ridge.predict(gram(design, QUERIES, X)) + design.centre, abs=1e-8)


def test_a_members_gradient_is_its_slope(design):
    member = fit_shaken(VALUES, ROWS, design, np.full(2, 0.01), FOLDS, 0).member
    gradient = member.guess(QUERIES, True).gradient
    for index, nudge in enumerate(1e-5 * np.eye(6)):
        above, below = (member.guess(QUERIES + sign * nudge, False).value for sign in (1, -1))
        assert gradient[..., index] == pytest.approx((above - below) / 2e-5, abs=1e-5)


def test_the_metrics_gradient_is_the_likelihoods_slope(design):
    X, y = windows(VALUES, ROWS, 3), VALUES[ROWS, :1]

    def covariance(stretch):
        return gram(design.replace(metric=design.metric @ (np.eye(6) + stretch)), X, X) + 0.01 * np.eye(
            len(X)
        )

    def cost(stretch):
        matrix = covariance(stretch)
        return (np.linalg.slogdet(matrix)[1] + (y.T @ np.linalg.solve(matrix, y)).item()) / 2

    workspace, inverse = Gram(len(X), len(design.signs)), np.linalg.inv(covariance(0))
    workspace.factorise(design, X)
    direction = np.random.default_rng(3).standard_normal((6, 6))
    slope = (cost(1e-6 * direction) - cost(-1e-6 * direction)) / 2e-6
    assert np.sum(workspace.metric_gradient(design, inverse, inverse @ y) * direction) == pytest.approx(
        slope, rel=1e-4
    )


def test_learning_mutes_the_lags_that_do_not_matter():
    rng, series = np.random.default_rng(0), [0.1, 0.5, -0.3, 0.7]
    for _ in range(200):
        series.append(np.cos(3 * series[-3]) + 0.02 * rng.standard_normal())
    design = Design(shape=GAUSSIAN, metric=np.eye(4), centre=[0.0], ridge=1e-3)
    learned = learn(np.array(series)[:, None], np.arange(4, 204), design, 12, Monitor())
    assert np.delete(learned.design.widths, 2).min() > 5 * learned.design.widths[2]
    assert learned.cost == pytest.approx(np.log(0.02), abs=0.3)


def test_cleaning_removes_most_of_the_noise(henon, noisy_henon):
    values, rows = noisy_henon[:300, None], np.arange(2, 300)
    design = Design(shape=GAUSSIAN, metric=fading_metric(2, 1, 0.8), centre=[0.0], ridge=1e-3)
    start = learn(values, rows, design, 3, Monitor())
    noise = np.full(1, start.design.ridge / 3)
    cleaned = learn(values, rows, start.design, 10, Monitor(), start=start, noise=noise).cleaned
    assert np.std(cleaned[:, 0] - henon[:300]) < 0.5 * np.std(values[:, 0] - henon[:300])


def test_a_chebyshev_ratio_recovers_a_rational_map():
    def rule(newest, older):
        return 4.1 / (1 + newest**2) - 2.8 + 0.05 * older

    series = [0.1, 0.2]
    for _ in range(150):
        series.append(rule(series[-1], series[-2]))
    member = ChebyshevFit(np.array(series)[:, None], ROWS, 2, 60, True, None).candidate(FOLDS, 0).member
    guess = member.guess(np.array([[0.5, -0.7]]), True)
    assert guess.value[0, 0] == pytest.approx(rule(0.5, -0.7), abs=1e-9)
    assert guess.gradient[0, 0] == pytest.approx([-4.1 / 1.25**2, 0.05], abs=1e-5)


def test_each_chebyshev_fold_is_least_squares_without_its_block():
    rng, series = np.random.default_rng(0), [0.3]
    for _ in range(149):
        series.append(3.6 * series[-1] * (1 - series[-1]) + 0.01 * rng.standard_normal())
    series, queries = np.array(series), np.array([[0.4], [0.8]])
    by_fold = ChebyshevFit(series[:, None], ROWS, 1, 3, False, None).candidate(FOLDS, 0).by_fold
    kept = [np.delete(ROWS, block) for block in FOLDS.held_out(ROWS)]
    expected = [
        np.polyval(np.polyfit(series[r - 1], series[r], 2), q) for r, q in zip(kept, queries, strict=True)
    ]
    assert by_fold.guess(queries, False).value == pytest.approx(np.array(expected), abs=1e-10)


def test_filtering_a_noisy_history_beats_reading_it_raw(henon, noisy_henon):
    values = henon[:150, None]
    ensemble = Ensemble(
        members=(ChebyshevFit(values, ROWS, 2, 10, False, None).candidate(FOLDS, 0).member,),
        combination="mean",
        bounds=[[-2.0], [2.0]],
        landmarks=Landmarks.of(windows(values, ROWS, 2), 1),
    )
    origins = np.arange(100, 2900, 20)
    histories = noisy_henon[origins[:, None] + np.arange(-20, 0), None]
    raw, filtered = (
        np.median(np.abs(each.run(histories, 1)[:, 0, 0] - henon[origins]))
        for each in (ensemble, ensemble.replace(noise=[(0.02 * henon.std()) ** 2]))
    )
    assert filtered < 0.85 * raw


def test_a_stray_run_is_recalled_and_others_are_left(henon):
    seen = windows(henon[:, None], np.arange(4, 500), 4)
    landmarks, states = Landmarks.of(seen, 1), np.array([seen[7], [3.0, -3.0, 3.0, -3.0]])
    strays, replacements = landmarks.recall(states, landmarks.leash(seen[:2]))
    assert strays.tolist() == [1]
    assert (seen == replacements[0]).all(axis=1).any()


@pytest.mark.parametrize("slope", [0, 1e-3])
def test_thinning_an_oversampled_series_is_undone(slope):
    rows = np.arange(20_403.0)
    values = (np.sin(rows / 100) + slope * rows)[:, None]
    frame = Frame.learn(values[:20_003])
    assert frame.stride > 10
    assert frame.differenced == bool(slope)
    count = 400 // frame.stride
    future = frame.apply(values[: 20_003 + count * frame.stride])[None, -count:]
    assert frame.restore(future, values[None, :20_003])[0, :200] == pytest.approx(
        values[20_003:20_203], abs=1e-5
    )


def test_a_random_walk_is_not_thinned():
    assert Frame.learn(np.random.default_rng(0).standard_normal((20_000, 1)).cumsum(axis=0)).stride == 1
