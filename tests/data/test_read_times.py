"""Time stamps decide the spacing, however they are written."""

import re

import numpy as np
import pandas as pd
import pytest

from mklgui.core.errors import Refusal
from mklgui.data import Ambiguous, ReadOptions, read_pasted, summarise


def wave(count):
    return np.round(20 * np.sin(np.arange(count) / 1.7) + 0.25, 2)


def read(times, heading="time", values=None, **options):
    values = wave(len(times)) if values is None else values
    lines = [f"{time},{value}" for time, value in zip(times, values, strict=True)]
    return read_pasted("\n".join([f"{heading},x"] * bool(heading) + lines), ReadOptions(**options))


def stamps(start, step, form, count=60, zone=None):
    # Windows' strftime takes only letters of the system's code page, so each field goes alone.
    return [
        form(t) if callable(form) else re.sub("%.", lambda field, t=t: t.strftime(field[0]), form)
        for t in pd.date_range(start, periods=count, freq=step, tz=zone)
    ]


def next_time(data):
    return data.time.labels([len(data)])[0]


@pytest.mark.parametrize(
    ("heading", "start", "step", "form", "step_text", "following"),
    [
        *(
            (heading, "2020-01-01", "D", form, "1 day", "2020-03-01")
            for heading, form in [
                *(
                    ("date", form)
                    for form in ("%F", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%Y/%m/%d", "%Y%m%d")
                ),
                *(
                    ("date", form)
                    for form in ("%d-%b-%y", '"%B %d, %Y"', "%a %d %b %Y", "%d%b%Y", "%Y年%m月%d日")
                ),
                ("date", lambda t: (t - pd.Timestamp("1899-12-30")).days),
                ("year,month,day", "%Y,%m,%d"),
                ("Day,Month,Year", "%d,%b,%Y"),
                ("year,doy", "%Y,%j"),
                ("", "%Y,%m,%d"),
                ("", "%Y%m%d"),
            ]
        ),
        *(
            (heading, "2020-01-31 20:00", "30min", form, "30 min", "2020-02-02 02:00:00")
            for heading, form in [
                *(
                    ("time", form)
                    for form in ("%FT%T", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%Y%m%d%H%M")
                ),
                ("time", "%Y%m%dT%H%M%S"),
                ("timestamp", lambda t: int(t.timestamp())),
                ("time_ms", lambda t: int(t.timestamp() * 1000)),
                ("date,time", "%F,%T"),
                ("time,date", "%H:%M,%d/%m/%Y"),
                ("date,time", "%F,%H%M"),
                ("YY,MM,DD,hh,mm", "%Y,%m,%d,%H,%M"),
            ]
        ),
        *(
            (heading, "1949-01-01", "MS", form, "1 month", "1954-01-01")
            for heading, form in [
                *(
                    ("month", form)
                    for form in ("%Y-%m", "%b-%y", "%B %Y", "%m/%Y", "%YM%m", "%Y%m", "%d/%m/%Y")
                ),
                ("date", "%m/%d/%Y"),
                ("year", lambda t: f"{t.year + (t.month - 0.5) / 12:.3f}"),
                ("year,month", "%Y,%B"),
                ("Year,Period", "%Y,M%m"),
                ("", "%Y,%m"),
            ]
        ),
        ("date", "2015-01-31", "ME", "%F", "1 month", "2020-01-31"),
        ("date", "2015-02-27", "BME", "%F", "1 month", "2020-02-29"),
        ("date", "2000-01-01", "QS", lambda t: f"{t.year}-Q{t.quarter}", "3 months", "2015-01-01"),
        ("year,quarter", "2000-01-01", "QS", lambda t: f"{t.year},{t.quarter}", "3 months", "2015-01-01"),
        ("date", "1950-12-31", "YE", "%F", "1 year", "2010-12-31"),
        ("year", "1950", "YS", "%Y", "1 year", "2010"),
        ("date", "2020-01-06", "7D", "%F", "7 days", "2021-03-01"),
        ("week", "2020-01-06", "7D", "%G-W%V", "7 days", "2021-03-01"),
        ("year,week", "2020-01-06", "7D", "%G,%V", "7 days", "2021-03-01"),
        ("date", "2021-01-04", "B", "%F", "1 business day", "2021-03-29"),
        ("date", "2021-01-04", "28D", "%F", "28 days", "2025-08-11"),
        ("time", "2021-01-04", "250ms", "%F %T.%f", "0.25 s", "2021-01-04 00:00:15.000"),
        ("time", "2021-01-04 23:55", "10s", "%T", "10 s", "86700"),
        ("time", "2021-01-04", "1500ms", lambda t: t.strftime("%M:%S.%f")[:-5], "1.5 s", "90"),
    ],
)
def test_spellings_of_time(heading, start, step, form, step_text, following):
    times = stamps(start, step, form)
    for data in read(times, heading), read(times[::-1], heading, wave(60)[::-1]):
        assert (data.time.step_text, next_time(data)) == (step_text, following)
        np.testing.assert_array_equal(data.column(data.preferred).values, wave(60))


@pytest.mark.parametrize("form", ["%F %T%z", "%F %T", "%d.%m.%Y %H:%M %Z", lambda t: t.isoformat()])
def test_daylight_saving_makes_no_gap_and_no_repeat(form):
    data = read(stamps("2021-03-27", "h", form, 5300, "Europe/Berlin"))
    np.testing.assert_array_equal(data.column("x").values, wave(5300))
    assert next_time(data).startswith("2021-11-02 20:00:00")


def test_a_year_that_is_given_only_once_carries_down():
    times = stamps("1949-01-01", "MS", lambda t: f"{t.year if t.month == 1 else ''},{t.month}")
    assert next_time(read(times, "year,month")) == "1954-01-01"


def test_local_midnights_stay_a_day_apart():
    data = read(stamps("2021-03-01", "D", "%F %T%z", zone="America/New_York"))
    assert (len(data), data.time.step_text, next_time(data)) == (60, "1 day", "2021-04-30")


@pytest.mark.parametrize(
    "times", [stamps("2021-01-04", step, "%F") for step in ("D", "B", "MS")] + [np.arange(60) / 10]
)
def test_absent_rows_are_gaps(times):
    kept = np.delete(np.arange(60), [1, 20, 21, 22])
    data = read(np.array(times)[kept], values=wave(60)[kept])
    assert np.flatnonzero(np.isnan(data.column("x").values)).tolist() == [1, 20, 21, 22]
    assert "no rows for 4 times" in data.notes[-1]


def test_shuffled_rows_are_sorted():
    order = np.random.default_rng(0).permutation(60)
    data = read(np.array(stamps("2021-01-04", "D", "%F"))[order], values=wave(60)[order])
    np.testing.assert_array_equal(data.column("x").values, wave(60))


@pytest.mark.parametrize(
    ("times", "step"),
    [
        (np.round(np.arange(500) / 1024, 4), 1 / 1024),
        (np.round(np.arange(500) / 700, 3), 1 / 700),
        (np.round(np.arange(500) / 3000, 3), 1 / 3000),
        (np.arange(500, dtype=np.float32) * np.float32(0.01), 0.01),
        (60 * np.arange(500) + np.random.default_rng(1).integers(-4, 5, 500), 60),
        (np.arange(500) + np.random.default_rng(1).uniform(-0.3, 0.3, 500), 1),
        (stamps("2021-01-04", "100ms", "%F %T", 500), 0.1),
        (stamps("2021-01-04", "1040ms", "%F %T", 500), 1.04),
    ],
)
def test_rounded_and_jittered_times_are_still_even(times, step):
    data = read(times)
    np.testing.assert_array_equal(data.column("x").values, wave(500))
    assert data.time.step == pytest.approx(step, rel=0.005)


@pytest.mark.parametrize("heading", ["time", ""])
def test_uneven_times_are_reported(heading):
    times = np.cumsum(np.random.default_rng(2).uniform(0.1, 2, 200))
    with pytest.raises(Ambiguous, match="uneven") as asked:
        read(times, heading)
    assert (asked.value.setting, asked.value.choices) == ("spacing", ("resample", "rows"))


def test_uneven_times_can_be_resampled_or_ignored():
    times = np.cumsum(np.random.default_rng(2).uniform(0.1, 2, 200))
    line = read(times, values=3 * times + 1, spacing="resample")
    errors = line.column("x").values - 3 * line.time.positions(range(len(line))) - 1
    assert np.mean(np.abs(errors) < 1e-9) > 0.97
    np.testing.assert_array_equal(read(times, spacing="rows").column("x").values, wave(200))


def test_resampling_does_not_bridge_a_long_gap():
    data = read([0, 1, 2.5, 3, 4, 20, 21, 22], step="1")
    assert np.flatnonzero(np.isnan(data.column("x").values)).tolist() == list(range(5, 20))


def test_a_coarser_step_takes_means():
    data = read(stamps("2021-01-01", "D", "%F", 90), step="1 month")
    np.testing.assert_allclose(
        data.column("x").values, [part.mean() for part in np.split(wave(90), [31, 59])]
    )
    assert next_time(data) == "2021-04-01"


def test_a_step_can_be_given_where_the_file_has_none():
    assert read_pasted("1.5\n2\n0.5\n", ReadOptions(step="250 Hz")).time.step_text == "0.004 s"


def test_repeated_times():
    times = stamps("2021-01-04", "D", "%F", 5)
    times.insert(2, times[1])
    assert read(times, values=[1, 5, 5, 2, 7, 3]).column("x").values.tolist() == [1, 5, 2, 7, 3]
    with pytest.raises(Ambiguous, match="line 4"):
        read(times, values=[1, 5, 6, 2, 7, 3])
    for how, kept in ("mean", 5.5), ("first", 5), ("last", 6):
        assert read(times, values=[1, 5, 6, 2, 7, 3], repeats=how).column("x").values[1] == kept


def test_day_and_month_order_is_asked_for_when_both_fit():
    times = stamps("2021-03-01", "D", "%d/%m/%Y", 10)
    with pytest.raises(Ambiguous) as asked:
        read(times)
    assert (asked.value.setting, asked.value.choices) == ("date_order", ("dmy", "mdy"))
    assert next_time(read(times, date_order="dmy")) == "2021-03-11"
    assert next_time(read(times, date_order="mdy")) == "2021-11-03"
    with pytest.raises(Refusal, match="13/03/2021"):
        read(stamps("2021-03-01", "D", "%d/%m/%Y"), date_order="mdy")


@pytest.mark.parametrize("interleaved", [False, True])
@pytest.mark.parametrize("heading", ["day,site", ""])
def test_stacked_series_are_told_apart(interleaved, heading):
    keys = [(day, site) for site in (3, 8) for day in range(0, 60, 2)]
    keys = sorted(keys) if interleaved else keys
    times = [f"{day},{site}" for day, site in keys]
    with pytest.raises(Ambiguous) as asked:
        read(times, heading)
    data = read(times, heading, group=asked.value.choices[1])
    np.testing.assert_array_equal(
        data.column(data.preferred).values, wave(60)[[site == 8 for _, site in keys]]
    )
    assert data.time.step == 2


def test_records_whose_time_starts_again_are_parts():
    np.testing.assert_array_equal(read([*range(40), *range(20)], group="2").column("x").values, wave(60)[40:])


@pytest.mark.parametrize(
    "heading", ["", "Year Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec\n", " 1990 1994\n"]
)
def test_a_year_by_month_grid_is_one_series(heading):
    grid = np.r_[wave(55), [-99.99] * 5].reshape(5, 12)
    text = (
        heading
        + "".join(f"{1990 + i} {' '.join(map(str, row))}\n" for i, row in enumerate(grid))
        + " -99.99\n"
    )
    data = read_pasted(text)
    np.testing.assert_array_equal(data.columns[0].values, np.r_[wave(55), [np.nan] * 5])
    assert next_time(data) == "1995-01-01"
    with pytest.raises(Ambiguous, match="a year to each row"):
        read_pasted(text, ReadOptions(column="3"))
    assert summarise(read_pasted(text, ReadOptions(column="3", layout="columns")))["values"] == 5


def test_years_along_the_top_are_the_time():
    lines = [["Country", *range(1990, 2020)], ["Chile", *wave(30)], ["Peru", *-wave(30)]]
    data = read_pasted("\n".join(",".join(map(str, line)) for line in lines), ReadOptions(column="Peru"))
    np.testing.assert_array_equal(data.column("Peru").values, -wave(30))
    assert next_time(data) == "2020"


@pytest.mark.parametrize("heading", ["u", "T", "time", ""])
def test_a_signal_is_not_taken_for_time(heading):
    data = read(wave(60)[::-1], heading, column="2")
    assert (len(data), len(data.columns), data.time.step_text) == (60, 2, None)


@pytest.mark.parametrize("form", ["15/{month:02}/{year:02}", "{year:02}{month:02}15", "{year},{month}"])
def test_two_digit_years_stay_in_one_run(form):
    heading = "year,month" if "," in form else "date"
    lines = [f"{form.format(year=20 + i // 12, month=1 + i % 12)},{np.sin(i):.3f}" for i in range(12 * 70)]
    data = read_pasted("\n".join([f"{heading},x", *lines]))
    assert (len(data), data.time.labels([0])[0][:7]) == (12 * 70, "1920-01")


def test_dates_under_a_microsecond_apart_are_a_question():
    text = "date,x\n" + "".join(f"2020-01-01 00:00:00.{100 * i:09},{np.sin(i):.3f}\n" for i in range(40))
    with pytest.raises(Ambiguous, match="under a microsecond"):
        read_pasted(text)
    assert len(read_pasted(text, ReadOptions(spacing="rows"))) == 40


def test_a_step_far_too_short_is_named_as_the_cause():
    with pytest.raises(Refusal, match="step of 1e-09 would make") as refused:
        read_pasted("t,x\n0,1.5\n1,2.5\n2,0.5\n3,4.5\n", ReadOptions(step="1e-9"))
    assert refused.value.setting == "step"
