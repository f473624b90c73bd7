"""Other data in a model's terms: its columns, its step, and which rows it has already learned from."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.data import CalendarAxis, Column, Dataset, Preparation
from mklgui.data.time_axis import SECONDS_IN, same_step
from mklgui.experiments.experiment import SeriesTask
from mklgui.experiments.result import SeriesResult
from mklgui.forecasting import Record
from mklgui.forecasting.arguments import record_of
from mklgui.forecasting.series import as_rows

_SIGNATURE = 50
"""So many equal rows in a row are the same rows."""
_OUTSIDE = 0.1
"""A value counts as outside the learned range when it is this share of that range beyond it."""


@dataclass(frozen=True)
class Match:
    series: Dataset
    """At the model's step, up to the last response."""
    task: SeriesTask
    """With the names that the columns have in `series`."""
    record: Record
    later: Floats
    """The known inputs after the last response."""
    learned: int
    """The rows before this one are among those that the model learned from."""
    shift: int | None
    """What to add to a row to get the model's own number for it, if values or times tell."""
    notes: tuple[str, ...]

    @classmethod
    def of(cls, result: SeriesResult, data: Dataset) -> Self:
        own, notes = result.series, list[str]()
        columns, inputs = _columns(result, data, notes)
        every = _every(result, data, notes)
        crop = result.task.preparation if is_same_recording(data, result.experiment.data) else Preparation()
        last = crop.last if len(data) == len(result.experiment.data) else None
        preparation = Preparation(first=crop.first, last=last, downsample=every)
        task = result.task.replace(columns=columns, inputs=inputs, preparation=preparation)
        series = task.series(data)
        as_rows(series.matrix(columns + inputs), "new data")
        record = record_of(series, columns, inputs)
        later = record_of(preparation.select(data), columns, inputs).inputs[len(series) :]
        learned, shift = _overlap(record.values, result.actual)
        if shift is None and len(series.starts) == 1 and own.time.step_text and series.time.step_text:
            is_later = own.time.is_date == series.time.is_date and own.time.unit == series.time.unit
            row = own.time.row_at(float(series.time.positions(0))) if is_later else 0
            shift = row if row > own.starts[-1] else None
        if shift is not None:
            # A trend goes on from where the model's own recording had got to.
            record = replace(record, skipped=int(result.record.positions(np.array(shift))))
        for name, known in zip(columns + inputs, result.task.columns + result.task.inputs, strict=True):
            notes += outside_note(
                name, preparation.select(data).column(name).values, own.column(known).values
            )
        return cls(series, task, record, later, learned, shift, tuple(notes))

    def joined_to(self, result: SeriesResult) -> Dataset:
        """The model's own rows and then the new ones, which are a new recording unless they carry on."""
        own, names = result.series, result.task.columns + result.task.inputs
        at = -1 if self.shift is None else self.learned + self.shift
        # The model's last row may have been read while it was half written.
        carries_on = len(own) - 1 <= at <= 10 * len(own)
        at = at if carries_on else len(own)
        starts = [at] * (not carries_on) + [
            at + s - self.learned for s in self.series.starts if s > self.learned
        ]
        columns = []
        for known, name in zip(map(own.column, names), self.task.columns + self.task.inputs, strict=True):
            gap, new = np.full(max(at - len(own), 0), np.nan), self.series.column(name).values[self.learned :]
            columns.append(known.replace(values=np.r_[known.values[:at], gap, new]))
        return Dataset(
            name=self.series.name,
            columns=tuple(columns),
            preferred=names[0],
            inputs=result.task.inputs,
            time=self.series.time.sliced(self.learned - at),
            starts=(*own.starts, *starts),
        )


def is_same_recording(data: Dataset, earlier: Dataset) -> bool:
    """Whether it has only grown, though its last row may have been half written before."""
    if earlier.preferred not in data.names or len(data) < len(earlier):
        return False
    old, new = (
        each.column(earlier.preferred).values[: earlier.observed_rows() - 1] for each in (earlier, data)
    )
    return np.array_equal(old, new, equal_nan=True)


