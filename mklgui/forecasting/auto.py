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
from mklgui.forecasting.automatic.frame import EnsemblePredictor, Frame
from mklgui.forecasting.automatic.search import search
from mklgui.forecasting.automatic.workshop import Trial, Workshop
from mklgui.forecasting.baselines import Baseline, best_recipe
from mklgui.forecasting.horizon import HorizonErrors
from mklgui.forecasting.predictor import Predictor, complete
from mklgui.forecasting.series import check_series
from mklgui.models.settings import MachineSettings

_MOST_ROWS = 500_000
_MOST_KERNEL_ROWS = 20_000
_MOST_THREADS = 4
_EXACT = 1e-7
"""A baseline whose free runs keep errors this small makes the kernel search needless."""


class AutoModel(Predictor):
    type: Literal["auto"] = "auto"
    chosen: Annotated[EnsemblePredictor | Baseline, Field(discriminator="type")]
    weights: StoredFloats
    """The mean share of each of `kernel_labels` in a step of the forecast."""
    errors: HorizonErrors
    """Of free runs that were held out inside the training values."""
    persistence_errors: HorizonErrors
    notes: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return "Auto"

    @property
    def description(self) -> str:
        return self.chosen.label

    @property
    def kernel_labels(self) -> tuple[str, ...]:
        if isinstance(self.chosen, EnsemblePredictor):
            return tuple(member.label for member in self.chosen.ensemble.members)
        return (self.chosen.label,)

    @property
    def window(self) -> int:
        return self.chosen.window

    @property
    def shortest_window(self) -> int:
        return self.chosen.shortest_window

    @property
    def direct_window(self) -> int:
        return self.chosen.direct_window

    def run(self, histories: Floats, steps: int) -> Floats:
        with one_blas_thread():
            return self.chosen.run(histories, steps)

    def editable(self) -> tuple[Embedding, MachineSettings]:
        """The nearest single machine: the kernels and per-lag widths, without the ensemble or its filter."""
        chosen = self.chosen
        if not isinstance(chosen, EnsemblePredictor):
            raise Refusal(f"Auto chose a baseline ({chosen.label}), so there are no kernels to edit.")
        return as_settings(chosen, self.weights)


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
        # Windows stay within 100 of the series' own rows where they can, so short histories can be continued.
        longest = int(np.clip(100 // frame.stride - frame.differenced, 16, 50))
        self._shop = Workshop(frame.apply(self._values), longest, seed, threads, monitor.child())
        self._contest = Contest(self._values, frame, self._shop.folds)
        self._baselines: list[Entry] = []
        self.best: AutoModel | None = None

    def run(self) -> AutoModel:
        contest = self._contest
        self._monitor.report("Trying the baselines", 0.0)
        self._add_baselines("persistence", "seasonal", "autoregression")
        winner = contest.best_baseline(self._baselines)
        if contest.errors(winner).nrmse.max() > _EXACT:
            winner = self._search()
        self._publish(winner, contest.full_errors(winner, self._baselines[0]), "Done", 1.0)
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
            best = min([leader, *trials] if leader else trials, key=shop.loss)
            if best is leader:
                self._monitor.report(stage, fraction)
                continue
            if leader is None:
                shop.shorten_runs(best)
            leader, kernels = best, contest.kernels(best)
            winner = contest.winner(contest.best_baseline(self._baselines), kernels, shop.steps)
            self._publish(
                winner, (contest.errors(winner), contest.errors(self._baselines[0])), stage, fraction
            )
        self._add_baselines("neighbours")
        return contest.winner(contest.best_baseline(self._baselines), kernels, shop.steps)

    def _publish(
        self, winner: Entry, errors: tuple[HorizonErrors, HorizonErrors], stage: str, fraction: float
    ) -> None:
        chosen, weights = winner.predictor, np.ones(1)
        if isinstance(chosen, EnsemblePredictor):
            lags, rows = chosen.ensemble.lags, self._shop.rows(chosen.ensemble.lags)
            inputs = windows(self._shop.values, rows[:: 1 + len(rows) // 100], lags)
            weights = chosen.ensemble.shares(inputs)
        self.best = AutoModel(
            chosen=chosen,
            weights=weights,
            errors=errors[0],
            persistence_errors=errors[1],
            notes=self._notes(chosen),
        )
        self._monitor.report(stage, fraction, self.best)

    def _notes(self, chosen: EnsemblePredictor | Baseline) -> tuple[str, ...]:
        notes = []
        if missing := np.count_nonzero(np.isnan(self._values).any(axis=1)):
            notes.append(f"Training windows that touch a gap were left out ({missing:,} missing).")
        if not isinstance(chosen, EnsemblePredictor):
            name = chosen.label[0].lower() + chosen.label[1:]
            return (*notes, f"No kernel machine clearly beat a baseline, so Auto uses it: {name}.")
        if self._frame.stride > 1:
            notes.append(
                f"The series is finely sampled, so Auto steps by {self._frame.stride} rows and interpolates."
            )
        if self._frame.differenced:
            notes.append("The level drifts, so Auto forecasts the changes and adds them up.")
        if chosen.ensemble.noise is not None:
            share = float(np.sqrt(chosen.ensemble.noise.mean()))
            notes.append(
                f"Auto found measurement noise of about {100 * share:.2g}% of the spread, and filters it out."
            )
        return tuple(notes)
