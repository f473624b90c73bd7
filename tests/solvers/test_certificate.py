"""Every route, checked against LIBSVM, closed forms, the others and a gap recomputed from scratch."""

import warnings

import numpy as np
import pytest
from sklearn.svm import SVR

from benchmarks.solver_problems import KERNEL_SETS, awkward_problem, one_step_problem, recomputed_gap
from mklgui.kernels import Gaussian, Linear, fit_kernel
from mklgui.models import MKLSVR, ConvergenceWarning, MachineSettings, Status, fit_machine
from mklgui.solvers import Hint, Problem, working_set
from mklgui.solvers.active_set import settle
from mklgui.solvers.grams import DenseGrams
from mklgui.solvers.interior_point import interior_point

PAPER = KERNEL_SETS[3]
OWN_ROUTES = ("interior-point", "working-set", "low-rank")


@pytest.mark.parametrize("solver", [*OWN_ROUTES, "clarabel"])
@pytest.mark.parametrize(("C", "epsilon"), [(1, 0.05), (30, 0.01)])
def test_one_kernel_matches_libsvm(solver, C, epsilon):
    X, y = one_step_problem("Hénon", 200, 0.05)
    ours = MKLSVR([Gaussian(sigma=0.8)], C=C, epsilon=epsilon, solver=solver).fit(X, y)
    theirs = SVR(C=C, epsilon=epsilon, gamma=1 / (2 * 0.8**2), tol=1e-8).fit(X, y)
    assert ours.route_ == solver
    np.testing.assert_array_equal(ours.support_, np.sort(theirs.support_))
    # LIBSVM keeps its kernel in single precision.
    np.testing.assert_allclose(ours.predict(0.9 * X), theirs.predict(0.9 * X), atol=2e-6 * max(C, 5))


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize("loss", ["epsilon", "squared"])
@pytest.mark.parametrize("weighting", ["sparse", "lp", "equal"])
def test_all_routes_agree(noise, loss, weighting):
    X, y = one_step_problem("Hénon", 160, noise)
    models = [
        MKLSVR(PAPER, C=100, loss=loss, weighting=weighting, solver=solver).fit(X, y)
        for solver in ("clarabel", *OWN_ROUTES)
    ]
    for model in models:
        assert model.status_ is Status.CONVERGED
        assert -1e-9 < recomputed_gap(model, X, y) <= 1e-6
        assert model.objective_ == pytest.approx(models[0].objective_, rel=2e-6)
        np.testing.assert_allclose(model.weights_, models[0].weights_, atol=1e-3)
        np.testing.assert_allclose(model.predict(0.9 * X), models[0].predict(0.9 * X), atol=1e-4)


@pytest.mark.parametrize(
    ("system", "noise", "loss", "route"),
    [
        ("Lorenz", 0, "epsilon", "working-set"),
        ("Hénon", 0.05, "epsilon", "low-rank"),
        ("Hénon", 0.05, "squared", "low-rank"),
        ("Lorenz", 0.1, "epsilon", "interior-point"),
    ],
)
def test_auto_picks_its_route_from_the_problem(system, noise, loss, route):
    X, y = one_step_problem(system, 600, noise)
    model = MKLSVR(PAPER, loss=loss).fit(X, y)
    assert model.route_ == route
    assert recomputed_gap(model, X, y) <= 1e-6


@pytest.mark.parametrize(("loss", "C"), [("epsilon", 0.03), ("squared", 0.3)])
def test_kernels_that_the_pilot_missed_are_taken_in(loss, C):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (900, 1))
    y = X[:, 0] + 0.1 * np.sin(150 * X[:, 0]) + 0.03 * rng.normal(size=900)
    model = MKLSVR([Linear(), Gaussian(sigma=0.01)], C=C, loss=loss).fit(X, y)
    assert recomputed_gap(model, X, y) <= 1e-6
    assert model.weights_.min() > 0.3


@pytest.mark.parametrize("solver", ["auto", *OWN_ROUTES, "clarabel"])
def test_only_true_support_vectors_are_kept(solver):
    X, y = one_step_problem("Lorenz", 150, 0)
    model = MKLSVR(PAPER, solver=solver).fit(X, y)
    on_edge = np.abs(y - model.predict(X)) > model.epsilon - 1e-7
    np.testing.assert_array_equal(model.support_, np.flatnonzero(on_edge))
    assert len(model.support_) < 40
    assert model.weights_.sum() == pytest.approx(1)
    assert model.weights_.min() == 0


