"""Forecasts that are a weighted sum of earlier values: persistence, seasons and autoregression."""

from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats, Integers, StoredFloats, StoredIntegers
from mklgui.core.memory import cached_property
from mklgui.core.monitor import Monitor
from mklgui.core.qr import triangle_of
from mklgui.core.spec import setting
from mklgui.dynamics.embedding import delay_vectors
from mklgui.forecasting.backtest import best_of
from mklgui.forecasting.method import Choice, Method
from mklgui.forecasting.record import NO_LAGS, Record
from mklgui.forecasting.report import Formula, Report, Units, latex_name, linear_formula
from mklgui.forecasting.residuals import Residuals
from mklgui.forecasting.rule import Rule
from mklgui.forecasting.series import LONG_PERIOD, drifts, spread_of, strongest_period
from mklgui.forecasting.start import Runs, Start
from mklgui.forecasting.stepping import iterate

_MOST_REGRESSORS = 96
_MOST_ROWS = 8000


class LinearRule(Rule):
    type: Literal["linear"] = "linear"
    name: str
    lags: StoredIntegers
    input_lags: StoredIntegers = NO_LAGS
    coefficients: StoredFloats
    """Shaped (regressors, channels), and applied to the values less `centre`, and then to the inputs."""
    centre: StoredFloats
    intercept: StoredFloats
    largest_step: StoredFloats | None = None
    """No forecast moves further in one step, so none can grow faster than a straight line."""
    residuals: Residuals | None = None

    @property
    def label(self) -> str:
        return self.name

    @property
    def window(self) -> int:
        return int(self.lags.max())

    @property
    def cost(self) -> int:
        return 100 + self.window

    @cached_property
    def _centres(self) -> Floats:
        """One for each regressor. Those of the inputs are 0."""
        centres = np.tile(self.centre, len(self.lags))
        return np.pad(centres, (0, len(self.coefficients) - len(centres)))

    def predict(self, regressors: Floats) -> Floats:
        return np.asarray((regressors - self._centres) @ self.coefficients + (self.intercept + self.centre))

    def with_residuals(self, record: Record) -> "LinearRule":
        rows = record.usable_rows(self.lags, self.input_lags)[-_MOST_ROWS:]
        if not len(rows):
            return self
        predicted = self.predict(X := record.regressors(rows, self.lags, self.input_lags))
        windows = X[:, : len(self.lags) * record.channels]
        return self.replace(residuals=Residuals.of(predicted, windows, record.values[rows] - predicted))

    def launch(self, start: Start) -> Runs:
        largest = np.inf if self.largest_step is None else self.largest_step
        limit = start.copied(np.maximum(largest, 2 * np.ptp(start.histories, axis=1)))

        def limited(regressors: Floats) -> Floats:
            last = regressors[:, : len(self.centre)]
            return np.minimum(np.maximum(self.predict(regressors), last - limit), last + limit)

        paths = iterate(start, self.lags, self.input_lags, limited, self.residuals)
        if start.samples:
            return Runs(paths)
        moves = np.abs(np.diff(paths, axis=1, prepend=start.histories[:, -1:]))
        return Runs(paths, (moves / (limit[:, None] + 1e-300)).max(axis=2) >= 1 - 1e-9)

    def report(self, units: Units) -> Report:
        def term(name: str, lag: int) -> Formula:
            time = f"t−{lag}" if lag else "t"
            return Formula(f"{name}({time})", f"{latex_name(name)}_{{{time.replace('−', '-')}}}")

        parts = (self.lags, units.names), (self.input_lags, units.inputs)
        terms = [Formula("", ""), *(term(n, lag) for lags, names in parts for lag in lags for n in names)]
        constants = self.predict(np.zeros((1, len(self.coefficients))))[0]
        formulas = (
            linear_formula(term(name, 0), [constant, *weights], terms)
            for name, constant, weights in zip(units.names, constants, self.coefficients.T, strict=True)
        )
        return Report(self.name, "Each value is a weighted sum of earlier ones.", tuple(formulas))


class Persistence(Method):
    label = "Persistence"
    baseline = repeats = True
    type: Literal["persistence"] = "persistence"

    def learn(self, record: Record, monitor: Monitor) -> Rule:
        return _repeating(record, 1)


class Seasonal(Method):
    label = "Seasonal persistence"
    baseline = repeats = True
    type: Literal["seasonal"] = "seasonal"
    period: int | None = setting(
        None, "Period", "How many rows are repeated.", ge=1, labels=("The strongest",)
    )

    def choose(self, record: Record, monitor: Monitor) -> Choice:
        return Choice(self.replace(period=self.period or _period(self.framing.frame(record)[1])))

    def learn(self, record: Record, monitor: Monitor) -> Rule:
        return _repeating(record, self.period or 1)


