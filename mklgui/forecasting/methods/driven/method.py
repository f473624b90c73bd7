"""A driven machine's settings, and how they are fitted."""

from functools import partial
from typing import Literal

import numpy as np
from pydantic import NonNegativeInt

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import setting
from mklgui.forecasting.folds import Folds
from mklgui.forecasting.framing import Frame
from mklgui.forecasting.method import BlockMethod
from mklgui.forecasting.methods.driven.features import Features, polynomial_terms
from mklgui.forecasting.methods.driven.fitting import Fit, fit_runs
from mklgui.forecasting.methods.driven.lags import Lags, cut, steady_inputs
from mklgui.forecasting.methods.driven.recursion import Recursion
from mklgui.forecasting.methods.driven.rule import DrivenRule, Shocks
from mklgui.forecasting.record import Record
from mklgui.forecasting.rule import Rule
from mklgui.kernels import Gaussian
from mklgui.kernels.distances import farthest_points
from mklgui.kernels.inspection import spread_rows
from mklgui.models.gaussian_process import Prior, maximise_evidence

_MOST_WEIGHTS = 1200
_SELECTION_ROWS, _MOST_PRODUCTS = 5000, 100
_WIDTH_ROWS, _WIDTH_STEPS = 450, 12
_RANGES_BEYOND = 10
_SATURATED = 0.005, 5
"""A series saturates at its extreme if this share of its rows, and this many, stay at exactly that value."""
_ROWS_FOR_EACH = 3
"""For each regressor, and each kernel point. A fit through every row would show no doubt."""
_RUNS_IN_SERIES, _LONGEST_RUN = 9, 300


class DrivenMachine(BlockMethod):
    label = "Driven machine"
    type: Literal["driven"] = "driven"
    span: int = setting(4, "Window", "How many of its own past rows it sees.", ge=1, le=500, usual=(1, 50))
    means: int = setting(
        4, "Cut into", "The window is cut into this many means, which grow longer with age.", ge=1, le=50
    )
    input_span: int = setting(
        12, "Input window", "How many rows of each known input it sees.", ge=1, le=5000, usual=(1, 200)
    )
    input_means: int = setting(6, "Inputs cut into", "Likewise for each known input.", ge=1, le=50)
    delays: tuple[NonNegativeInt, ...] = setting(
        (), "Dead times", "For each known input, the rows that pass before it acts. Empty is none."
    )
    degree: int = setting(
        1, "Degree", "Products of up to this many factors are added where they help.", ge=1, le=5
    )
    points: int = setting(
        40, "Kernel points", "The Gaussian kernel's inducing points. 0 leaves it out.", ge=0, le=500
    )
    width: float | None = setting(
        2.0,
        "Kernel width",
        "In typical distances between windows. Raise it for a smoother fit.",
        gt=0,
        usual=(0.3, 10),
        log=True,
        labels=("Learned, with its axes",),
    )
    steps: int = setting(
        100,
        "Fitted steps",
        "It is fitted to free runs this long. Use 1 for a chaotic series.",
        ge=1,
        le=2000,
        usual=(1, 300),
        log=True,
    )

    def folds(self, record: Record) -> Folds:
        """Long blocks, since its errors settle only once the start has been forgotten."""
        blocked = partial(Folds.blocked, record, self.framing, _RUNS_IN_SERIES, _LONGEST_RUN)
        return record.remember(("long folds", self.framing), blocked)

    def learn_by_fold(
        self, record: Record, frame: Frame, folds: Folds, monitor: Monitor
    ) -> tuple[Rule, Rule]:
        rule, fit = record.remember(self, partial(self._learn, record, monitor))
        return rule, rule.replace(weights=fit.without(folds.blocks()))

    def _learn(self, record: Record, monitor: Monitor) -> tuple[DrivenRule, Fit]:
        lags = self._lags(record)
        if len(rows := lags.rows(record)) < _ROWS_FOR_EACH * (lags.count + 1):
            raise Refusal(
                f"Too few rows follow a window of {lags.window}. Use shorter windows, or fewer means.", "span"
            )
        X, changes = _examples(lags, record, spread_rows(rows, _SELECTION_ROWS))
        features = self._features(X, changes, monitor)
        if features.count * record.channels > _MOST_WEIGHTS:
            raise Refusal(
                f"This machine would have {features.count * record.channels:,} weights, and the limit is "
                f"{_MOST_WEIGHTS:,}. Use fewer columns, means or kernel points.",
                "points",
            )
        limits, saturates = _limits(record.values)
        recursion = Recursion(lags=lags, features=features, limits=limits)
        fit = fit_runs(recursion, record, self.steps, monitor)
        latest = rows[-_SELECTION_ROWS:]
        predicted = recursion.run(record.start(latest, lags.window, 1), fit.weights[None]).paths[:, 0]
        doubts = fit.without(fit.parts())
        rule = DrivenRule(
            recursion=recursion,
            weights=fit.weights[None],
            doubts=doubts - doubts.mean(axis=0),
            shocks=Shocks.of(predicted, record.values[latest] - predicted),
            extent=np.array([X.min(axis=0), X.max(axis=0)]),
            saturates=saturates,
            steps=fit.start.steps,
            ridge=fit.ridge,
        )
        return rule, fit

    def _lags(self, record: Record) -> Lags:
        steady = steady_inputs(record)
        delays = (*self.delays, *[0] * len(steady))
        inputs = (
            cut(0, 1, 1) if is_steady else cut(delay, self.input_span, self.input_means)
            for is_steady, delay in zip(steady, delays, strict=False)
        )
        return Lags(channels=record.channels, values=cut(1, self.span, self.means), inputs=tuple(inputs))

    def _features(self, X: Floats, changes: Floats, monitor: Monitor) -> Features:
        metric = np.eye(X.shape[1]) / ((self.width or 1) * np.sqrt(X.shape[1]))
        if self.points and self.width is None:
            some = spread_rows(np.arange(len(X)), _WIDTH_ROWS)
            prior = Prior(kernel=Gaussian().with_metric(metric), ridge=1e-3)
            for mixing in False, True:
                prior = maximise_evidence(
                    prior, X[some], changes[some], _WIDTH_STEPS, monitor, mixing=mixing
                ).prior
            metric = prior.metric
        centres = (
            X[farthest_points(X @ metric, min(self.points, len(X) // _ROWS_FOR_EACH))]
            if self.points
            else X[:0]
        )
        terms = polynomial_terms(X, changes, self.degree, _MOST_PRODUCTS)
        return Features(terms=terms, centres=centres, metric=metric)


def _examples(lags: Lags, record: Record, rows: np.ndarray) -> tuple[Floats, Floats]:
    """Each row's regressors, and its change from the row before."""
    start = record.start(rows, lags.window, 1)
    X = np.hstack([lags.of_values(start.histories[:, -lags.span :]), lags.of_inputs(start.inputs, 1)[:, 0]])
    return X, record.values[rows] - start.histories[:, -1]


def _limits(values: Floats) -> tuple[Floats, bool]:
    """Where runs are held: at an extreme that the series sticks at, and otherwise far outside its range."""
    extremes = np.array([np.nanmin(values, axis=0), np.nanmax(values, axis=0)])
    at_extreme = values[:, None] == extremes
    stays = (at_extreme[1:] & at_extreme[:-1]).sum(axis=0)
    saturated = stays >= max(_SATURATED[0] * len(values), _SATURATED[1])
    far = extremes + _RANGES_BEYOND * np.ptp(extremes, axis=0) * [[-1], [1]]
    return np.where(saturated, extremes, far), bool(saturated.any())
