import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR

from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.kernels import Gaussian, OrthogonalChebyshev
from mklgui.models.settings import MachineSettings
from mklgui.models.tuning import Tuning
from mklgui.models.validation import CrossValidation, Validation, cross_validate

random = np.random.default_rng(0)
X = random.uniform(0, 50, (30, 2))
y = 100 + 20 * np.sin(X[:, 0] / 9) + X[:, 1] + random.normal(size=30)
SETTINGS = MachineSettings(kernels=(Gaussian(),), C=10, epsilon=0.02)


def test_k_fold_holds_out_every_row_once_in_each_seeded_pass():
    passes = Validation(folds=4, repeats=3).passes(14, seed=1)
    assert len(passes) == 3
    for folds in passes:
        assert sorted(np.concatenate([split.held_out for split in folds])) == list(range(14))
        assert all(sorted(np.concatenate(split)) == list(range(14)) for split in folds)
    assert len({tuple(folds[0].held_out) for folds in passes}) == 3
    assert_array_equal(
        passes[2][1].held_out, Validation(folds=4, repeats=3).passes(14, seed=1)[2][1].held_out
    )


@pytest.mark.parametrize("scheme", ["k-fold", "blocked", "rolling"])
def test_a_series_keeps_its_gap_whatever_the_scheme(scheme):
    (folds,) = Validation(scheme=scheme).passes(100, gap=7)
    assert len(folds) == 5
    for training, held_out in folds:
        assert np.abs(training[:, None] - held_out).min() == 8
        assert scheme != "rolling" or training.max() < held_out.min()


def test_more_folds_than_rows_is_leave_one_out_and_too_few_rows_are_refused():
    (folds,) = Validation(folds=10).passes(6)
    assert [len(split.held_out) for split in folds] == [1] * 6
    with pytest.raises(Refusal, match="too few left"):
        Validation(scheme="blocked").passes(12, gap=8)


def test_scores_match_a_scikit_learn_pipeline_on_the_same_folds():
    validation = Validation(folds=5, repeats=3)
    scaler = MinMaxScaler((-1, 1))
    svr = SVR(gamma=0.5, C=10, epsilon=0.02, tol=1e-9)
    peer = TransformedTargetRegressor(make_pipeline(scaler, svr), transformer=scaler)
    predicted = np.array([cross_val_predict(peer, X, y, cv=folds) for folds in validation.passes(30, 4)])
    errors = ((predicted - y) ** 2).mean(axis=1)
    scores = cross_validate(SETTINGS, X, y, validation, seed=4)
    assert_allclose(scores.predicted, predicted[0], atol=0.02)
    assert_allclose([scores.mse.mean, scores.mse.deviation], [errors.mean(), errors.std(ddof=1)], rtol=0.01)
    assert scores.scc.mean == pytest.approx(np.mean([np.corrcoef(y, p)[0, 1] ** 2 for p in predicted]), 1e-3)
    assert scores.fold_weights.shape == (15, 1)
    assert CrossValidation.model_validate_json(scores.model_dump_json()) == scores


def test_a_held_out_target_reaches_neither_fit_nor_scaling_nor_tuning():
    validation, tuning = Validation(folds=3), Tuning(budget=12, loss=False)
    held_out = validation.passes(30)[0][0].held_out
    changed = y.copy()
    changed[held_out] = -1000 * y[held_out]
    before, after = (
        cross_validate(SETTINGS, X, target, validation, tuning=tuning) for target in (y, changed)
    )
    assert before.nested
    assert_array_equal(before.predicted[held_out], after.predicted[held_out])
    assert not np.allclose(before.predicted, cross_validate(SETTINGS, X, y, validation).predicted)


def test_rolling_leaves_its_first_rows_unscored_and_points_outside_the_domain_are_counted():
    rising = np.arange(30.0)
    settings = SETTINGS.replace(kernels=(OrthogonalChebyshev(),))
    scores = cross_validate(settings, rising[:, None], rising, Validation(scheme="rolling"))
    assert list(np.isnan(scores.predicted)) == [True] * 5 + [False] * 25
    assert scores.spread_over == "folds"
    assert "25 of 25 held-out points lay outside" in scores.notes[0]


def test_validation_can_be_cancelled():
    monitor = Monitor(lambda progress: monitor.cancel())
    with pytest.raises(Cancelled):
        cross_validate(SETTINGS, X, y, Validation(), monitor=monitor)
