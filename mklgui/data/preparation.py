"""Steps between the data and the model, and the way back to the original units."""

from itertools import accumulate

import numpy as np

from mklgui.core.arrays import Floats, Integers, StoredFloats
from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec, setting
from mklgui.data.dataset import Dataset
from mklgui.data.time_axis import quantity


class Transform(Spec):
    """Logarithm, then differences, then a trend taken away. Row 0 is always the series' row 0."""

    log: bool = False
    difference: int = 0
    trend: StoredFloats | None = None
    """Each channel's value at row 0 and its slope, with shape (2, channels)."""

    def apply(self, values: Floats) -> Floats:
        """The series as the model sees it: of the same shape, and NaN where it is undefined."""
        levels = self._levels(values)
        if lag := self.difference:
            levels = levels - self._earlier(levels, np.arange(len(levels)) - lag)
        return levels - self._trend_at(np.arange(len(levels)))

    def restore(self, path: Floats, observed: Floats, origin: int) -> Floats:
        """A free run that starts at row `origin`, in original units. Uses only `observed[:origin]`."""
        levels = path + self._trend_at(origin + np.arange(len(path)))
        if lag := self.difference:
            for phase in range(min(lag, len(path))):
                before = observed[:origin][(origin + phase) % lag :: lag]
                levels[phase::lag] = _last_known(self._levels(before)) + np.cumsum(levels[phase::lag], axis=0)
        return self._original(levels)

    def restore_each(self, predicted: Floats, observed: Floats, rows: Integers) -> Floats:
        """One-step predictions of `rows`, in original units. Each builds on what was observed before it."""
        rows = np.asarray(rows, np.int64)
        levels = predicted + self._trend_at(rows)
        if self.difference:
            levels = levels + self._levels(self._earlier(observed, rows - self.difference))
        return self._original(levels)

    def _levels(self, values: Floats) -> Floats:
        return np.log(np.where(values > 0, values, np.nan)) if self.log else np.asarray(values, np.float64)

    def _original(self, levels: Floats) -> Floats:
        # A run that has drifted off must still come back finite.
        return np.exp(np.minimum(levels, 700.0)) if self.log else levels

    def _trend_at(self, rows: Integers) -> Floats | float:
        return 0.0 if self.trend is None else self.trend[0] + np.outer(rows, self.trend[1])

    @staticmethod
    def _earlier(values: Floats, rows: Integers) -> Floats:
        found = np.full((len(rows), values.shape[1]), np.nan)
        exists = (rows >= 0) & (rows < len(values))
        found[exists] = values[rows[exists]]
        return found


class Preparation(Spec):
    """The data itself is never changed, so switching a step off undoes it."""

    first: int = setting(1, "First row", "Rows before this one are left out, such as a transient.", ge=1)
    last: int | None = setting(None, "Last row", "Rows after this one are left out.", ge=1, labels=("End",))
    downsample: int = setting(
        1, "Keep every", "Keeps every nth row. Raise it if the series is very finely sampled.", ge=1
    )
    log: bool = setting(
        False, "Logarithm", "Models the logarithm, for a positive series whose swings grow with its level."
    )
    difference: int = setting(
        0,
        "Difference",
        "Models the change over this many rows: 1 removes a drift, and 12 a yearly cycle in monthly data. "
        "0 is off.",
        ge=0,
    )
    detrend: bool = setting(
        False, "Detrend", "Takes away a straight line fitted to the training rows, and adds it back after."
    )

    def describe(self) -> tuple[str, ...]:
        """The steps in use, in the order in which they apply."""
        steps = {
            f"rows {self.first} to {self.last or 'the end'}": self.first > 1 or self.last is not None,
            f"one row in {self.downsample}": self.downsample > 1,
            "logarithm": self.log,
            f"difference over {quantity(self.difference, 'row')}": self.difference > 0,
            "trend removed": self.detrend,
        }
        return tuple(step for step, used in steps.items() if used)

    def select(self, dataset: Dataset) -> Dataset:
        """Each recording cropped and downsampled, with the times and the exponent to match."""
        if self.first > (shortest := min(map(len, dataset.spans))):
            where = " in the shortest recording" * (len(dataset.starts) > 1)
            raise Refusal(f"The first row is {self.first}, but there are only {shortest}{where}.", "first")
        if self.last is not None and self.last < self.first:
            raise Refusal(f"The last row, {self.last}, comes before the first, {self.first}.", "last")
        spans = [span[self.first - 1 : self.last : self.downsample] for span in dataset.spans]
        *starts, rows = accumulate(map(len, spans), initial=0)
        if rows == len(dataset):
            return dataset
        kept = np.concatenate([np.arange(span.start, span.stop, span.step) for span in spans])
        exponent = dataset.lyapunov_per_step
        return dataset.replace(
            columns=tuple(column.replace(values=column.values[kept]) for column in dataset.columns),
            time=dataset.time.sliced(spans[-1].start - starts[-1] * self.downsample, self.downsample),
            starts=tuple(starts),
            lyapunov_per_step=None if exponent is None else exponent * self.downsample,
        )

    def learn(self, training_values: Floats) -> Transform:
        """The transform for training rows of shape (rows, channels), which begin at the series' row 0."""
        if self.log and (count := np.count_nonzero(training_values <= 0)):
            raise Refusal(
                f"The logarithm needs positive values, but {count} of the training values "
                f"{'is' if count == 1 else 'are'} zero or negative. Switch it off, or crop them out.",
                "log",
            )
        if self.difference >= len(training_values):
            raise Refusal(
                f"A difference over {self.difference} rows leaves none of the {len(training_values)} "
                "training rows.",
                "difference",
            )
        transform = Transform(log=self.log, difference=self.difference)
        if not self.detrend:
            return transform
        lines = [_line_through(channel) for channel in transform.apply(training_values).T]
        return transform.replace(trend=np.column_stack(lines))


def _last_known(values: Floats) -> Floats:
    """Each channel's latest value that is not missing."""
    known = (channel[~np.isnan(channel)] for channel in values.T)
    return np.array([channel[-1] if len(channel) else np.nan for channel in known])


def _line_through(values: Floats) -> tuple[float, float]:
    rows = np.flatnonzero(np.isfinite(values))
    if len(rows) < 2:
        raise Refusal("A trend needs at least two training values.", "detrend")
    centred, level = rows - rows.mean(), values[rows].mean()
    slope = centred @ (values[rows] - level) / (centred @ centred)
    return level - slope * rows.mean(), slope
