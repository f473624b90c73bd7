"""A series or a table in memory."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.data.options import FileOrigin
from mklgui.data.simulation import Sampling
from mklgui.data.time_axis import StepAxis, TimeAxis, same_step


class Column(Spec):
    name: str
    values: StoredFloats
    """NaN marks a gap. In a categorical column these are positions in `categories`."""
    unit: str = ""
    categories: tuple[str, ...] = ()

    @classmethod
    def joined(cls, parts: Sequence["Column"]) -> "Column":
        """The parts end to end, with the categories of them all."""
        name, units = parts[0].name, sorted({part.unit for part in parts} - {""})
        if len(units) > 1:
            raise Refusal(f"{name!r} comes in different units, {' and '.join(units)}. Convert them to one.")
        categories = list(dict.fromkeys(label for part in parts for label in part.categories))
        values = [part._among(categories) if categories else part.values for part in parts]
        return cls(
            name=name, values=np.concatenate(values), unit="".join(units), categories=tuple(categories)
        )

    def _among(self, categories: list[str]) -> Floats:
        if not self.categories and not np.isnan(self.values).all():
            raise Refusal(f"{self.name!r} holds text in one place and numbers in another.")
        positions = np.array([*map(categories.index, self.categories), np.nan])
        return np.asarray(positions[np.nan_to_num(self.values, nan=-1).astype(np.int64)])


class Simulation(Sampling):
    # It makes a dataset, and a dataset names the simulation that made it, so the two share a file.
    def generate(self, monitor: Monitor | None = None) -> "Dataset":
        samples, names = self.sample(monitor or Monitor()), self.system.coordinates
        return Dataset(
            name=self.system.label,
            columns=tuple(Column(name=name, values=samples.states[:, i]) for i, name in enumerate(names)),
            preferred=names[0],
            time=samples.time,
            origin=self,
            notes=samples.notes,
            lyapunov_per_step=samples.lyapunov_per_step,
        )


class Dataset(Spec):
    """Columns of equal length. The rows of a series are evenly spaced in time; an absent row is NaN."""

    name: str
    columns: tuple[Column, ...]
    preferred: str
    """The column to forecast unless the user names another."""
    inputs: tuple[str, ...] = ()
    """The columns that are known inputs unless the user names others, such as each recording's constants."""
    time: TimeAxis = StepAxis()
    """With several recordings, the last one's own times, counted back through the earlier ones."""
    starts: tuple[int, ...] = (0,)
    """The first row of each recording. They lie end to end, and no window may span two of them."""
    recordings: tuple[str, ...] = ()
    """A name for each start. A lone recording needs none."""
    origin: Simulation | FileOrigin | None = None
    notes: tuple[str, ...] = ()
    lyapunov_per_step: float | None = None

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        shapes = {column.values.shape for column in self.columns}
        if len(shapes) != 1 or len(shapes.pop()) != 1:
            raise ValueError("a dataset needs one or more columns of equal length")
        if self.preferred not in self.names:
            raise ValueError(f"there is no column named {self.preferred!r}")
        if self.starts[:1] != (0,) or (len(self.starts) > 1 and not all(self.spans)):
            raise ValueError("the recordings must start at row 0, in order, and each have a row")
        if len(self.recordings) not in (0, len(self.starts)):
            raise ValueError("each recording needs one name")
        return self

    @classmethod
    def from_array(
        cls, values: ArrayLike, name: str = "Series", columns: Sequence[str] | None = None
    ) -> Self:
        """From values of shape (rows,) or (rows, channels). The first channel is the preferred one."""
        table = np.asarray(values, np.float64)
        if table.ndim not in (1, 2) or not table.size:
            raise Refusal(f"A series has shape (rows,) or (rows, channels), not {table.shape}.")
        channels = table.reshape(len(table), -1).T
        if columns is None:
            columns = ["x"] if len(channels) == 1 else [f"x{i + 1}" for i in range(len(channels))]
        if len(columns) != len(channels):
            raise Refusal(f"There are {len(channels)} channels but {len(columns)} names.")
        made = tuple(Column(name=n, values=v) for n, v in zip(columns, channels, strict=True))
        return cls(name=name, columns=made, preferred=columns[0])

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def spans(self) -> list[range]:
        """The rows of each recording."""
        return [range(*ends) for ends in pairwise((*self.starts, len(self)))]

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        known = ", ".join(self.names)
        raise Refusal(f"{self.name} has no column named {name!r}. Its columns are {known}.", "columns")

    def matrix(self, names: Sequence[str]) -> Floats:
        """The named columns side by side, with shape (rows, len(names))."""
        return np.column_stack([self.column(name).values for name in names])

    def observed_rows(self, column: str | None = None) -> int:
        """The rows less those at the end that give only the future of other columns, such as a drive."""
        response = self.column(column or self.preferred)
        if not np.isnan(response.values[-1:]).any():
            return len(self)
        present = np.flatnonzero(~np.isnan(response.values))
        end = max(int(present[-1]) + 1, self.starts[-1]) if len(present) else len(self)
        others = (each for each in self.columns if not each.categories and not self.is_clock(each))
        return end if any(np.isfinite(each.values[end:]).any() for each in others) else len(self)

    def is_clock(self, column: Column) -> bool:
        """Whether a column only repeats the time axis."""
        rows = np.arange(max(self.starts[-1], len(self) - 1000), len(self))
        if self.time.is_date or self.time.step_text is None:
            return False
        errors = np.abs(column.values[rows] - self.time.positions(rows))
        return bool(np.isfinite(errors).any() and np.nanmax(errors) < self.time.step / 2)

    def extends(self, earlier: "Dataset") -> bool:
        """Whether this is `earlier` with nothing changed but its future, and perhaps with more rows."""
        known = earlier.observed_rows()
        if self.names != earlier.names or self.starts != earlier.starts or len(self) < known:
            return False
        if not same_step(self.time, earlier.time) or self.time.row_at(float(earlier.time.positions(0))):
            return False
        kept = (
            Column.joined([old, new]).values for old, new in zip(earlier.columns, self.columns, strict=True)
        )
        try:
            return all(
                np.array_equal(both[:known], both[len(earlier) :][:known], equal_nan=True) for both in kept
            )
        except Refusal:
            return False

    def appended(self, more: "Dataset | ArrayLike", columns: Sequence[str] | None = None) -> Self:
        """With rows added after the last observed one, or at their own times if they have them.

        Bare rows fill `columns`: by default the preferred one, or else all but the time. Observed values
        cannot change, but the future of an input can. `read_more` makes `more` from pasted text.
        """
        if not isinstance(more, Dataset):
            rows = np.ma.filled(np.ma.asarray(more, np.float64), np.nan)
            rows = rows.reshape(1) if rows.ndim == 0 else rows
            more = Dataset.from_array(rows, columns=columns or self.names_for(rows[:1].size))
        if unknown := [name for name in more.names if name not in self.names]:
            raise Refusal(f"{self.name} has no column {unknown[0]!r}, only {', '.join(self.names)}.")
        known = self.observed_rows()
        at = self._row_of(more) if self.time.step_text and more.time.step_text else known
        grown = tuple(self._grown(column, more, at, known) for column in self.columns)
        # The file alone no longer gives these rows.
        return self.replace(columns=grown, origin=None)

    def names_for(self, width: int) -> list[str]:
        """The columns that so many values in a row with no headings stand for."""
        numeric = [each for each in self.columns if not each.categories]
        timeless = [each for each in numeric if not self.is_clock(each)]
        for fitting in [self.column(self.preferred)], timeless, numeric, self.columns:
            if len(fitting) == width:
                return [each.name for each in fitting]
        wanted = ", ".join(each.name for each in timeless)
        raise Refusal(f"The new rows have {width} values each. Give {wanted}, or name the columns.")

    def _row_of(self, more: "Dataset") -> int:
        times = more.time.positions([0, len(more) - 1])
        first, last = map(self.time.row_at, times.tolist())
        own = self.time.positions([first, first + 1])
        is_near = self.starts[-1] <= first <= 2 * len(self) + 1000
        if not is_near or last - first != len(more) - 1 or abs(times[0] - own[0]) > 0.3 * (own[1] - own[0]):
            raise Refusal(
                f"The new rows, from {more.time.labels([0])[0]}, do not carry on from {self.name}, which "
                f"ends at {self.time.labels([len(self) - 1])[0]} and has a step of {self.time.step_text}."
            )
        return first

    def _grown(self, column: Column, more: "Dataset", at: int, known: int) -> Column:
        rows, size = len(self), max(len(self), at + len(more))
        if column.name not in more.names:
            added, own = np.full(size - rows, np.nan), column.values[self.starts[-1] :]
            if self.is_clock(column):
                added = self.time.positions(np.arange(rows, size))
            elif len(self.starts) > 1 and (own == own[0]).all():
                added[:] = own[0]
            return column.replace(values=np.r_[column.values, added])
        both = Column.joined([column, more.column(column.name)])
        values, new = np.r_[both.values[:rows], np.full(size - rows, np.nan)], both.values[rows:]
        old = values[at : at + len(more)]
        if len(changed := np.flatnonzero((np.abs(old - new) > 0)[: max(known - at, 0)])):
            when = self.time.labels([at + changed[0]])[0]
            raise Refusal(f"The new rows give {column.name!r} another value at {when} than it already has.")
        np.copyto(old, new, where=~np.isnan(new))
        return both.replace(values=values)
