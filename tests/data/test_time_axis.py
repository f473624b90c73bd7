from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from mklgui.data import CalendarAxis, StepAxis


@pytest.mark.parametrize(
    ("start", "step", "period", "frequency"),
    [
        ("1749-01-01", 1, "month", "MS"),
        ("2019-12-31", 3, "month end", "QE"),
        ("2021-01-08", 1, "business day", "B"),
        ("2021-01-08 06:00", 5400, "second", "90min"),
    ],
)
def test_calendar_rows_agree_with_pandas(start, step, period, frequency):
    axis = CalendarAxis(start=datetime.fromisoformat(start), step=step, period=period)
    expected = pd.date_range(start, periods=500, freq=frequency)
    assert pd.to_datetime(axis.labels(range(500))).equals(expected)
    assert axis.positions(range(500)).tolist() == [stamp.timestamp() for stamp in expected]
    assert [axis.row_at(position + 60) for position in axis.positions(range(500))] == list(range(500))


def test_a_zone_shows_in_labels_and_positions():
    axis = CalendarAxis(start=datetime(1970, 1, 1, 5, 30), step=60, period="second", utc_offset=330)
    assert (axis.labels([1]), axis.positions([1]).tolist()) == (["1970-01-01 05:31:00+05:30"], [60])


def test_numbered_rows_have_tidy_labels():
    assert StepAxis(start=-0.3, step=0.1).labels(np.arange(2, 7)) == ["-0.1", "0", "0.1", "0.2", "0.3"]


@pytest.mark.parametrize(
    ("axis", "step", "duration"),
    [
        (StepAxis(), None, None),
        (StepAxis(step=4e-8, unit="s", name="time"), "40 ns", "1.68 µs"),
        (StepAxis(step=2, unit="day", name="day"), "2 days", "84 days"),
        (StepAxis(step=0.05, name="time"), "0.05", "2.1 time units"),
        (CalendarAxis(start=datetime(2020, 1, 1), period="month"), "1 month", "3.5 years"),
    ],
)
def test_steps_in_words(axis, step, duration):
    assert (axis.step_text, axis.duration(42)) == (step, duration)