@pytest.mark.parametrize("seed", range(80))
def test_awkward_problems_converge(seed):
    model, X, y = awkward_problem(seed, rows=(5, 400))
    model.fit(X, y)
    assert model.status_ is Status.CONVERGED
    assert -1e-7 < recomputed_gap(model, X, y) <= 1e-6
    assert np.isfinite(model.predict(2 * X)).all()


@pytest.mark.parametrize("loss", ["epsilon", "squared"])
@pytest.mark.parametrize("weighting", ["sparse", "lp"])
def test_inputs_that_are_all_the_same_give_the_middle_value(loss, weighting):
    model = MKLSVR(PAPER, C=0.02, epsilon=0, loss=loss, weighting=weighting).fit([[0.3], [0.3]], [1.0, 2.0])
    assert model.status_ is Status.CONVERGED
    assert model.predict([[0.3]]) == pytest.approx(1.5)


def test_lp_weights_survive_a_tube_that_nearly_holds_the_data():
    model, X, y = awkward_problem(10629)
    assert (model.weighting, model.epsilon > 0.4 * np.ptp(y)) == ("lp", True)
    assert recomputed_gap(model.fit(X, y), X, y) <= 1e-6


def test_weights_do_not_swing_between_a_very_narrow_and_a_very_wide_kernel():
    model, X, y = awkward_problem(30300)
    assert model.kernels[1].sigma > 30 * model.kernels[0].sigma
    assert recomputed_gap(model.fit(X, y), X, y) <= 1e-6


@pytest.mark.parametrize("changes", [{"weighting": "lp", "p": 1.0001}, {"loss": "squared", "C": 1e-5}])
def test_clarabel_copes_with_p_near_one_and_with_a_tiny_objective(changes):
    X, y = one_step_problem("Hénon", 100, 0.02)
    model = MKLSVR(PAPER, solver="clarabel", **changes).fit(X, y)
    assert recomputed_gap(model, X, y) <= 1e-6


@pytest.mark.parametrize("route", OWN_ROUTES)
@pytest.mark.parametrize(
    ("loss", "weighting", "support_vectors"),
    [
        ("epsilon", "sparse", 5),
        ("epsilon", "sparse", 300),
        ("squared", "sparse", 340),
        ("squared", "equal", 340),
    ],
)
def test_a_misleading_hint_still_ends_at_the_optimum(route, loss, weighting, support_vectors):
    X, y = one_step_problem("Hénon", 340, 0.01)
    settings = MachineSettings(loss=loss, weighting=weighting)
    only_linear = Hint(route, np.array([1.0, 0, 0]), support_vectors, np.arange(340.0))
    hinted, fresh = fit_machine(settings, X, y, hint=only_linear), fit_machine(settings, X, y)
    assert hinted.converged
    assert hinted.objective == pytest.approx(fresh.objective, rel=1e-6)


def test_a_start_with_far_too_small_coefficients_is_left_behind():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (60, 5))
    y = X[:, 0] + rng.uniform(-0.17, 0.17, 60)
    problem, grams = Problem(y, C=1000, epsilon=0.15), DenseGrams((X @ X.T)[None], lambda: None)
    # The smallest coefficients that give the true slope. The optimum needs some at C.
    small = np.linalg.lstsq(np.vstack([X.T, np.ones(60)]), np.eye(6)[0])[0]
    solved = interior_point(problem, grams, problem.point_at(grams, small, np.ones(1)), 1e-7, lambda _: None)
    assert solved.gap <= 1e-7
    assert np.abs(solved.dual).max() == 1000


@pytest.mark.parametrize("kernel", [Gaussian(sigma=0.8), Linear()])
def test_pivots_alone_lead_from_another_tube_to_libsvms_solution(kernel):
    X, y = one_step_problem("Hénon", 120, 0.05)
    gram, duals = kernel(X), np.zeros((2, 120))
    for dual, epsilon in zip(duals, (0.2, 0.05), strict=True):
        peer = SVR(kernel="precomputed", C=3, epsilon=epsilon, tol=1e-8).fit(gram, y)
        dual[peer.support_] = peer.dual_coef_[0]
    problem, grams = Problem(y, C=3, epsilon=0.05), DenseGrams(gram[None], lambda: None)
    start = problem.point_at(grams, problem.feasible_dual(duals[0]), np.ones(1))
    assert settle(problem, grams, start, 1e-9, 3).gap > 1e-3
    solved = settle(problem, grams, start, 1e-9, 1000)
    assert solved.gap <= 1e-9
    np.testing.assert_array_equal(np.flatnonzero(solved.dual), np.sort(peer.support_))
    np.testing.assert_allclose(y - solved.residuals, peer.predict(gram), atol=1e-5)


