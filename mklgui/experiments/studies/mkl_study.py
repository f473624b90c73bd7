"""Reproduces Zhang and Hu's seven rows, over many draws of the training pairs."""

from itertools import product
from typing import NamedTuple

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats, StoredIntegers
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.parallel import parallel_list
from mklgui.core.spec import Spec
from mklgui.experiments.experiment import Experiment
from mklgui.experiments.studies.leave_one_out import tuned_least_squares
from mklgui.experiments.studies.mkl_paper import CASES, LENGTH, TRAINING_PAIRS, Case
from mklgui.experiments.studies.report import Study
from mklgui.forecasting import Record
from mklgui.kernels import Gaussian
from mklgui.models.machine import fit_machine
from mklgui.models.metrics import rmse
from mklgui.models.settings import MachineSettings
from mklgui.models.validation import Validation, cross_validate

DRAWS = 20
SVR_SIGMAS = (0.5, 1.0, 1.5, 2.0, 2.5, 3.0)
METHODS = {"svr": "SVR", "mkl": "MKL-SVR", "mkl_default": "MKL-SVR, default scaling", "tuned": "Tuned"}


class Outcome(Spec):
    """One method on one series: a score for each draw, and the first draw in full."""

    rmse: StoredFloats
    support_vectors: StoredIntegers
    settings: MachineSettings
    predicted: StoredFloats

    @property
    def median(self) -> float:
        return float(np.median(self.rmse))

    @property
    def median_support(self) -> float:
        return float(np.median(self.support_vectors))


class MklRow(Spec):
    position: int
    actual: StoredFloats
    """The test part."""
    svr: Outcome
    mkl: Outcome
    mkl_default: Outcome
    tuned: Outcome

    @property
    def case(self) -> Case:
        return CASES[self.position]


class MklStudy(Study):
    title = "Zhang and Hu: chaotic time series prediction by MKL-SVR"

    rows: tuple[MklRow, ...]

    @property
    def header(self) -> tuple[str, ...]:
        return (
            "Series",
            "Method",
            "RMSE, printed",
            "RMSE, ours",
            "Lowest",
            "Highest",
            "SV, printed",
            "SV, ours",
        )

    @property
    def cells(self) -> list[tuple[str, ...]]:
        cells: list[tuple[str, ...]] = []
        for row, name in product(self.rows, METHODS):
            ours: Outcome = getattr(row, name)
            printed = row.case.printed.get(name)
            error, support = (f"{printed.rmse:.4f}", str(printed.support_vectors)) if printed else ("–", "–")
            errors = (f"{each:.2g}" for each in (ours.median, ours.rmse.min(), ours.rmse.max()))
            cells.append(
                (row.case.series, METHODS[name], error, *errors, support, f"{ours.median_support:.0f}")
            )
        return cells

    @property
    def caption(self) -> str:
        return (
            f"Ours are medians over {len(self.rows[0].mkl.rmse)} random draws of the {TRAINING_PAIRS} "
            "training pairs, with the lowest and highest RMSE among them. SV is support vectors. "
            "Tuned is a least-squares Gaussian machine, chosen by leave-one-out on the same pairs."
        )

    @property
    def findings(self) -> list[str]:
        tests = {
            "MKL-SVR has a lower median error than SVR": [r.mkl.median < r.svr.median for r in self.rows],
            "MKL-SVR has fewer support vectors than SVR": [
                r.mkl.median_support < r.svr.median_support for r in self.rows
            ],
            "At least one draw reaches the printed MKL-SVR error": [
                r.mkl.rmse.min() <= r.case.mkl.rmse for r in self.rows
            ],
            "With default scaling, the median reaches it": [
                r.mkl_default.median <= r.case.mkl.rmse for r in self.rows
            ],
            "Tuned, the median is at most half of it": [
                r.tuned.median <= r.case.mkl.rmse / 2 for r in self.rows
            ],
        }
        return [f"{claim} on {sum(held)} of {len(held)} rows." for claim, held in tests.items()]

    def records(self) -> list[dict[str, object]]:
        records = []
        for row in self.rows:
            record: dict[str, object] = {"series": row.case.series, "epsilon": row.case.epsilon}
            for name, printed in row.case.printed.items():
                record |= {f"printed_{name}_{field}": value for field, value in printed._asdict().items()}
            for name in METHODS:
                outcome: Outcome = getattr(row, name)
                record[f"{name}_rmse"] = outcome.median
                record[f"{name}_rmse_range"] = [float(outcome.rmse.min()), float(outcome.rmse.max())]
                record[f"{name}_support_vectors"] = outcome.median_support
            records.append(record)
        return records

    def experiments(self, row: int) -> dict[str, Experiment]:
        chosen, name = list(product(self.rows, METHODS))[row]
        return {METHODS[name]: chosen.case.experiment().replace(machine=getattr(chosen, name).settings)}


