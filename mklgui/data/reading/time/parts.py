"""Dates whose year, month, day and hour stand in columns of their own."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.data.reading.cells import Kind
from mklgui.data.reading.table import Field, whole_numbers
from mklgui.data.reading.time.calendar import CLOCK_PARTS, RANGES, from_parts, seconds_from
from mklgui.data.reading.time.packed_dates import packed_clock, says_clock
from mklgui.data.reading.time.times import Times
from mklgui.data.reading.words import MONTH_NUMBERS, TIME_PARTS, words_of

# Climate indices name a three-month season by its initials, and date it by its middle month.
_SEASONS = {"djfmamjjasondj"[i : i + 3]: i + 1 for i in range(12)}


def times_from_parts(fields: Sequence[Field]) -> Times | None:
    parts = _named_parts(fields)
    if "year" not in parts or len(parts) < 2:
        parts = _parts_around_month_name(fields[:4]) or _parts_by_place(fields)
    if "year" not in parts or not parts.keys() & {"quarter", "month", "day of year", "week"}:
        return None
    used = [part for part in parts if part not in CLOCK_PARTS]
    used += takewhile(parts.__contains__, CLOCK_PARTS if parts.keys() & {"day", "day of year"} else ())
    values = {part: _numbers(parts[part]) for part in used}
    # A table made for the eye gives each year once.
    given = ~np.isnan(values["year"])
    values["year"] = values["year"][np.maximum.accumulate(np.where(given, np.arange(len(given)), 0))]
    return Times(seconds_from(values), "date", tuple(parts[part].number for part in used), True)


def with_hours(times: Times, fields: Sequence[Field]) -> Times:
    """Add the time of day from columns of hours and minutes, or from one such as 1430."""
    parts = _named_parts(others := [each for each in fields if each.number not in times.columns])
    if used := list(takewhile(parts.__contains__, CLOCK_PARTS)):
        clock = seconds_from({part: parts[part].cells for part in used})
        return times.plus(clock, *(parts[part].number for part in used))
    for each in (each for each in others if says_clock(each) or each.number == max(times.columns) + 1):
        if (packed := packed_clock(each, must_leap=not says_clock(each))) is not None:
            return times.plus(packed, each.number)
    return times


def _named_parts(fields: Sequence[Field]) -> dict[str, Field]:
    parts: dict[str, Field] = {}
    for each in fields:
        name = "".join(words_of(re.sub(r"\(.*", "", each.name)))
        for part, spellings in TIME_PARTS.items():
            # "MM" is the month the first time and the minute the second.
            if part not in parts and name in spellings.split() and _could_be(each, part):
                parts[part] = each
                break
    return parts


def _parts_around_month_name(fields: Sequence[Field]) -> dict[str, Field]:
    """A date such as 5 Jan 2020, which spaces have split into columns."""
    month = next((each for each in fields if not each.numeric and _could_be(each, "month")), None)
    year = next((each for each in fields if each.numeric and whole_numbers(each.present(), 1500, 2200)), None)
    if month is None or year is None:
        return {}
    days = [each for each in fields[:3] if each.number < year.number and _could_be(each, "day")]
    return {"year": year, "month": month} | ({"day": days[0]} if days else {})


def _parts_by_place(fields: Sequence[Field]) -> dict[str, Field]:
    """A column of years, and after it as many unnamed parts as it takes to tell the rows apart."""
    for index, first in enumerate(fields[:3]):
        if first.numeric and len(first.cells) > 1 and whole_numbers(first.present(), 1500, 2200):
            parts, key = {"year": first}, first.cells[:5000]
            if _says_the_day_twice(*(after := fields[index + 1 :])[:4], year=first):
                parts["day of year"], *after = after
            for part, each in zip(("month", "day", *CLOCK_PARTS), after, strict=False):
                if part == "month" and not _could_be(each, part):
                    part = "day of year"
                if np.mean(np.diff(key) == 0) < 0.3 or not _could_be(each, part):
                    break
                key = key * 400 + _numbers(each)[:5000]
                if np.mean(np.diff(key) * np.sign(key[-1] - key[0]) >= 0) < 0.95:
                    break
                is_quarter = part == "month" and {*_numbers(each)} == {1, 2, 3, 4} and np.ptp(first.present())
                parts["quarter" if is_quarter else part] = each
            return parts
    return {}


def _says_the_day_twice(*after: Field, year: Field) -> bool:
    """Whether the day of the year comes first, and then the same day as a month and a day, and an hour."""
    if len(after) < 4 or not all(map(_could_be, after, ("day of year", "month", "day", "hour"))):
        return False
    count, month, day = map(_numbers, after[:3])
    return np.array_equal(from_parts(year.cells, 1.0, count), from_parts(year.cells, month, day))


def _could_be(column: Field, part: str) -> bool:
    if column.kind is Kind.DATE or (not column.numeric and part not in ("month", "quarter")):
        return False
    if not column.numeric and len(set(column.cells[:1000])) > 40:
        return False
    values = _numbers(column)
    present = values[~np.isnan(values)]
    enough = part == "year" or len(present) > 0.9 * len(values)
    return enough and whole_numbers(np.floor(present) if part == "second" else present, *RANGES[part])


def _numbers(column: Field) -> Floats:
    """Month names, and labels such as Q3 or M07, as numbers."""
    if column.numeric:
        return column.cells
    codes, labels = column.levels()
    keys = [label.casefold().rstrip(".") for label in labels]
    months = MONTH_NUMBERS | _SEASONS
    numbers = [months.get(k) or (int(k[1:]) if re.fullmatch(r"[qm]\d\d?", k) else np.nan) for k in keys]
    return np.array(numbers, np.float64)[codes]
