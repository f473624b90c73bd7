"""Progress, cancelling, memory and reuse."""

import multiprocessing
import pickle
import tracemalloc

import numpy as np
import pytest

from benchmarks.solver_problems import KERNEL_SETS, one_step_problem, recomputed_gap
from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.kernels import Gaussian, Linear, Matern
from mklgui.models import MKLSVR, MachineSettings, Status, fit_machine
from mklgui.solvers import Refits, clarabel_route, memory, refits

PAPER = KERNEL_SETS[3]
SOLVERS = ("auto", "interior-point", "working-set", "low-rank", "clarabel")


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_iteration_is_reported_and_stays_valid(solver):
    X, y = one_step_problem("Hénon", 100 if solver == "clarabel" else 340, 0.02)
    reports, settings = [], MachineSettings(solver=solver)
    machine = fit_machine(settings, X, y, Monitor(reports.append))
    snapshots = [report.partial for report in reports]
    assert [snapshot.iteration for snapshot in snapshots] == list(range(1, len(machine.history.gaps)))
    assert [*(snapshot.gap for snapshot in snapshots), machine.gap] == list(machine.history.gaps)
    assert all(0 <= report.fraction <= 1 for report in reports)
    early = snapshots[2].machine()
    assert (early.status, early.converged, len(early.history.gaps)) == (Status.UNFINISHED, False, 3)
    np.testing.assert_array_equal(early.weights, snapshots[2].weights)
    assert np.isfinite(early.predict(X)).all()
    assert machine == fit_machine(settings, X, y)


def cancel_at(iteration):
    seen = []

    def listen(report):
        seen.append(report)
        if len(seen) == iteration:
            monitor.cancel()

    monitor = Monitor(listen)
    return monitor, seen


@pytest.mark.parametrize("solver", SOLVERS)
def test_cancel_stops_at_the_next_iteration(solver):
    monitor, seen = cancel_at(3)
    with pytest.raises(Cancelled):
        MKLSVR(solver=solver).fit(*one_step_problem("Hénon", 150, 0.02), monitor=monitor)
    assert len(seen) == 3


def test_a_long_clarabel_solve_runs_in_a_process_that_cancel_ends(monkeypatch):
    X, y = one_step_problem("Hénon", 100, 0.02)
    here = MKLSVR(solver="clarabel").fit(X, y)
    monkeypatch.setattr(clarabel_route, "_BRIEF", 0)
    before, during = set(multiprocessing.active_children()), set()
    apart = MKLSVR(solver="clarabel").fit(
        X, y, Monitor(lambda _: during.update(multiprocessing.active_children()))
    )
    assert during - before
    np.testing.assert_allclose(apart.predict(X), here.predict(X), atol=1e-7)
    with pytest.raises(Cancelled):
        MKLSVR(solver="clarabel").fit(X, y, cancel_at(2)[0])
    assert set(multiprocessing.active_children()) <= before


@pytest.mark.parametrize("solver", ["auto", "interior-point", "low-rank", "clarabel"])
def test_what_cannot_fit_is_refused_before_it_is_allocated(monkeypatch, solver):
    monkeypatch.setattr(memory, "available_bytes", lambda: 2e8)
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30_000, 5)), rng.normal(size=30_000)
    tracemalloc.start()
    try:
        with pytest.raises(Refusal, match=r"more memory than the 0\.2 GB.*fewer") as refused:
            MKLSVR([Matern(nu=0.5)], solver=solver).fit(X, y)
        assert tracemalloc.get_traced_memory()[1] < 2e8
    finally:
        tracemalloc.stop()
    assert refused.value.setting == "solver"


def test_many_rows_need_no_square_matrix():
    X, y = one_step_problem("Hénon", 20_000, 0)
    tracemalloc.start()
    model = MKLSVR(PAPER).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    assert recomputed_gap(model, X, y) <= 1e-6


@pytest.mark.parametrize("n", [150, 450])
@pytest.mark.parametrize("noise", [0, 0.05])
def test_refits_match_fresh_fits_and_leave_them_repeatable(n, noise):
    X, y = one_step_problem("Hénon", n, noise)
    changes = [
        {},
        {"C": 1050},
        {"epsilon": 0.0105},
        {"C": 3},
        {"kernels": [Linear(), Gaussian(sigma=0.7), Gaussian(sigma=2.5, widths=(1, 2, 3))]},
        {"weighting": "lp"},
        {"weighting": "equal"},
        {"loss": "squared"},
        {"loss": "epsilon", "epsilon": 5},
        {"epsilon": 0.01, "weighting": "sparse"},
    ]
    model, kept, first = MKLSVR(PAPER), Refits(), MKLSVR(PAPER).fit(X, y).expansion_
    steps = []
    for change in changes:
        with kept.active():
            warm = model.set_params(**change).fit(X, y).expansion_
        assert recomputed_gap(model, X, y) <= 1e-6
        assert warm.objective == pytest.approx(model.fit(X, y).objective_, rel=1e-6)
        steps.append(len(warm.history.gaps))
    assert steps[1] < steps[0] / 2
    assert MKLSVR(PAPER).fit(X, y).expansion_ == first


def test_refits_pivot_to_a_nudged_kernels_solution():
    X, y = one_step_problem("Hénon", 120, 0.05)
    kept, steps = Refits(), []
    for sigma in (1.0, 1.03, 1.06, 1.3, 3.0):
        model = MKLSVR([Gaussian(sigma=sigma), Gaussian(sigma=0.3)], C=10)
        with kept.active():
            warm = model.fit(X, y).expansion_
        assert recomputed_gap(model, X, y) <= 1e-6
        assert warm.objective == pytest.approx(model.fit(X, y).objective_, rel=1e-6)
        steps.append(len(warm.history.gaps))
    assert [count == 1 for count in steps] == [False, True, True, True, False]


def test_refits_notice_inputs_that_changed_in_place():
    X, y = one_step_problem("Hénon", 80, 0.05)
    with Refits().active():
        MKLSVR(PAPER).fit(X, y)
        X[:, 0] *= -0.5
        assert recomputed_gap(MKLSVR(PAPER).fit(X, y), X, y) <= 1e-6


def test_refits_keep_a_bounded_amount(monkeypatch):
    monkeypatch.setattr(refits, "MAX_BYTES", 10**6)
    kept, rng = Refits(), np.random.default_rng(0)
    for n, matrices in ((150, 2), (400, 0)):
        X, y = one_step_problem("Hénon", n, 0)
        with kept.active():
            for _ in range(8):
                MKLSVR([Gaussian(sigma=rng.uniform(1, 2))]).fit(X, y)
        assert len(pickle.dumps(kept)) == pytest.approx(8 * n**2 * matrices, abs=50_000)
