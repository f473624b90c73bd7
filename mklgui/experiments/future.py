"""The known inputs in the rows that are forecast: as given, then held or repeated."""

from collections.abc import Sequence

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.experiments.experiment import Future
from mklgui.forecasting import Record
from mklgui.forecasting.report import counted

_LONGEST_CYCLE, _COMPARED = 10_000, 1000


class MissingFuture(Refusal):
    """Another choice of future would settle it."""


def rows_given(record: Record, later: Floats) -> int | None:
    """How many of the `later` rows in a row have every input that varies. None if no input needs a future."""
    varying = ~_are_constants(record)
    whole = np.isfinite(later[:, varying]).all(axis=1)
    return int(np.argmin(np.append(whole, False))) if varying.any() else None


def future_inputs(record: Record, later: Floats, steps: int, how: Future, names: Sequence[str]) -> Floats:
    """`steps` rows that follow the record. `later` are those that the data give."""
    given = rows_given(record, later)
    if how == "given" and given is not None and given < steps:
        varying = [name for name, constant in zip(names, _are_constants(record), strict=True) if not constant]
        raise MissingFuture(
            f"A forecast of {counted(steps, 'step')} needs {counted(steps - given, 'more row')} of "
            f"{', '.join(varying)} after the last response. Add them, or hold or repeat the inputs.",
            "future",
        )
    past = record.inputs[record.starts[-1] :][-_LONGEST_CYCLE - _COMPARED :]
    future = np.empty((steps, len(names)))
    for column, known in enumerate(np.concatenate([past, later[:steps]]).T):
        if not (known := known[: np.flatnonzero(np.isfinite(known)).max(initial=-1) + 1]).size:
            raise Refusal(f"The known input {names[column]} has no recent values.", "inputs")
        # A gap holds the value before it, since a line across it would draw on a later one.
        present = np.isfinite(known)
        known = known[np.maximum.accumulate(np.where(present, np.arange(len(known)), present.argmax()))]
        lacking = len(past) + steps - len(known)
        cycle = _cycle(known, names[column]) if how == "repeat" and lacking and np.ptp(known) else 1
        future[:, column] = np.r_[known, np.resize(known[-cycle:], lacking)][len(past) :]
    return future


def on_condition(sentence: str, record: Record, later: Floats, steps: int, how: Future) -> str:
    """A sentence on a forecast, with what it takes for granted where inputs were made up."""
    if (given := rows_given(record, later)) is None or given >= steps:
        return sentence
    way = "hold their last values" if how == "hold" else "repeat their last cycle"
    return f"{sentence} That is if the inputs {way}{f' from step {given + 1:,}' * bool(given)}."


def _are_constants(record: Record) -> np.typing.NDArray[np.bool_]:
    """Those that never change within a recording, such as the voltage at which each was taken."""
    lows, highs = (each.reduceat(record.inputs, record.starts) for each in (np.fmin, np.fmax))
    return np.asarray((lows == highs).all(axis=0))


def _cycle(values: Floats, name: str) -> int:
    """The lag that best repeats the latest values. It spans several periods where one is no whole number."""
    recent = values[-min(len(values) // 3 + 1, _COMPARED) :]
    lags = range(1, min(len(values) - len(recent), _LONGEST_CYCLE) + 1)
    errors = np.array([np.mean((values[-len(recent) - lag : -lag] - recent) ** 2) for lag in lags])
    # Short lags suit anything smooth, so a cycle counts only after the values have moved away.
    errors[np.maximum.accumulate(errors) <= recent.var()] = np.inf
    if not errors.min(initial=np.inf) < recent.var():
        raise MissingFuture(
            f"{name} has no cycle to repeat. Hold its last value, or give its future.", "future"
        )
    return lags[int(errors.argmin())]
