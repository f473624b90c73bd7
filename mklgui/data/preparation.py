"""The user's steps between the data and the model."""

from itertools import accumulate

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec, setting
from mklgui.data.dataset import Dataset
from mklgui.data.time_axis import quantity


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

    def check(self, training_values: Floats) -> None:
        """Refuse steps that these rows do not allow."""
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
