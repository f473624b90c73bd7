import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from mklgui.core.errors import Refusal
from mklgui.kernels import Gaussian, Linear
from mklgui.models import MKLSVR

X = np.random.default_rng(0).uniform(-1, 1, (60, 2))
y = np.sin(3 * X[:, 0]) + X[:, 1]
KERNELS = [Linear(), Gaussian(sigma=0.7)]


def test_the_public_attributes_give_the_prediction():
    model = MKLSVR(KERNELS).fit(X, y)
    Z = 0.5 * X
    parts = [
        kernel(Z, X[model.support_]) * len(X) / np.trace(kernel(X)) @ model.dual_coef_ for kernel in KERNELS
    ]
    np.testing.assert_allclose(model.predict(Z), model.weights_ @ parts + model.intercept_, atol=1e-10)
    np.testing.assert_array_equal(model.support_vectors_, X[model.support_])


def test_it_works_in_a_pipeline_under_grid_search():
    grid = {"mklsvr__C": np.array([1e-3, 100]), "mklsvr__kernels": [[Linear()], KERNELS]}
    search = GridSearchCV(make_pipeline(StandardScaler(), MKLSVR()), grid, cv=3, error_score="raise").fit(
        X, y
    )
    assert search.best_params_ == {"mklsvr__C": 100, "mklsvr__kernels": KERNELS}
    assert search.score(X, y) == pytest.approx(r2_score(y, search.predict(X)))
    assert is_regressor(search)


def test_clones_are_unfitted_and_pickles_are_whole():
    model = MKLSVR(KERNELS, C=5, weighting="lp").fit(X, y)
    assert clone(model).get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        clone(model).predict(X)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))
    assert repr(MKLSVR(C=5)) == "MKLSVR(C=5)"


@pytest.mark.filterwarnings("ignore:Estimator MKLSVR does not inherit", "ignore:Skipping check")
def test_it_passes_every_check_of_scikit_learn():
    outcomes = check_estimator(MKLSVR(), on_fail=None)
    assert len(outcomes) > 40
    assert [each["check_name"] for each in outcomes if each["status"] == "failed"] == []


@pytest.mark.parametrize("labels", [["a", "b"], [0, 1]])
def test_columns_are_matched_by_their_labels(labels):
    frame = pd.DataFrame(X, columns=labels)
    model = MKLSVR(KERNELS).fit(frame, y)
    np.testing.assert_array_equal(model.predict(frame[labels[::-1]]), model.predict(X))
    assert model.score(frame[labels[::-1]], y) > 0.999


def test_other_names_and_rows_in_another_order_are_refused():
    frame = pd.DataFrame(X, columns=["a", "b"])
    model = MKLSVR(KERNELS).fit(frame, pd.Series(y))
    assert model.feature_names_in_.tolist() == ["a", "b"]
    with pytest.raises(Refusal, match=r"columns \['a', 'c'\], but .* \['a', 'b'\]"):
        model.predict(frame.rename(columns={"b": "c"}))
    with pytest.raises(Refusal, match="different orders"):
        model.fit(frame, pd.Series(y).sort_values())
    assert not hasattr(model.fit(X, y), "feature_names_in_")


@pytest.mark.filterwarnings("ignore:A column-vector y")
def test_lists_frames_and_a_bare_kernel_are_accepted():
    expected = MKLSVR([Gaussian()]).fit(X, y).predict(X)
    model = MKLSVR(Gaussian()).fit(pd.DataFrame(X), y[:, None].tolist())
    np.testing.assert_array_equal(model.predict(X.tolist()), expected)


def test_the_model_does_not_share_the_callers_arrays():
    inputs = X.copy()
    model = MKLSVR(loss="squared").fit(inputs, y)
    before = model.predict(X)
    inputs[:] = 0
    np.testing.assert_array_equal(model.predict(X), before)


@pytest.mark.parametrize(
    ("model", "inputs", "targets", "message"),
    [
        (MKLSVR(C=0), X, y, "C should be greater than 0"),
        (MKLSVR(epsilon=-1), X, y, "ε should be"),
        (MKLSVR(solver="smo"), X, y, "Solver should be"),
        (MKLSVR(tol=0), X, y, "tol"),
        (MKLSVR([]), X, y, "no kernel"),
        (MKLSVR("rbf"), X, y, "mklgui.kernels"),
        (MKLSVR(["rbf"]), X, y, "mklgui.kernels"),
        (MKLSVR(), X[:, 0], y, "Reshape"),
        (MKLSVR(), X, y[1:], "one value for each"),
        (MKLSVR(), X[:0], y[:0], "nothing to fit"),
        (MKLSVR(), X, np.r_[np.nan, y[1:]], "y has missing"),
        (MKLSVR(), X, np.ma.masked_greater(y, 1), "y has missing"),
        (MKLSVR(), pd.DataFrame(X).astype("Float64").shift(), y, "X has missing"),
        (MKLSVR(), X * np.inf, y, "X has missing"),
        (MKLSVR(), X + 1j, y, "real numbers"),
        (MKLSVR(), [["a"]], [1], "real numbers"),
        (MKLSVR(), X, 1e200 * y, "too extreme"),
    ],
)
def test_bad_input_is_refused_by_name(model, inputs, targets, message):
    with pytest.raises(Refusal, match=message):
        model.fit(inputs, targets)


def test_bad_requests_of_a_fitted_model_are_refused():
    model = MKLSVR().fit(X, y)
    with pytest.raises(Refusal, match="expecting 2"):
        model.predict(X[:, :1])
    with pytest.raises(Refusal, match="missing"):
        model.predict([[0, np.nan]])
    with pytest.raises(Refusal, match="no parameter 'gamma'"):
        model.set_params(gamma=1)


def test_heavy_libraries_stay_unloaded():
    script = """
import sys
from mklgui.models import MKLSVR
assert "scipy.linalg" not in sys.modules
MKLSVR().fit([[0], [1], [2]], [0, 1, 0]).predict([[3]])
assert not {"sklearn", "cvxpy", "pandas"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