def _columns(
    result: SeriesResult, data: Dataset, notes: list[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """By name. Only a lone column, or a lone input that the user has named, may stand in for another."""
    task = result.task

    def found(name: str, spare: tuple[str, ...]) -> str:
        if name not in data.names:
            if len(spare) != 1:
                setting = "constants" if name in task.inputs else "column"
                cause = f"The model needs {name!r}, and {data.name} has only {', '.join(data.names)}."
                raise Refusal(f"{cause} Rename a column, or give a constant of that name.", setting)
            notes.append(f"The model was fitted to {name!r}, and {spare[0]!r} is taken for that.")
        _check_kind(result.series.column(name), data.column(name if name in data.names else spare[0]))
        return name if name in data.names else spare[0]

    lone = (data.preferred,) if len(task.columns) == 1 and data.preferred not in task.inputs else ()
    columns = tuple(found(name, lone) for name in task.columns)
    return columns, tuple(found(name, data.inputs * (len(task.inputs) == 1)) for name in task.inputs)


def _check_kind(known: Column, column: Column) -> None:
    if column.categories or not np.isfinite(column.values).any():
        raise Refusal(f"{column.name!r} holds no numbers.", "column")
    if known.unit and column.unit and known.unit != column.unit:
        raise Refusal(f"The model learned {known.name!r} in {known.unit}, but it is now in {column.unit}.")


def _every(result: SeriesResult, data: Dataset, notes: list[str]) -> int:
    """Which rows to keep, so that they are the model's step apart."""
    own, time = result.series.time, data.time
    if (own.step_text is None) != (time.step_text is None):
        lacking = data.name if own.step_text else "The model's data"
        notes.append(f"{lacking} gave no time step, so the two are taken to be sampled alike.")
        return result.task.preparation.downsample
    # A step with no unit can only be compared as a number.
    units = [1.0 if each.is_date else SECONDS_IN.get(each.unit) for each in (own, time)]
    ratio = own.step / time.step * (units[0] / units[1] if units[0] and units[1] else 1)
    every = max(round(ratio), 1)
    is_plain = not any(isinstance(each, CalendarAxis) and each.period != "second" for each in (own, time))
    is_comparable = all(units) or any(not each.unit and not each.is_date for each in (own, time))
    is_multiple = is_plain and is_comparable and math.isclose(ratio, every, rel_tol=1e-3)
    if not (is_multiple or same_step(own, time.sliced(0, every))):
        steps = [each.step_text or f"{each.step:g}" for each in (own, time)]
        raise Refusal(
            f"The model steps by {steps[0]}, but {data.name} by {steps[1]}. "
            "Resample the file if it is the finer, or fit a model to it.",
            "step",
        )
    if every != result.task.preparation.downsample and every > 1:
        notes.append(f"The model steps by {own.step_text or every}, so it takes one row in {every:,}.")
    return every


def _overlap(values: Floats, known: Floats) -> tuple[int, int | None]:
    """Where the rows that are also in `known` end, and the shift from these row numbers to those."""
    new, old = (np.nan_to_num(each[:, 0], nan=math.pi) for each in (values, known))
    if (inside := _place(new, old)) is not None:
        shift = inside
    elif (before := _place(old, new)) is not None:
        shift = -before
    else:
        return 0, None
    first = max(-shift, 0)
    count = min(len(new) - first, len(old) - first - shift)
    equal = new[first : first + count] == old[first + shift :][:count]
    return first + int(np.argmin(np.append(equal, False))), shift


def _place(start_of: Floats, within: Floats) -> int | None:
    """A flat start, such as a rig at rest, is no signature, so it is lengthened until the values move."""
    moves = np.flatnonzero(np.diff(start_of))
    signature = start_of[: min(int(moves[:_SIGNATURE].max(initial=len(start_of))), len(within) - 1)]
    found = within.tobytes().find(signature.tobytes()) if len(moves) > 5 else -1
    return found // within.itemsize if found >= 0 else None


def outside_note(name: str, values: Floats, known: Floats) -> list[str]:
    low, high = np.nanmin(known), np.nanmax(known)
    margin = _OUTSIDE * (high - low)
    if not (count := np.count_nonzero((values < low - margin) | (values > high + margin))):
        return []
    return [
        f"{name} lies outside the range that the model learned, {low:.4g} to {high:.4g}, in {count:,} of "
        f"{len(values):,} rows: it spans {np.nanmin(values):.4g} to {np.nanmax(values):.4g}."
    ]
