"""Dates and times of day that are written as one number."""

import re

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.data.reading.table import Field, rises_steadily, whole_numbers
from mklgui.data.reading.time.calendar import RANGES, from_parts, seconds_from
from mklgui.data.reading.words import DATE_WORDS, names_time, time_unit, words_of
from mklgui.data.time_axis import DAY

_PARTS = {"YYYY": "year", "YY": "year", "Q": "quarter", "MM": "month", "WW": "week", "DDD": "day of year"}
_PARTS |= {"DD": "day", "hh": "hour", "mm": "minute", "ss": "second"}
_FORMS = "YYYYMM YYYYMMDD YYYYMMDDhh YYYYMMDDhhmm YYYYMMDDhhmmss YYMMDD YYYYDDD YYYYWW YYYYQ YYYY.Q YYYY.MM"
_YEAR_LAST = ("MM.YYYY", "DDMMYYYY", "MMDDYYYY")
_DAYS_AT_1970 = {"a spreadsheet's": (25569, 10_000, 80_000), "MATLAB's": (719529, 650_000, 800_000)}


def packed_dates(column: Field) -> tuple[Floats, str] | None:
    """Seconds since 1970, and a name for the way they were written."""
    values, present, words = column.cells, column.present(), set(words_of(column.name))
    if len(present) < 2 or not (names_time(column.name) or "quarter" in words or rises_steadily(values)):
        return None
    says_date = bool(words & (DATE_WORDS | {"datenum"}) - {"day", "month", "period"})
    year_last = [form for form in _YEAR_LAST if says_date and _unpacked(column, form)]
    for form in *_FORMS.split(), *year_last[: len(year_last) == 1]:
        if (parts := _unpacked(column, form)) and _is_no_count(form, parts, says_date):
            return seconds_from(parts), f"dates in the form {form}"
    low, high = present.min(), present.max()
    for unit, scale in ("seconds", 1.0), ("milliseconds", 1e3), ("microseconds", 1e6), ("nanoseconds", 1e9):
        if 6e8 * scale < low and high < 2.5e9 * scale and (names_time(column.name) or not column.named):
            return values / scale, f"{unit} since 1970, UTC"
    # Under a plain "time", only steps such as 1/24, which no decimal holds, show that the numbers are days.
    minutes = np.diff(present) * 1440
    in_days = np.allclose(minutes, np.rint(minutes), 0, 0.02) and np.any(np.rint(minutes) % 9)
    for whose, (epoch, least, most) in _DAYS_AT_1970.items():
        if (says_date or (in_days and words == {"time"})) and least < low and high < most:
            return np.round((values - epoch) * DAY, 3), f"{whose} date numbers"
    per_year = 1 / np.median(np.abs(np.diff(present))) if rises_steadily(values, 0.15) else 0
    is_year = time_unit(column.name) == "year" or says_date or words <= {"time"} or not column.named
    if is_year and low > 1500 and high < 2200 and (11 < per_year < 13 or per_year == 4):
        return from_parts(values // 1, np.floor(values % 1 * 12 + 0.05) + 1), "years and fractions of a year"
    return None


def says_clock(column: Field) -> bool:
    return bool({"time", "hhmm", "hhmmss", "hour"}.intersection(words_of(column.name)))


def packed_clock(column: Field, *, must_leap: bool) -> Floats | None:
    """Seconds since midnight, from such as 1430 or 143000. A clock leaps from 1159 to 1200."""
    if not column.numeric or (high := column.present().max(initial=0)) < 100:
        return None
    if not (parts := _unpacked(column, "hhmm" if high <= 2400 else "hhmmss")):
        return None
    clock = seconds_from(parts)
    steps = (np.diff(each[column.filled()]) for each in (clock % DAY, column.cells))
    as_clock, as_count = (np.mean(each % DAY == np.median(each % DAY)) for each in steps)
    return clock if as_clock > as_count or not must_leap else None


def _unpacked(column: Field, form: str) -> dict[str, Floats] | None:
    """The parts, if every one is in its range."""
    known, decimals = column.filled(), len(form.partition(".")[2])
    digits = len(form.partition(".")[0])
    least = 1500 * 10.0 ** (digits - 4) if form.startswith("YYYY") else 0
    if not least <= column.cells[known.argmax()] < 10.0**digits:
        return None
    rest, parts = np.round(column.cells * 10**decimals, 6), {}
    for letters in reversed(re.findall("|".join(_PARTS), form)):
        rest, parts[_PARTS[letters]] = divmod(rest, 10 ** len(letters))
        low, high = (1500, 2200) if letters == "YYYY" else RANGES[_PARTS[letters]]
        if not whole_numbers(parts[_PARTS[letters]][known], low, high):
            return None
    return None if rest[known].any() else parts


def _is_no_count(form: str, parts: dict[str, Floats], says_date: bool) -> bool:
    """Short forms fit a plain count as well, unless they run on into a new month or year."""
    varies = {part: np.nanmax(values) > np.nanmin(values) for part, values in parts.items()}
    if form == "YYMMDD":
        return bool((varies["month"] or varies["year"]) and (says_date or np.nanmax(parts["day"]) >= 28))
    return "YYYYMM" in form or form in _YEAR_LAST or all(varies.values()) or (form == "YYYYDDD" and says_date)