def test_two_points_have_a_closed_form():
    model = MKLSVR([Linear()], C=10, epsilon=0.25).fit([[-1.0], [1.0]], [2.0, 4.0])
    np.testing.assert_allclose(model.dual_coef_, [-0.375, 0.375])
    np.testing.assert_allclose(model.predict([[0.0], [2.0]]), [3.0, 4.5])
    assert model.objective_ == pytest.approx(0.75**2 / 2)


def test_squared_loss_is_ridge_regression_with_an_intercept():
    X, y = one_step_problem("Lorenz", 80, 0.05)
    model = MKLSVR([Linear()], C=7, loss="squared", normalization="none").fit(X, y)
    centred = X - X.mean(axis=0)
    slope = np.linalg.solve(centred.T @ centred + np.eye(6) / 7, centred.T @ y)
    np.testing.assert_allclose(model.predict(X), centred @ slope + y.mean(), atol=1e-10)


def test_squared_loss_survives_kernels_that_are_almost_the_same():
    X, y = one_step_problem("Lorenz", 400, 0.01)
    model = MKLSVR(PAPER, loss="squared").fit(1000 * X, y)
    assert recomputed_gap(model, 1000 * X, y) <= 1e-6


def test_lp_weights_run_from_sparse_to_equal():
    X, y = one_step_problem("Lorenz", 100, 0.02)
    weights = {p: MKLSVR(PAPER, weighting="lp", p=p).fit(X, y).weights_ for p in (1.001, 2, 100)}
    np.testing.assert_allclose(weights[1.001], MKLSVR(PAPER).fit(X, y).weights_, atol=0.02)
    np.testing.assert_allclose(weights[100], 1 / 3, atol=0.03)
    assert np.linalg.norm(weights[2]) == pytest.approx(np.linalg.norm([1 / 3] * 3))


@pytest.mark.parametrize("solver", ["auto", "clarabel"])
@pytest.mark.parametrize(("y", "epsilon", "level"), [([3.0] * 4, 0, 3), ([0, 1, 0.2, 0.3], 0.6, 0.5)])
def test_targets_inside_the_tube_give_a_flat_fit(solver, y, epsilon, level):
    model = MKLSVR(epsilon=epsilon, solver=solver).fit(np.arange(4.0)[:, None], y)
    assert (len(model.support_), model.gap_, model.status_) == (0, 0, Status.CONVERGED)
    assert model.predict([[9.0]]) == pytest.approx(level)


def test_a_large_level_costs_no_digits():
    X, y = one_step_problem("Hénon", 100, 0)
    shifted = MKLSVR(PAPER).fit(X, y + 1e6)
    assert shifted.status_ is Status.CONVERGED
    np.testing.assert_allclose(shifted.predict(X) - 1e6, MKLSVR(PAPER).fit(X, y).predict(X), atol=1e-6)


def test_the_certificate_brackets_the_optimum_from_any_feasible_point():
    X, y = one_step_problem("Hénon", 60, 0.05)
    optimum = MKLSVR(PAPER, C=1).fit(X, y).objective_
    grams = np.array([fit_kernel(kernel, X)(X) for kernel in PAPER])
    problem, rng = Problem(y, C=1, epsilon=0.01), np.random.default_rng(0)
    for size in (0.01, 0.1, 3):
        dual = problem.feasible_dual(size * (y + 0.1 * rng.normal(size=60)))
        point = problem.certify(dual, rng.dirichlet(np.ones(3)), grams @ dual)
        assert abs(dual.sum()) < 1e-12
        assert np.abs(dual).max() <= 1
        assert point.objective * (1 - point.gap) < optimum < point.objective


def test_a_solve_that_rounding_defeats_says_so():
    X, y = one_step_problem("Lorenz", 150, 0.05)
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        model = MKLSVR(PAPER, C=1e15).fit(X, y)
    assert model.status_ is Status.STALLED
    assert model.gap_ > 1e-6
    assert np.isfinite(model.predict(X)).all()


def test_running_out_of_rounds_is_named(monkeypatch):
    monkeypatch.setattr(working_set, "MAX_ROUNDS", 1)
    X, y = one_step_problem("Lorenz", 1500, 0)
    with warnings.catch_warnings(action="ignore"):
        model = MKLSVR(PAPER, solver="working-set").fit(X, y)
    assert model.status_ is Status.ITERATION_LIMIT
    assert model.gap_ == pytest.approx(min(recomputed_gap(model, X, y), 1), rel=1e-6)
