"""Auto: the best of a kernel search and the baselines, with the errors of its held-out free runs."""

from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.parallel import core_count
from mklgui.core.threads import one_blas_thread
from mklgui.dynamics import Embedding
from mklgui.forecasting.automatic.contest import Contest, Entry
from mklgui.forecasting.automatic.design import windows
from mklgui.forecasting.automatic.editing import as_settings
from mklgui.forecasting.automatic.ensemble import Ensemble
from mklgui.forecasting.automatic.frame import Frame
from mklgui.forecasting.automatic.predictors import EnsemblePredictor, FlowPredictor
from mklgui.forecasting.automatic.search import search
from mklgui.forecasting.automatic.workshop import Trial, Workshop
from mklgui.forecasting.baselines import BASELINES, Baseline, best_recipe
from mklgui.forecasting.horizon import HorizonErrors
from mklgui.forecasting.kernel_predictor import KernelPredictor
from mklgui.forecasting.linear import repeat
from mklgui.forecasting.predictor import USUAL_HISTORY, Predictor
from mklgui.forecasting.series import check_series, complete, gap_notes
from mklgui.kernels.inspection import spread_rows
from mklgui.models.settings import MachineSettings

_MOST_ROWS = 500_000
_MOST_KERNEL_ROWS = 20_000
_MOST_THREADS = 4
_LEAST_NOISE = 1e-4
"""A smaller misfit is as likely to be the model's error as the instrument's."""
_SAFE_LEAD = 0.2
"""Tuning an SVR is slow, so it joins the baselines only where the kernels lead the rest by less."""
_EXACT = 1e-7
"""A baseline whose free runs keep errors this small makes the kernel search needless."""

Chosen = EnsemblePredictor | FlowPredictor | Baseline


class AutoModel(Predictor):
    type: Literal["auto"] = "auto"
    chosen: Annotated[Chosen, Field(discriminator="type")]
    weights: StoredFloats
    """The mean share of each of `kernel_labels` in a step of the forecast."""
    errors: HorizonErrors
    """Of free runs that were held out inside the training values."""
    persistence_errors: HorizonErrors
    notes: tuple[str, ...] = ()
    runner_up: tuple[Embedding, MachineSettings] | None = None
    """The editor cannot hold equations of motion. Where they were chosen, it gets the best ensemble."""

    @property
    def label(self) -> str:
        return "Auto"

    @property
    def description(self) -> str:
        return _described(self.chosen)

    @property
    def kernel_labels(self) -> tuple[str, ...]:
        return (self.chosen.label,) if isinstance(self.chosen, Baseline) else self.chosen.parts

    @property
    def window(self) -> int:
        return self.chosen.window

    @property
    def shortest_window(self) -> int:
        return self.chosen.shortest_window

    @property
    def direct_window(self) -> int:
        return self.chosen.direct_window

    def run(self, histories: Floats, steps: int, monitor: Monitor | None = None) -> Floats:
        with one_blas_thread():
            return self.chosen.run(histories, steps, monitor)

    def editable(self) -> tuple[Embedding, MachineSettings]:
        """The nearest single machine: the kernels and per-lag widths, without the ensemble or its filter."""
        if isinstance(self.chosen, EnsemblePredictor):
            return as_settings(self.chosen, self.weights)
        if isinstance(self.chosen, KernelPredictor):
            return self.chosen.embedding, self.chosen.machines[0].settings
        if self.runner_up is None:
            raise Refusal(f"Auto chose a baseline ({self.chosen.label}), so there are no kernels to edit.")
        return self.runner_up


def _described(chosen: Chosen) -> str:
    return BASELINES["tuned-svr"] if isinstance(chosen, KernelPredictor) else chosen.label


def fit_auto(values: Floats, seed: int = 0, monitor: Monitor | None = None) -> AutoModel:
    """Fit to `values`, shaped (rows, channels). Reports each better model; a cancel returns the last."""
    monitor = monitor or Monitor()
    check_series(values)
    if seed < 0:
        raise Refusal(f"The seed must not be negative, but it is {seed}.", "seed")
    with one_blas_thread(), ThreadPoolExecutor(min(core_count(), _MOST_THREADS)) as threads:
        fit = _AutoFit(values, seed, threads, monitor)
        try:
            return fit.run()
        except Cancelled:
            if fit.best is None:
                raise
            return fit.best.replace(notes=(*fit.best.notes, "The search was stopped early."))


