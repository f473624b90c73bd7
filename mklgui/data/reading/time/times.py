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
from mklgui.data.time_axis import SECONDS_IN, StepAxis

_UNIT = r"(?P<unit>(?>[^\W\d]*(?:/| ?per )[^\W\d]+|[^\W\d]+)(?! ?[:=]))"
_AMOUNT = rf"(?P<amount>\d[\d.,]*(?:e[-+]?\d+)?|\.\d+) ?{_UNIT}?"
_STEP_KEYS = r"delta[ _]?[xt]|dt|(?:sampl(?:e|ing)|time)[ _]?(?:interval|period|step)|x? ?incr(?:ement)?"
_RATE_KEYS = r"fs|(?:sampl(?:e|ing)|scan)[ _]?(?:rate|freq(?:uency)?)"
_STATED = re.compile(
    rf"\b(?:(?P<step>{_STEP_KEYS})|{_RATE_KEYS})(?: ?[(\[](?P<bracket>[^)\]]+)[)\]])?[\s:=]+{_AMOUNT}", re.I
)
_RATE = re.compile(r"([µumkKMG]?)(?i:hz|hertz|sps|(?:sa?|samples?|scans?|pts|points)?(?:/| ?per )(\w+))")
_PREFIXES = {"": 1.0, "µ": 1e-6, "u": 1e-6, "m": 1e-3, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9}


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

    def plus(self, clock: Floats, *columns: int) -> "Times":
        return replace(self, values=self.values + clock, columns=(*self.columns, *columns))

    def distinct_share(self) -> float:
        start = self.values[:20_000]
        return len(np.unique(start)) / len(start)


def asked_step(reading: Reading) -> StepAxis | None:
    """The step option, as an axis that starts at 0."""
    if not (text := reading.options.step.strip()):
        return None
    if (found := re.fullmatch(_AMOUNT, text, re.I)) and (axis := _axis(found["amount"], found["unit"] or "")):
        return axis
    raise Refusal(f"{quoted(text)} is not a step such as 0.01, 10 min, 1 month or 250 Hz.", "step")


def step_setting(rows: Sequence[Sequence[str]]) -> tuple[str, str, str] | None:
    """A sampling interval or rate among an instrument's settings: its words, its amount and its unit."""
    # Some instruments put each setting's value under its name, not beside it.
    stacked = [pair for upper, lower in pairwise(rows) for pair in zip(upper, lower, strict=False)]
    for cells in [*rows, *stacked]:
        if (found := _STATED.search("\t".join(cells))) and _axis(found["amount"], ""):
            is_bare = (found["step"] or "").lower() in ("dt", "time step")
            usual = "" if is_bare else stated_unit(rows, "x") or "s"
            beside = found.string[found.end() :].lstrip("\t").partition("\t")[0]
            unit = found["bracket"] or found["unit"] or (beside if _axis("1", beside) else "")
            return " ".join(found[0].split()), found["amount"], unit or (usual if found["step"] else "Hz")
    return None


def stated_step(table: Table, reading: Reading) -> StepAxis | None:
    if (setting := step_setting(table.remarks)) is None:
        return None
    if (axis := _axis(*setting[1:])) is None:
        raise Refusal(f"The unit in the setting {quoted(setting[0])} is not known. Give the step.", "step")
    reading.note(f"The step, {axis.step_text}, is from the setting {quoted(setting[0])}.")
    return axis


def stated_unit(remarks: Sequence[Sequence[str]], axis: str) -> str:
    """The unit that an oscilloscope's settings give for its "x" or "y" axis."""
    key = re.compile(rf"(?:{axis}|{'horizontal' if axis == 'x' else 'vertical'})[ _]?units?:?", re.I)
    return next((row[1] for row in remarks if len(row) > 1 and key.fullmatch(row[0])), "")


def _axis(amount: str, unit: str) -> StepAxis | None:
    """The unit alone tells a rate from an interval. "mhz" could be either of two, a billion times apart."""
    number, rate = read_number(amount.rstrip(".,"), "."), _RATE.fullmatch(unit)
    if number is None or not 1e-30 < number[0] < 1e30 or unit == "mhz":
        return None
    if rate and (per := TIME_UNITS.get((rate[2] or "s").casefold())):
        return StepAxis(step=SECONDS_IN[per] / (number[0] * _PREFIXES[rate[1]]), unit="s", name="time")
    known = TIME_UNITS.get(unit.casefold(), "")
    return StepAxis(step=number[0], unit=known, name="time") if known or not unit else None
