import numpy as np
import pytest

from benchmarks.solver_problems import one_step_problem
from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.kernels import KERNELS, Gaussian, Linear, ModifiedChebyshev
from mklgui.models import racing
from mklgui.models.search import search
from mklgui.models.search_space import SearchSpace
from mklgui.models.settings import MachineSettings
from mklgui.models.tuning import Tuned, Tuning, tune
from mklgui.models.validation import Validation, cross_validate

random = np.random.default_rng(0)
X = random.uniform(0, 6, (26, 1))
y = 40 * np.sin(2 * X[:, 0]) + random.normal(size=26)
START = MachineSettings(kernels=(Gaussian(sigma=5),), C=1)
ONE_PASS = Validation(folds=4, repeats=1)


def bowl(candidates, monitor=None):
    """Least at σ = 0.3 and C = 50, with the squared loss."""
    return np.array(
        [
            np.log(c.kernels[0].sigma / 0.3) ** 2 + np.log(c.C / 50) ** 2 + (c.loss != "squared")
            for c in candidates
        ]
    )


@pytest.mark.parametrize(("method", "within"), [("swarm", 0.05), ("grid", 4)])
def test_a_search_finds_a_known_minimum_within_its_budget(method, within):
    tuned = search(START, Tuning(method=method, budget=400, epsilon=False), bowl)
    assert tuned.settings.loss == "squared"
    assert tuned.errors.min() == bowl([tuned.settings])[0] < within
    assert tuned.errors[0] == bowl([START])[0]
    assert 200 < len(tuned.errors) <= 400


def test_the_seed_fixes_the_swarm():
    first, again, other = (search(START, Tuning(budget=30), bowl, seed) for seed in (1, 1, 2))
    assert first == again != other


def test_only_what_is_asked_for_and_switched_on_is_searched():
    start = MachineSettings(kernels=(Gaussian(enabled=False), Linear(), ModifiedChebyshev()))
    space = SearchSpace(start, Tuning(loss=False, C=False))
    assert [(axis.kernel, axis.name) for axis in space.axes] == [
        (None, "epsilon"),
        (2, "order"),
        (2, "gamma"),
    ]
    assert space.settings(space.origin) == start
    with pytest.raises(Refusal, match="nothing to tune"):
        search(start, Tuning(loss=False, C=False, epsilon=False, kernels=False), bowl)


@pytest.mark.parametrize("family", KERNELS)
def test_the_corners_of_every_kernels_space_are_valid_settings(family):
    space = SearchSpace(MachineSettings(kernels=(family(),)), Tuning())
    for corner in (0.0, 1.0):
        settings = space.settings(np.full(len(space.axes), corner))
        assert MachineSettings.model_validate_json(settings.model_dump_json()) == settings


@pytest.mark.parametrize("scaling", ["symmetric", "standard"])
@pytest.mark.parametrize("kernels", [START.kernels, (Linear(), Gaussian(sigma=5))])
def test_the_stacked_solver_scores_as_ordinary_validation_does(kernels, scaling):
    start = START.replace(kernels=kernels, scaling=scaling)
    tuned = tune(start, X, y, Tuning(budget=60, loss=False), ONE_PASS, seed=3)
    for settings, error in (start, tuned.errors[0]), (tuned.settings, tuned.errors.min()):
        assert error == pytest.approx(cross_validate(settings, X, y, ONE_PASS, seed=3).mse.mean, rel=0.02)
    assert tuned.errors.min() < tuned.errors[0] / 20


def test_both_losses_are_tried_and_progress_carries_the_best_so_far():
    reports = []
    tuned = tune(START, X, y, Tuning(budget=30), ONE_PASS, monitor=Monitor(reports.append))
    fractions = [report.fraction for report in reports]
    assert fractions == sorted(fractions)
    assert reports[-1].partial == tuned == Tuned.model_validate_json(tuned.model_dump_json())
    assert tuned.errors.min() == pytest.approx(cross_validate(tuned.settings, X, y, ONE_PASS).mse.mean, 0.02)


@pytest.mark.parametrize("loss", ["epsilon", "squared"])
@pytest.mark.parametrize("scheme", ["blocked", "rolling"])
def test_folds_that_follow_a_hint_score_as_independent_ones_do(loss, scheme, monkeypatch):
    monkeypatch.setattr("mklgui.core.parallel.core_count", lambda: 1)
    X, y = one_step_problem("Hénon", 450, 0.02)
    start, validation = MachineSettings(loss=loss), Validation(scheme=scheme)
    tuned = tune(start, X, y, Tuning(budget=4, loss=False), validation)
    for settings, error in (start, tuned.errors[0]), (tuned.settings, tuned.errors.min()):
        assert error == pytest.approx(cross_validate(settings, X, y, validation).mse.mean, rel=1e-3)


def test_a_race_drops_the_laggards_early_and_keeps_the_winner(monkeypatch):
    monkeypatch.setattr("mklgui.core.parallel.core_count", lambda: 1)
    X, y = one_step_problem("Hénon", 160, 0.02)
    validation = Validation(scheme="blocked")
    widths = 5, 0.05, 20, 0.8, 0.1, 10, 0.2, 15
    candidates = [MachineSettings(kernels=(Gaussian(sigma=width),), loss="squared") for width in widths]
    exact = np.array([cross_validate(each, X, y, validation).mse.mean for each in candidates])
    fits, fit = [], racing.fit_machine
    monkeypatch.setattr(racing, "fit_machine", lambda *args, **hint: fits.append(1) or fit(*args, **hint))
    race = racing.Race(X, y, validation.passes(len(y))[0])
    errors = np.array(race(candidates[:4], Monitor()) + race(candidates[4:], Monitor()))
    assert errors.argmin() == exact.argmin() == 3
    assert errors.min() == pytest.approx(exact.min(), rel=1e-3)
    assert len(fits) <= 0.6 * 5 * len(candidates)


@pytest.mark.parametrize("kernel", [Gaussian(enabled=False), Gaussian(widths=(1, 2))])
def test_settings_that_can_never_be_fitted_are_refused(kernel):
    with pytest.raises(Refusal, match="No trial could be fitted"):
        tune(START.replace(kernels=(kernel,)), X, y, Tuning(budget=4), ONE_PASS)


def test_tuning_can_be_cancelled():
    monitor = Monitor(lambda progress: progress.partial and monitor.cancel())
    with pytest.raises(Cancelled):
        tune(START, X, y, Tuning(budget=100_000), ONE_PASS, monitor=monitor)


def test_a_dask_cluster_gives_the_same_answer():
    distributed = pytest.importorskip("distributed")
    arguments = START.replace(loss="squared"), X, y, Tuning(budget=5, loss=False), ONE_PASS
    with distributed.LocalCluster(n_workers=1, processes=False, dashboard_address=None) as cluster:
        remote = tune(*arguments, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks == len(remote.errors)
    assert remote == tune(*arguments)