def reproduce_mkl(
    monitor: Monitor | None = None,
    *,
    draws: int = DRAWS,
    workers: int | None = None,
    scheduler: str | None = None,
) -> MklStudy:
    """Draw k takes its pairs with seed k, and every method gets the same pairs."""
    if draws < 1:
        raise Refusal("The study needs at least one draw.")
    jobs = [(case, draw) for draw in range(draws) for case in CASES]
    done = parallel_list(
        _run_draw,
        jobs,
        monitor,
        stage="Fitting the draws",
        workers=workers,
        scheduler=scheduler,
        so_far=_study,
    )
    return _study(dict(enumerate(done)))


def _study(done: dict[int, dict[str, "_Fit"]]) -> MklStudy:
    """From the jobs that are done, by their index. A series with no draw yet has no row."""
    rows = []
    for position, case in enumerate(CASES):
        if own := [done[index] for index in sorted(done) if index % len(CASES) == position]:
            actual = case.experiment().data.column(case.column).values[-case.test_points :]
            outcomes = {name: _outcome(actual, [fits[name] for fits in own]) for name in METHODS}
            rows.append(MklRow(position=position, actual=actual, **outcomes))
    failed = sum(not fit.converged for fits in done.values() for fit in fits.values())
    notes = (f"{failed} of the {len(done) * len(METHODS)} fits did not converge.",) if failed else ()
    return MklStudy(rows=tuple(rows), notes=notes)


class _Fit(NamedTuple):
    settings: MachineSettings
    predicted: Floats
    support_vectors: int
    converged: bool


def _run_draw(job: tuple[Case, int]) -> dict[str, _Fit]:
    case, draw = job
    experiment = case.experiment(draw)
    values, split = experiment.data.matrix([case.column]), LENGTH - case.test_points
    record = Record.of(values)
    rows, X, _ = experiment.kernel_set.problem(record.head(split))
    y, test_inputs = values[rows, 0], record.regressors(np.arange(split, LENGTH), case.embedding.lags)
    paper = experiment.machine
    methods = {
        "svr": _cross_validated_svr(paper, X, y, draw),
        "mkl": paper,
        "mkl_default": MachineSettings(kernels=paper.kernels, C=paper.C, epsilon=paper.epsilon),
        "tuned": tuned_least_squares(X, y),
    }
    fits = {}
    for name, settings in methods.items():
        machine = fit_machine(settings, X, y)
        fits[name] = _Fit(settings, machine.predict(test_inputs), len(machine.support), machine.converged)
    return fits


def _cross_validated_svr(paper: MachineSettings, X: Floats, y: Floats, seed: int) -> MachineSettings:
    def error(settings: MachineSettings) -> float:
        return rmse(y, cross_validate(settings, X, y, Validation(folds=5, repeats=1), seed).predicted)

    return min((paper.replace(kernels=(Gaussian(sigma=sigma),)) for sigma in SVR_SIGMAS), key=error)


def _outcome(actual: Floats, fits: list[_Fit]) -> Outcome:
    return Outcome(
        rmse=np.array([rmse(actual, fit.predicted) for fit in fits]),
        support_vectors=np.array([fit.support_vectors for fit in fits]),
        settings=fits[0].settings,
        predicted=fits[0].predicted,
    )