class Autoregression(Method):
    label = "Linear autoregression"
    baseline = linear = True
    type: Literal["autoregression"] = "autoregression"
    most_lags: int = setting(
        _MOST_REGRESSORS,
        "Most lags",
        "The order is the best up to this, by the Hannan-Quinn criterion. With 0 it gives the mean.",
        ge=0,
        le=_MOST_REGRESSORS,
    )
    season: int | None = setting(
        None,
        "Season",
        "A cycle too long for the lags, in rows, or 0. Automatic also tries modelling the changes.",
        ge=0,
        labels=("Automatic",),
    )

    def choose(self, record: Record, monitor: Monitor) -> Choice:
        if self.season is not None:
            return Choice(self)
        framed = self.framing.frame(record)[1]
        candidates = [plain := self.replace(season=0)]
        if not self.framing.difference and drifts(framed.values):
            candidates.append(plain.replace(framing=self.framing.replace(difference=1)))
        if (period := _period(framed)) > LONG_PERIOD:
            candidates.append(self.replace(season=period))
        return Choice(best_of(candidates, record, monitor))

    def learn(self, record: Record, monitor: Monitor) -> Rule:
        channels, table = record.channels, np.hstack([record.values, record.inputs])
        centre, spread = np.nanmean(table, axis=0), spread_of(table)
        table = (table - centre) / spread
        scaled = Record(table[:, :channels], table[:, channels:], record.starts)
        order, seasonal, weights, intercept = _least_squares(scaled, self.most_lags, self.season or None)
        weights = weights / spread[:, None] * spread[:channels]
        lags = np.union1d(np.arange(1, max(order, 1) + 1), seasonal)
        known = weights[:order, channels:].reshape(-1, channels)
        name = f"with a season of {self.season}" if len(seasonal) else f"of order {order}"
        mean = "A steady change" if self.framing.difference else "The mean"
        return LinearRule(
            name=f"Linear autoregression {name}" if order or len(seasonal) else mean,
            lags=lags,
            input_lags=np.arange(order) if record.inputs.shape[1] else NO_LAGS,
            coefficients=np.vstack([weights[lags - 1, :channels].reshape(-1, channels), known]),
            centre=centre[:channels],
            intercept=intercept * spread[:channels] - np.tile(centre[channels:], order) @ known,
            largest_step=np.nanmax(record.values, axis=0) - np.nanmin(record.values, axis=0),
        ).with_residuals(record)


def _repeating(record: Record, period: int) -> LinearRule:
    channels = record.channels
    return LinearRule(
        name="Persistence" if period == 1 else f"Seasonal persistence, period {period}",
        lags=np.array([period]),
        coefficients=np.eye(channels),
        centre=np.zeros(channels),
        intercept=np.zeros(channels),
    ).with_residuals(record)


def _period(record: Record) -> int:
    return min(strongest_period(record.values), max(int(record.lengths.max()) - 1, 1))


def _seasonal_lags(lengths: Integers, period: int | None) -> Integers:
    """Lags around the same time in as many cycles, up to three, as leave most of the rows usable."""
    if period is not None:
        around = np.unique(np.linspace(-period / 24, period / 24, 21).round().astype(np.int64))
        for cycles, share in (3, 0.75), (2, 0.75), (1, 0.3):
            lags = (period * np.arange(1, cycles + 1)[:, None] + around).ravel()
            if np.count_nonzero(lengths > lags[-1]) > share * np.count_nonzero(lengths):
                return lags
    return NO_LAGS


def _least_squares(record: Record, most: int, period: int | None) -> tuple[int, Integers, Floats, Floats]:
    """The best order, the seasonal lags, weights shaped (lags, columns, channels), and the intercept.

    One QR factorisation holds the fit of every order, since each order's regressors include the last's.
    A season adds the mean level at the same time in the last few cycles.
    """
    series, lengths, channels = record.values, record.lengths, record.channels
    # An input may act on the value in its own row, so it stands beside the value before.
    table = np.hstack([series, np.roll(record.inputs, -1, axis=0)])
    columns, seasonal = table.shape[1], _seasonal_lags(lengths, period)
    reach = int(seasonal.max(initial=0))
    most, fewest = min(most, max(1, _MOST_REGRESSORS // columns)), np.count_nonzero(lengths > reach) // 3
    while most and np.count_nonzero(lengths > max(most, reach)) < max(3 * most * columns, fewest):
        most -= 1
    rows = record.rows_after(max(most, reach))[-_MOST_ROWS:]
    fixed = [np.ones((len(rows), 1))] + ([series[rows[:, None] - seasonal].mean(axis=1)] if reach else [])
    first = sum(part.shape[1] for part in fixed)
    recent = delay_vectors(table, rows, np.arange(1, most + 1))
    factor = triangle_of(np.hstack([*fixed, recent, series[rows]]))
    sizes = first + columns * np.arange(most + 1)
    unexplained = np.array([(factor[size:, -channels:] ** 2).sum(axis=0) for size in sizes]) / len(rows)
    penalty = 2 * np.log(np.log(len(rows) + 16)) * sizes / np.maximum(len(rows) - sizes - 1, 1)
    order = int(np.argmin(np.log(unexplained + 1e-26).mean(axis=1) + penalty))
    size = sizes[order]
    solution = np.linalg.lstsq(factor[:size, :size], factor[:size, -channels:], rcond=1e-13)[0]
    weights = np.zeros((max(order, reach, 1), columns, channels))
    weights[:order] = solution[first:].reshape(-1, columns, channels)
    if reach:
        weights[seasonal - 1, :channels] += solution[1:first] / len(seasonal)
    return order, seasonal, weights, solution[0]