class _AutoFit:
    def __init__(self, values: Floats, seed: int, threads: ThreadPoolExecutor, monitor: Monitor) -> None:
        values = values[: np.flatnonzero(complete(values))[-1] + 1][-_MOST_ROWS:]
        self._frame = frame = Frame.learn(values)
        self._values = values[-frame.rows_for(_MOST_KERNEL_ROWS) :]
        self._monitor = monitor
        longest = int(np.clip(USUAL_HISTORY // frame.stride - frame.differenced, 16, 50))
        self._shop = Workshop(frame.apply(self._values), longest, seed, threads, monitor.child())
        self._contest = Contest(self._values, frame, self._shop.folds)
        self._persistence = self._contest.baseline(repeat)
        self._baselines = [self._persistence]
        self._trials: list[Trial] = []
        self.best: AutoModel | None = None

    def run(self) -> AutoModel:
        contest = self._contest
        self._monitor.report("Trying the baselines", 0.0)
        self._add_baselines("seasonal", "autoregression")
        winner = contest.best_baseline(self._baselines)
        if contest.errors(winner).nrmse.max() > _EXACT:
            winner = self._search()
        self._publish(winner, contest.full_errors(winner, self._persistence), "Done", 1.0)
        assert self.best is not None
        return self.best

    def _add_baselines(self, *names: str) -> None:
        def enter(name: str) -> Entry:
            return self._contest.baseline(best_recipe(name, self._values, self._shop.monitor))

        self._baselines += self._shop.map(enter, names)

    def _search(self) -> Entry:
        shop, contest = self._shop, self._contest
        leader: Trial | None = None
        for stage, fraction, trials in search(shop, self._frame.scaler.apply(np.zeros(1))):
            self._trials += trials
            best = min([leader, *trials] if leader else trials, key=shop.loss)
            if best is leader:
                self._monitor.report(stage, fraction)
                continue
            if leader is None:
                shop.shorten_runs(best)
            leader, found = best, contest.found(best)
            winner = contest.winner(contest.best_baseline(self._baselines), found, shop.steps)
            self._publish(
                winner, (contest.errors(winner), contest.errors(self._persistence)), stage, fraction
            )
        self._add_baselines("neighbours")
        lead = contest.gains(contest.best_baseline(self._baselines), found, shop.steps).mean()
        if lead < _SAFE_LEAD and self._values.shape[1] == 1:
            self._monitor.report("Trying a tuned SVR", 0.95)
            self._add_baselines("tuned-svr")
        return contest.winner(contest.best_baseline(self._baselines), found, shop.steps)

    def _publish(
        self, winner: Entry, errors: tuple[HorizonErrors, HorizonErrors], stage: str, fraction: float
    ) -> None:
        chosen, weights, runner_up = winner.predictor, np.ones(1), None
        if isinstance(chosen, EnsemblePredictor):
            weights = self._shares(chosen.ensemble)
        elif isinstance(chosen, FlowPredictor):
            weights, runner_up = chosen.flow.shares(), self._best_ensemble()
        self.best = AutoModel(
            chosen=chosen,
            weights=weights,
            errors=errors[0],
            persistence_errors=errors[1],
            notes=self._notes(chosen),
            runner_up=runner_up,
        )
        self._monitor.report(stage, fraction, self.best)

    def _shares(self, ensemble: Ensemble) -> Floats:
        rows = spread_rows(self._shop.rows(ensemble.lags), 100)
        return ensemble.shares(windows(self._shop.values, rows, ensemble.lags))

    def _best_ensemble(self) -> tuple[Embedding, MachineSettings]:
        ranked = (trial.model for trial in sorted(self._trials, key=self._shop.loss))
        ensemble = next(model for model in ranked if isinstance(model, Ensemble))
        return as_settings(EnsemblePredictor(frame=self._frame, ensemble=ensemble), self._shares(ensemble))

    def _notes(self, chosen: Chosen) -> tuple[str, ...]:
        notes = gap_notes(self._values)
        if isinstance(chosen, Baseline):
            name = _described(chosen)
            name = name[0].lower() + name[1:]
            return (*notes, f"Nothing in the search clearly beat a baseline, so Auto uses it: {name}.")
        if self._frame.stride > 1:
            notes.append(
                f"The series is finely sampled, so Auto steps by {self._frame.stride} rows and interpolates."
            )
        if self._frame.differenced:
            notes.append("The level drifts, so Auto forecasts the changes and adds them up.")
        noise = (chosen.flow if isinstance(chosen, FlowPredictor) else chosen.ensemble).noise
        if noise is not None and (share := float(np.sqrt(noise.mean()))) > _LEAST_NOISE:
            notes.append(
                f"Auto found measurement noise of about {100 * share:.2g}% of the spread, and filters it out."
            )
        return tuple(notes)
