"""What a script hands to a `Forecaster`, as a record. pandas objects keep their names and their times."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.data import Column, Dataset, dataset_from_pandas, next_times
from mklgui.forecasting.record import Record
from mklgui.forecasting.report import Units, counted
from mklgui.forecasting.series import as_rows

# As a share of a step. It allows for rounded times and the hour of a clock change in a day.
_SAME_TIME = 0.05
_LONGEST_PAUSE = 1000


@dataclass(frozen=True)
class Given:
    data: Dataset
    """The channels, and then the known inputs."""
    names: tuple[str, ...]
    input_names: tuple[str, ...]
    flat: bool
    """Whether the series had one axis."""
    index: Any = None
    """For a pandas series, an empty slice of it."""

    @classmethod
    def of(
        cls, series: Any, inputs: Any = None, groups: ArrayLike | None = None, role: str = "series"
    ) -> Self:
        if isinstance(series, Dataset):
            return cls(series, series.names, (), len(series.names) == 1)
        values = series if _is_pandas(series) else as_rows(series, role)
        known = np.empty((len(values), 0)) if inputs is None else inputs
        known = known if _is_pandas(known) else as_rows(known, "inputs")
        if len(known) != len(values):
            raise Refusal(
                f"The inputs have {len(known):,} rows, but the {role} has {len(values):,}.", "inputs"
            )
        count = 1 if known.ndim == 1 else known.shape[1]
        if _is_pandas(values) or _is_pandas(known) or groups is not None:
            data = dataset_from_pandas(_side_by_side(values, known), groups=groups)
        else:
            plain = Units.plain(values.shape[1], count)
            columns = map(_column, plain.names + plain.inputs, [*values.T, *known.T])
            data = Dataset(name=role, columns=tuple(columns), preferred=plain.names[0])
        as_rows(data.matrix(data.names), role)
        split, index = len(data.names) - count, series.iloc[:0] if _is_pandas(series) else None
        return cls(data, data.names[:split], data.names[split:], np.ndim(series) == 1, index)

    @property
    def record(self) -> Record:
        return record_of(self.data, self.names, self.input_names)

    def like(self, series: Any, inputs: Any, role: str = "history") -> Self:
        """Other rows of the same columns. Named ones are matched by name."""
        if self.input_names and inputs is None:
            raise Refusal(f"The {role} needs its known inputs too, as the series had them.", "inputs")
        series, inputs = self._ordered(series, self.names), self._ordered(inputs, self.input_names)
        other = self.of(series, inputs, role=role)
        for noun, own, theirs in (
            ("column", self.names, other.names),
            ("input", self.input_names, other.input_names),
        ):
            if len(own) != len(theirs):
                raise Refusal(f"The {role} has {counted(len(theirs), noun)}, but the series had {len(own)}.")
        if role == "history" and self.index is not None and other.index is not None and len(other.data) > 2:
            steps = self.data.time.step_text, other.data.time.step_text
            if None not in steps and steps[0] != steps[1]:
                raise Refusal(f"The {role} has a step of {steps[1]}, but the series had {steps[0]}.")
        names = self.names + self.input_names
        columns = tuple(each.replace(name=name) for each, name in zip(other.data.columns, names, strict=True))
        data = other.data.replace(columns=columns, preferred=names[0])
        return replace(self, data=data, index=other.index)

    def extended(self, rows: Any, inputs: Any) -> Self:
        if not _is_pandas(rows) and np.ndim(rows) < 2 - self.flat:
            rows, inputs = np.reshape(rows, (1, -1)), None if inputs is None else np.reshape(inputs, (1, -1))
        if not len(rows):
            return self
        more = self.like(rows, inputs, "update").data
        if _is_pandas(rows) and _share_a_clock(self.data, more):
            new = self._at_their_times(more)
            return replace(self, data=self.data.appended(new, more.names)) if len(new) else self
        columns = tuple(map(Column.joined, zip(self.data.columns, more.columns, strict=True)))
        return replace(self, data=self.data.replace(columns=columns))

    def future_inputs(self, inputs: Any, steps: int) -> Floats | None:
        """Rows that have times are matched by them, so the table may hold the past as well."""
        if inputs is None:
            return None
        if not _is_pandas(inputs):
            return as_rows(inputs, "inputs")
        table = dataset_from_pandas(self._ordered(inputs, self.input_names))
        if not _share_a_clock(self.data, table):
            return table.matrix(table.names)
        future = self._on_rows(table, len(self.data), steps)
        if np.isnan(future[0]).all():
            raise Refusal(
                f"The inputs have no row at {self.data.time.labels([len(self.data)])[0]}, where the forecast "
                "starts. Give them its times, or pass their values alone.",
                "inputs",
            )
        return future

    def _on_rows(self, table: Dataset, first: int, count: int) -> Floats:
        """The table's values at the times of these rows of the series, with NaN where it has none."""
        wanted = self.data.time.positions(np.arange(first, first + count + 1))
        times, slack = table.time.positions(np.arange(len(table))), _SAME_TIME * np.diff(wanted)
        nearest = np.searchsorted(times, wanted[:-1] - slack).clip(max=len(table) - 1)
        found = np.abs(times[nearest] - wanted[:-1]) <= slack
        return np.where(found[:, None], table.matrix(table.names)[nearest], np.nan)

    def _at_their_times(self, more: Dataset) -> Floats:
        """The rows after the last observed one. Any before it must repeat what is known."""
        time, known = self.data.time, self.data.observed_rows()
        first, last = map(time.row_at, more.time.positions([0, len(more) - 1]).tolist())
        if self.data.starts[-1] <= first <= last <= 2 * known + len(more) + _LONGEST_PAUSE:
            start = min(first, known)
            rows = self._on_rows(more, start, max(last + 1, known) - start)
            changed = np.abs(rows[: known - start] - self.data.matrix(more.names)[start:known]) > 0
            if changed.any():
                when = time.labels([start + int(changed.any(axis=1).argmax())])[0]
                raise Refusal(f"The update has another value at {when} than the series has.")
            if np.isfinite(rows).sum() == np.isfinite(more.matrix(more.names)).sum():
                return rows[known - start :]
        raise Refusal(
            f"The update, from {more.time.labels([0])[0]}, does not carry on from the series, which ends at "
            f"{time.labels([known - 1])[0]}. Give it the series' times, or pass its values alone."
        )

    def next_times(self, steps: int) -> Any:
        if self.index is None:
            return None
        # Any gap at the end counts as rows, so the times must follow it.
        whole = self.data.replace(columns=(_column(self.names[0], np.zeros(len(self.data))),))
        return next_times(whole, steps, like=self.index)

    def units(self, step: float | None) -> Units:
        units = units_of(self.data, self.names, self.input_names)
        return units if step is None else replace(units, step=step, time_unit="that of the step")

    def _ordered(self, table: Any, names: Sequence[str]) -> Any:
        plain = Units.plain(len(self.names), len(self.input_names))
        had_names = self.index is not None or names not in (plain.names, plain.inputs)
        if not had_names or not _is_pandas(table) or table.ndim == 1:
            return table
        labels = {str(label): label for label in table.columns}
        if missing := [name for name in names if name not in labels]:
            if len(labels) == len(names) == 1:
                return table
            raise Refusal(f"There is no column {missing[0]!r}, only {', '.join(labels)}.")
        dates = [label for label, column in table.items() if column.dtype.kind in "mM"]
        return table[[*dates, *(labels[name] for name in names)]]


