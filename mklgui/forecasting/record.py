"""What a method learns from: values, known inputs, and where each recording starts."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.gaps import complete, complete_lengths, fill_gaps
from mklgui.core.memory import Memory
from mklgui.dynamics.embedding import delay_vectors
from mklgui.forecasting.start import Start

Value = TypeVar("Value")
NO_LAGS: Integers = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Record:
    values: Floats
    """Shaped (rows, channels), with NaN for a gap."""
    inputs: Floats
    """Shaped (rows, inputs). They are never forecast, and the one in row t may act on the value in row t."""
    starts: tuple[int, ...] = (0,)
    """Recordings lie end to end. No window or run spans two of them."""
    skipped: int = 0
    """How many rows have been cut from the start of the first recording."""
    _memory: Memory = field(default_factory=Memory, init=False, repr=False)

    @classmethod
    def of(cls, values: Floats, inputs: Floats | None = None, starts: Sequence[int] = (0,)) -> Self:
        return cls(values, np.empty((len(values), 0)) if inputs is None else inputs, tuple(starts))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def channels(self) -> int:
        return int(self.values.shape[1])

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Work that depends only on the record and `key` is done once, so a search can ask for it freely."""
        return self._memory.remember(key, compute)

    def head(self, stop: int) -> Self:
        if stop >= len(self):
            return self
        starts = tuple(start for start in self.starts if start < max(stop, 1))
        return replace(self, values=self.values[:stop], inputs=self.inputs[:stop], starts=starts)

    def tail(self, count: int | None) -> Self:
        """The last `count` rows up to the last complete one, and any after it. None keeps every row."""
        if count is None or count >= len(self):
            return self
        cut = max(int(np.flatnonzero(self.lengths).max(initial=0)) + 1 - count, 0)
        starts = (0, *(start - cut for start in self.starts if start > cut))
        skipped = int(self.positions(np.array(cut)))
        return self.remember(
            ("tail", count), lambda: type(self)(self.values[cut:], self.inputs[cut:], starts, skipped)
        )

    def without(self, rows: slice | Integers) -> Self:
        """With these rows as a gap."""
        values = self.values.copy()
        values[rows] = np.nan
        return replace(self, values=values)

    def firsts(self, rows: Integers) -> Integers:
        """The first row of the recording that each of `rows` is in. Later rows continue the last one."""
        return np.array(self.starts)[np.maximum(np.searchsorted(self.starts, rows, "right") - 1, 0)]

    def ends(self, rows: Integers) -> Integers:
        """Likewise the row after its last."""
        return np.asarray(np.take([*self.starts, len(self)], np.searchsorted(self.starts, rows, "right")))

    def positions(self, rows: Integers) -> Integers:
        """Rows counted from the start of their own recordings."""
        firsts = self.firsts(rows)
        return np.asarray(rows - firsts + self.skipped * (firsts == 0))

    @property
    def lengths(self) -> Integers:
        """For each row, how many rows of its recording in a row are complete, up to and including it."""

        def count() -> Integers:
            rows = np.arange(len(self))
            lengths = complete_lengths(complete(self.values) & complete(self.inputs))
            return lengths if len(self.starts) == 1 else np.minimum(lengths, rows + 1 - self.firsts(rows))

        return self.remember("lengths", count)

    def rows_after(self, window: int) -> Integers:
        """The complete rows that follow `window` others."""
        return np.flatnonzero(self.lengths > window)

    def latest(self, rows: Integers, count: int) -> Integers:
        """The last `count` of `rows`. Recordings may differ in their inputs, so then each gives its share."""
        if not self.inputs.size or len(rows) <= count:
            return rows[-count:]
        from_end = np.searchsorted(rows, self.ends(rows)) - np.arange(len(rows))
        return np.sort(rows[np.argsort(from_end, kind="stable")[:count]])

    def usable_rows(self, lags: Integers, input_lags: Integers = NO_LAGS) -> Integers:
        """The rows that have a value, and one at each of these lags. A gap may lie between the lags."""
        rows = np.arange(len(self))
        rows = rows[rows - self.firsts(rows) >= max(lags.max(), input_lags.max(initial=0))]
        for table, offsets in (self.values, [0, *lags]), (self.inputs, input_lags):
            if not (present := complete(table)).all():
                for lag in offsets:
                    rows = rows[present[rows - lag]]
        return np.asarray(rows)

    def regressors(self, rows: Integers, lags: Integers, input_lags: Integers = NO_LAGS) -> Floats:
        """What predicts each of `rows`: the delay vector of the values, and then that of the inputs."""
        return np.hstack(
            [delay_vectors(self.values, rows, lags), delay_vectors(self.inputs, rows, input_lags)]
        )

    def after(self, origins: Integers, steps: int) -> Floats:
        """The `steps` rows from each origin on, with NaN past the end of its recording."""
        rows = origins[:, None] + np.arange(steps)
        inside = rows < self.ends(origins)[:, None]
        return np.where(inside[..., None], self.values[np.minimum(rows, len(self) - 1)], np.nan)

    def start(self, origins: Integers, window: int, steps: int) -> Start:
        """For runs that are only scored. Gaps are crossed by lines, and a recording's ends are held."""
        values, inputs = self.remember("filled", lambda: (fill_gaps(self.values), fill_gaps(self.inputs)))
        rows = origins[:, None] + np.arange(-window, steps)
        rows = rows.clip(self.firsts(origins)[:, None], self.ends(origins)[:, None] - 1)
        return Start(values[rows[:, :window]], inputs[rows], self.positions(origins), steps)

    @property
    def gap_notes(self) -> list[str]:
        missing = np.count_nonzero(self.lengths == 0)
        return [f"Training windows that touch a gap were left out ({missing:,} missing)."] if missing else []
