"""When each row of a series happens. Rows are evenly spaced, so rows past the end have times too."""

import math
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, NaiveDatetime, model_validator

from mklgui.core.arrays import Floats
from mklgui.core.spec import Spec

Stamps = NDArray[np.datetime64]

DAY = 86400.0
YEAR = 365.25 * DAY
SECONDS_IN = {"ps": 1e-12, "ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "hour": 3600.0}
SECONDS_IN |= {"day": DAY, "week": 7 * DAY, "month": YEAR / 12, "year": YEAR}
_ONE_DAY = np.timedelta64(1, "D")
_A_MONDAY = np.datetime64("1970-01-05", "us")
_WORDS = {"hour", "day", "business day", "week", "month", "year", "row"}


def quantity(amount: float, unit: str, digits: int = 6) -> str:
    """Such as "40 ns", "1 day" or "3.5 years"."""
    number = f"{float(f'{amount:.{digits}g}'):.12g}"
    return f"{number} {unit}{'s' if unit in _WORDS and number != '1' else ''}".rstrip()


def exact_span(seconds: float) -> str:
    """A step, in the largest unit that holds it a whole number of times."""
    for unit in ("day", "hour", "min"):
        if seconds % SECONDS_IN[unit] == 0:
            return quantity(seconds / SECONDS_IN[unit], unit)
    if seconds >= 1e-4:
        return quantity(seconds, "s")
    unit = next((unit for unit in ("µs", "ns") if seconds >= SECONDS_IN[unit]), "ps")
    return quantity(seconds / SECONDS_IN[unit], unit)


def rough_span(seconds: float) -> str:
    """A length of time to three digits, in a unit that is easy to picture."""
    # 90 min is easier than 1.5 hours, but 1.5 s is easier than 1500 ms.
    least = {unit: size if size <= 1 else 2 * size for unit, size in SECONDS_IN.items() if unit != "week"}
    units = [unit for unit in least if least[unit] <= seconds]
    unit = units[-1] if units else "s"
    return quantity(seconds / SECONDS_IN[unit], unit, 3)


class StepAxis(Spec):
    """Time as a number. The default counts rows, for a series whose step is not given."""

    type: Literal["step"] = "step"
    start: float = 0.0
    step: float = Field(default=1.0, gt=0)
    unit: str = ""
    name: str = "step"
    is_date: ClassVar[bool] = False

    def positions(self, rows: ArrayLike) -> Floats:
        return self.start + self.step * np.asarray(rows, np.float64)

    def labels(self, rows: ArrayLike) -> list[str]:
        # Rounding far below the step hides the binary residue in sums such as 0.1 + 0.2.
        decimals = 9 - math.floor(math.log10(self.step))
        return [f"{round(time, decimals) + 0.0:.15g}" for time in self.positions(rows).tolist()]

    def row_at(self, position: float) -> int:
        return round((position - self.start) / self.step)

    def sliced(self, first_row: int, every: int = 1) -> "StepAxis":
        """The axis of `values[first_row::every]`."""
        return self.replace(start=self.start + first_row * self.step, step=self.step * every)

    @property
    def step_text(self) -> str | None:
        if self.name == "step" and not self.unit:
            return None
        return exact_span(self.step) if self.unit == "s" else quantity(self.step, self.unit)

    def duration(self, steps: float) -> str | None:
        if self.step_text is None:
            return None
        length = steps * self.step
        unit = self.unit or ("time unit" if length == 1 else "time units")
        return rough_span(length) if self.unit == "s" else quantity(length, unit, 3)


class CalendarAxis(Spec):
    """Time as dates, `step` periods apart."""

    type: Literal["calendar"] = "calendar"
    start: NaiveDatetime
    step: float = Field(default=1.0, gt=0)
    period: Literal["second", "business day", "month", "month end", "week slot", "month slot"]
    slots: tuple[Annotated[float, Field(ge=0, lt=31 * DAY)], ...] = ()
    """A schedule, such as opening hours: the seconds from the start of each week, on Monday, or of each
    month at which there is a row. A day that a month lacks is its last."""
    shift: float = 0.0
    """The periods from `start` to row 0."""
    utc_offset: int | None = Field(default=None, gt=-1440, lt=1440)
    """Minutes by which `start` and the labels are ahead of UTC, where the file gave a time zone."""
    name: str = "date"
    unit: ClassVar[str] = ""
    is_date: ClassVar[bool] = True

    @model_validator(mode="after")
    def _has_its_schedule(self) -> Self:
        if bool(self.slots) != self.period.endswith("slot") or np.any(np.diff(self.slots) <= 0):
            raise ValueError("a schedule, and nothing else, has slots, which must rise")
        return self

    def stamps(self, rows: ArrayLike) -> Stamps:
        start = np.datetime64(self.start, "us")
        periods = self.shift + self.step * np.asarray(rows, np.float64)
        if self.period == "second":
            return np.asarray(start + _span(periods))
        whole, day = np.rint(periods).astype(np.int64), start.astype("M8[D]")
        if self.period == "business day":
            return np.asarray(np.busday_offset(day, whole, roll="forward") + (start - day))
        month = start.astype("M8[M]")
        if not self.slots:
            into_month = start - day + (30 if self.period == "month end" else self.start.day - 1) * _ONE_DAY
            return _within(month + whole.astype("m8[M]"), into_month)
        slots, week = _span(self.slots), 7 * _ONE_DAY
        by_week = self.period == "week slot"
        monday = start - (start - _A_MONDAY) % week
        first = np.searchsorted(monday + slots if by_week else _within(month, slots), start)
        cycles, places = np.divmod(first + whole, len(slots))
        if by_week:
            return np.asarray(monday + cycles * week + slots[places])
        return _within(month + cycles.astype("m8[M]"), slots[places])

    def positions(self, rows: ArrayLike) -> Floats:
        """Seconds since 1970, UTC."""
        return self.stamps(rows).astype(np.int64) / 1e6 - 60.0 * (self.utc_offset or 0)

    def labels(self, rows: ArrayLike) -> list[str]:
        """ISO 8601, to the precision that the axis needs."""
        probe = self.stamps(np.arange(3 + len(self.slots)))
        units: tuple[Literal["D", "s", "ms", "us"], ...] = ("D", "s", "ms", "us")
        unit = next(unit for unit in units if (probe.astype(f"M8[{unit}]") == probe).all())
        zone = ""
        if self.utc_offset is not None and unit != "D":
            hours, minutes = divmod(abs(self.utc_offset), 60)
            zone = f"{'-' if self.utc_offset < 0 else '+'}{hours:02}:{minutes:02}"
        texts = np.datetime_as_string(self.stamps(rows), unit).tolist()
        return [text.replace("T", " ") + zone for text in texts]

    def row_at(self, position: float) -> int:
        guess = round((position - float(self.positions(0))) / self._mean_seconds)
        near = guess + np.arange(-3 - len(self.slots), 4 + len(self.slots))
        return int(near[np.abs(self.positions(near) - position).argmin()])

    def sliced(self, first_row: int, every: int = 1) -> "CalendarAxis":
        """The axis of `values[first_row::every]`."""
        return self.replace(shift=self.shift + first_row * self.step, step=self.step * every)

    @property
    def _mean_seconds(self) -> float:
        cycle = {"second": 1.0, "business day": DAY * 7 / 5, "week slot": 7 * DAY}.get(self.period, YEAR / 12)
        return self.step * cycle / max(len(self.slots), 1)

    @property
    def step_text(self) -> str:
        if self.period == "second":
            return exact_span(self.step)
        if self.period == "business day":
            return quantity(self.step, self.period)
        if self.period == "week slot":
            usual = np.quantile(np.diff(self.slots, append=self.slots[0] + 7 * DAY), 0.5, method="lower")
            return f"{exact_span(self.step * float(usual))} on a schedule"
        if self.period == "month slot":
            return f"{self.step:g}/{len(self.slots)} month"
        return quantity(self.step, "month") if self.step % 12 else quantity(self.step / 12, "year")

    def duration(self, steps: float) -> str:
        if self.period == "business day":
            return quantity(steps * self.step, self.period, 3)
        return self.step_text if steps == 1 else rough_span(steps * self._mean_seconds)


TimeAxis = Annotated[StepAxis | CalendarAxis, Field(discriminator="type")]


def same_step(one: TimeAxis, other: TimeAxis) -> bool:
    """Steps that were measured from rounded times agree only to a few digits."""
    kinds = [
        (axis.period, axis.slots) if isinstance(axis, CalendarAxis) else axis.unit for axis in (one, other)
    ]
    in_seconds = all(kind in ("s", ("second", ())) for kind in kinds)
    return (in_seconds or kinds[0] == kinds[1]) and math.isclose(one.step, other.step, rel_tol=1e-3)


def _span(seconds: ArrayLike) -> NDArray[np.timedelta64]:
    return np.asarray(np.rint(np.multiply(seconds, 1e6)).astype("m8[us]"))


def _within(months: Any, spans: Any) -> Stamps:
    """So long after each month's start, but on its last day at the latest."""
    last_days = (months + np.timedelta64(1, "M")).astype("M8[D]") - _ONE_DAY
    return np.asarray(np.minimum(months.astype("M8[D]") + spans, last_days + spans % _ONE_DAY))