def record_of(data: Dataset, columns: Sequence[str], inputs: Sequence[str] = ()) -> Record:
    return Record.of(data.matrix(columns), data.matrix(inputs) if inputs else None, data.starts)


def units_of(data: Dataset, columns: Sequence[str], inputs: Sequence[str] = ()) -> Units:
    time = data.time
    if time.is_date or time.step_text is None:
        return Units(tuple(columns), tuple(inputs), time_unit=time.step_text or "row")
    return Units(tuple(columns), tuple(inputs), time.step, time.unit or "the data's own")


def _share_a_clock(one: Dataset, other: Dataset) -> bool:
    """An index that counts from 0 is what pandas gives to rows that have no times."""
    timed = all(each.time.step_text or each.time.positions(0) for each in (one, other))
    return timed and one.time.is_date == other.time.is_date


def _column(name: str, values: Floats) -> Column:
    return Column(name=name, values=values)


def _is_pandas(values: object) -> bool:
    return hasattr(values, "iloc")


def _side_by_side(values: Any, inputs: Any) -> Any:
    """One table. Where both have an index, rows are matched by it."""
    import pandas as pd

    index = next((each.index for each in (values, inputs) if _is_pandas(each)), None)
    plain = Units.plain(*(1 if each.ndim == 1 else each.shape[1] for each in (values, inputs)))

    def table(part: Any, names: tuple[str, ...]) -> Any:
        if not _is_pandas(part):
            return pd.DataFrame(part, index, list(names))
        return part.to_frame(names[0] if part.name is None else part.name) if part.ndim == 1 else part

    left, right = table(values, plain.names), table(inputs, plain.inputs)
    if not right.index.equals(left.index):
        if not right.index.is_unique or not left.index.isin(right.index).all():
            raise Refusal("The inputs must have the same index as the series.", "inputs")
        right = right.loc[left.index]
    return pd.concat([left, right], axis=1) if right.shape[1] else left
