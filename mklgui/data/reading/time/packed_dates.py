"""Dates and times of day that are written as one number."""

from collections.abc import Callable

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.data.reading.table import Field, rises_steadily, whole_numbers
from mklgui.data.reading.time.dates import from_parts, from_quarters, from_weeks, full_years
from mklgui.data.reading.words import DATE_WORDS, names_time, time_unit, words_of
from mklgui.data.time_axis import DAY

Unpacked = tuple[Floats, str] | None
"""Seconds since 1970, and a name for the way they were written."""

_SPREADSHEET_DAYS_AT_1970 = 25569
_MATLAB_DAYS_AT_1970 = 719529
_YEAR_AND_COUNT = (
    # The form, the factor that makes it whole, the digits of the count, and the highest count.
    ("YYYYDDD", 1, 3, 366),
    ("YYYYWW", 1, 2, 53),
    ("YYYYQ", 1, 1, 4),
    ("YYYY.Q", 10, 1, 4),
    ("YYYY.MM", 100, 2, 12),
)
_PERIODS: dict[int, Callable[[Floats, Floats], Floats]] = {
    366: lambda years, days: from_parts(years, 1.0, days),
    53: from_weeks,
    12: from_parts,
    4: from_quarters,
}


def packed_dates(column: Field) -> Unpacked:
    says_time = names_time(column.name) or "quarter" in words_of(column.name)
    if len(column.present()) < 2 or not (says_time or rises_steadily(column.cells)):
        return None
    forms = _year_to_second, _short_year, _year_and_count, _year_last, _since_an_epoch, _years_with_fractions
    return next(filter(None, (form(column) for form in forms)), None)


def packed_clock(column: Field) -> Floats | None:
    """Seconds since midnight, from times of day such as 1430 or 143000."""
    present = column.present()
    named = {"time", "hhmm", "hhmmss", "hour"}.intersection(words_of(column.name))
    if not named or not whole_numbers(present, 0, 240_000) or present.max() < 100:
        return None
    digits = column.cells * (100 if present.max() <= 2400 else 1)
    hour, minute, second = digits // 10_000, digits // 100 % 100, digits % 100
    return None if np.any((minute > 59) | (second > 59)) else 3600 * hour + 60 * minute + second


def _year_to_second(column: Field) -> Unpacked:
    for digits in (6, 8, 10, 12, 14):
        if whole_numbers(column.present(), 1600 * 10 ** (digits - 4), 2200 * 10 ** (digits - 4)):
            year, rest = divmod(column.cells * 10.0 ** (14 - digits), 1e10)
            month, day, hour, minute, second = (rest // 10**power % 100 for power in (8, 6, 4, 2, 0))
            day = day + (digits == 6)
            if _are_days(month, day) and not np.any((hour > 24) | (minute > 59)):
                seconds = from_parts(year, month, day) + 3600 * hour + 60 * minute + second
                return seconds, f"dates in the form {'YYYYMMDDhhmmss'[:digits]}"
    return None


def _short_year(column: Field) -> Unpacked:
    """Only a run over the end of a month tells YYMMDD from a count."""
    if not whole_numbers(column.present(), 101, 991231) or np.ptp(column.present() // 100) == 0:
        return None
    year, month, day = column.cells // 10_000, column.cells // 100 % 100, column.cells % 100
    if not _are_days(month, day) or not (_says_date(column) or np.nanmax(day) >= 28):
        return None
    return from_parts(full_years(year), month, day), "dates in the form YYMMDD"


def _year_and_count(column: Field) -> Unpacked:
    """A year and then its day, week, month or quarter. Only a run into a new year tells this from a count."""
    for form, scale, places, most in _YEAR_AND_COUNT:
        years, counts = divmod(np.round(column.cells * scale, 6), 10**places)
        known = column.filled()
        if not whole_numbers(years[known], 1500, 2200) or not whole_numbers(counts[known], 1, most):
            continue
        is_told = np.ptp(years[known]) > 0 or (form == "YYYYDDD" and _says_date(column))
        if is_told and np.ptp(counts[known]) > 0:
            return _PERIODS[most](years, counts), f"dates in the form {form}"
    return None


def _year_last(column: Field) -> Unpacked:
    """Dates such as 06.2021 and 1062021, which lose their leading zero as numbers."""
    known = column.filled()
    month, year = divmod(np.round(column.cells * 10_000, 6), 10_000)
    if whole_numbers(year[known], 1500, 2200) and whole_numbers(month[known], 1, 12) and _says_date(column):
        return from_parts(year, month), "dates in the form MM.YYYY"
    first, second, year = column.cells // 10**6, column.cells // 10_000 % 100, column.cells % 10_000
    if whole_numbers(year[known], 1500, 2200) and _says_date(column):
        orders = {"DDMMYYYY": (second, first), "MMDDYYYY": (first, second)}
        possible = [form for form, parts in orders.items() if _are_days(*parts)]
        if len(possible) == 1:
            return from_parts(year, *orders[possible[0]]), f"dates in the form {possible[0]}"
    return None


def _since_an_epoch(column: Field) -> Unpacked:
    values, low, high = column.cells, column.present().min(), column.present().max()
    for unit, scale in ("seconds", 1.0), ("milliseconds", 1e3), ("microseconds", 1e6), ("nanoseconds", 1e9):
        if 6e8 * scale < low and high < 2.5e9 * scale and (names_time(column.name) or not column.named):
            return values / scale, f"{unit} since 1970, UTC"
    if _says_date(column) and low > 10_000 and high < 80_000:
        return np.round((values - _SPREADSHEET_DAYS_AT_1970) * DAY, 3), "a spreadsheet's date numbers"
    if (_says_date(column) or "datenum" in words_of(column.name)) and low > 650_000 and high < 800_000:
        return np.round((values - _MATLAB_DAYS_AT_1970) * DAY, 3), "MATLAB's date numbers"
    return None


def _years_with_fractions(column: Field) -> Unpacked:
    values, present = column.cells, column.present()
    per_year = 1 / np.median(np.abs(np.diff(present))) if rises_steadily(values, 0.15) else 0
    says_little = set(words_of(column.name)) <= {"time"} or not column.named
    is_year = time_unit(column.name) == "year" or _says_date(column) or says_little
    if is_year and present.min() > 1500 and present.max() < 2200 and (11 < per_year < 13 or per_year == 4):
        return from_parts(values // 1, np.floor(values % 1 * 12 + 0.05) + 1), "years and fractions of a year"
    return None


def _says_date(column: Field) -> bool:
    return bool(set(words_of(column.name)) & DATE_WORDS - {"day", "month", "period"})


def _are_days(month: Floats, day: Floats) -> bool:
    return not np.any((month < 1) | (month > 12) | (day < 1) | (day > 31))
