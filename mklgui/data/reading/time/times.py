"""The time of each row, and the steps that users and instruments state."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import read_number
from mklgui.data.reading.record import Reading, quoted
from mklgui.data.reading.table import Mask, Table
from mklgui.data.reading.words import TIME_UNITS
from mklgui.data.time_axis import StepAxis

_AMOUNT = r"(?P<amount>\d[\d.,]*(?:e[-+]?\d+)?|\.\d+) ?(?P<unit>[^\W\d]+(?:/s)?)?"
_STEP_KEYS = (
    r"delta_?x|delta[ _]?t|dt|(?:sampl(?:e|ing)|time)[ _]?(?:interval|period|step)|x? ?incr(?:ement)?"
)
_RATE_KEYS = r"fs|(?:sampl(?:e|ing)|scan)[ _]?(?:rate|freq(?:uency)?)"
_STATED = re.compile(
    rf"\b(?:(?P<step>{_STEP_KEYS})|{_RATE_KEYS})(?: ?[(\[](?P<bracket>[^)\]]+)[)\]])?[\s:=]+{_AMOUNT}", re.I
)
_HERTZ = {"": 1.0, "hz": 1.0, "khz": 1e3, "mhz": 1e6, "ghz": 1e9, "s/s": 1.0, "sa/s": 1.0}
_HERTZ |= {"ks/s": 1e3, "ksa/s": 1e3, "ms/s": 1e6, "msa/s": 1e6, "gs/s": 1e9, "gsa/s": 1e9}


@dataclass(frozen=True)
class Times:
    values: Floats
    """Seconds since 1970 for dates. NaN where a row has no readable time."""
    name: str
    columns: tuple[int, ...]
    """The numbers of the columns that the times came from."""
    is_date: bool = False
    unit: str = "s"
    utc_offset: int | None = None
    counts_rows: bool = False
    """Whether this is only an index, which says nothing of the step."""

    def take(self, rows: Integers | Mask | slice) -> "Times":
        return replace(self, values=self.values[rows])

    def distinct_share(self) -> float:
        start = self.values[:20_000]
        return len(np.unique(start)) / len(start)


def asked_step(reading: Reading) -> StepAxis | None:
    """The step option, as an axis that starts at 0."""
    text = reading.options.step.strip()
    if not text:
        return None
    found = re.fullmatch(_AMOUNT, text, re.I)
    unit = (found["unit"] or "").casefold() if found else ""
    if found and (not unit or unit in TIME_UNITS or unit in _HERTZ):
        axis = _axis(found["amount"], unit, is_rate=bool(unit) and unit in _HERTZ)
        if axis is not None:
            return axis
    raise Refusal(f"{quoted(text)} is not a step such as 0.01, 10 min, 1 month or 250 Hz.", "step")


def stated_step(table: Table, reading: Reading) -> StepAxis | None:
    """A sampling interval or rate among the instrument's settings."""
    rows = table.remarks
    # Some instruments put each setting's value under its name, not beside it.
    stacked = [pair for upper, lower in pairwise(rows) for pair in zip(upper, lower, strict=False)]
    for cells in [*rows, *stacked]:
        if found := _STATED.search(" ".join(cells)):
            unit = (found["bracket"] or found["unit"] or "").casefold()
            if found["step"] and unit not in TIME_UNITS:
                unit = "" if found["step"].lower() in ("dt", "time step") else stated_unit(rows, "x") or "s"
            if axis := _axis(found["amount"], unit, is_rate=not found["step"]):
                reading.note(f"The step, {axis.step_text}, is from the setting {quoted(found[0].strip())}.")
                return axis
    return None


def stated_unit(remarks: Sequence[Sequence[str]], axis: str) -> str:
    """The unit that an oscilloscope's settings give for its "x" or "y" axis."""
    key = re.compile(rf"(?:{axis}|{'horizontal' if axis == 'x' else 'vertical'})[ _]?units?:?", re.I)
    return next((row[1] for row in remarks if len(row) > 1 and key.fullmatch(row[0])), "")


def _axis(amount: str, unit: str, *, is_rate: bool) -> StepAxis | None:
    number = read_number(amount.rstrip(".,"), ".")
    if number is None or not 1e-30 < number[0] < 1e30:
        return None
    if is_rate:
        return StepAxis(step=1 / (number[0] * _HERTZ.get(unit, 1.0)), unit="s", name="time")
    return StepAxis(step=number[0], unit=TIME_UNITS.get(unit, ""), name="time")
