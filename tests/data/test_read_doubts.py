"""Files that are easy to misread in silence. Each is read rightly, or raises a question."""

from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mklgui.core.errors import Refusal
from mklgui.data import Ambiguous, Preparation, ReadOptions, read_dataset, read_pasted, summarise

VALUES = np.round(10 + 3 * np.sin(np.arange(600) / 1.7), 2)
MONTHS = "YEAR   JAN   FEB   MAR   APR   MAY   JUN   JUL   AUG   SEP   OCT   NOV   DEC\n"


def rows(form, count=96):
    return "".join(form(i, value) + "\n" for i, value in enumerate(VALUES[:count]))


def dated(times, form="%F %T"):
    return "time,x\n" + rows(lambda i, v: f"{times[i].strftime(form)},{v}", len(times))


def grid(values):
    return MONTHS + "".join(
        f"{2001 + i}" + "".join(f"{v:6.1f}" for v in year) + "\n"
        for i, year in enumerate(values.reshape(-1, 12))
    )


def check(text, expected=VALUES[:96], **options):
    data = read_pasted(text, ReadOptions(**options))
    np.testing.assert_array_equal(data.column(data.preferred).values, expected)
    return data


def workbook(path, lines, **cells):
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append(line)
    for place, value in cells.items():
        book.active[place] = value
    book.save(path)
    return path


QUESTIONS = {
    "numeric codes on top": ("7 2021 9300\n" + rows(lambda i, v: f"1 5 {v}"), "first_line", "2", VALUES[:96]),
    "a short table above": (
        "t,a\n" + rows(lambda i, v: f"{i},{-v}", 9) + "\nt,b\n" + rows(lambda i, v: f"{i},{v}"),
        "first_line",
        "13",
        VALUES[:96],
    ),
    "two tables with no times": (
        "raw;c\n" + rows(lambda i, v: f"{v};1") + "scaled;c\n" + rows(lambda i, v: f"{-v};1"),
        "group",
        "part=1",
        VALUES[:96],
    ),
    "two grids": (
        "RAW\n" + grid(VALUES[:96]) + "SCALED\n" + grid(-VALUES[:96]),
        "group",
        "part=1",
        [float(f"{v:.1f}") for v in VALUES[:96]],
    ),
    "a detection limit": (
        "t,x\n" + rows(lambda i, v: f"{i},{v if v > 12 else '<12'}"),
        "limits",
        "half",
        np.where(VALUES > 12, VALUES, 6)[:96],
    ),
    "a spring clock change": (
        dated(pd.date_range("2024-03-29", periods=96, freq="h", tz="Europe/Berlin")),
        "clock_change",
        "undo",
        VALUES[:96],
    ),
    "a typical year": (
        dated([d.replace(year=1990 + d.month * 7 % 12) for d in pd.date_range("2001-01-01", periods=365)]),
        "spacing",
        "rows",
        VALUES[:365],
    ),
    "only a counter": ("index,x\n" + rows(lambda i, v: f"{i},"), "column", "index", np.arange(96)),
}


@pytest.mark.parametrize("kind", QUESTIONS)
def test_weak_evidence_is_a_question(kind):
    text, setting, answer, expected = QUESTIONS[kind]
    with pytest.raises(Ambiguous) as asked:
        read_pasted(text)
    assert (asked.value.setting, answer in asked.value.choices) == (setting, True)
    check(text, expected, **{setting: answer})


@pytest.mark.parametrize(
    ("amount", "step"),
    [
        ("5 min", "5 min"),
        ("100 mHz", "10 s"),
        ("100 MHz", "10 ns"),
        ("2 kS/s", "0.0005 s"),
        ("6 samples per hour", "10 min"),
        ("4/min", "15 s"),
    ],
)
def test_the_unit_tells_a_rate_from_an_interval(amount, step):
    text = "x\n" + rows(lambda i, v: f"{v}")
    assert (
        check(f"Sampling rate: {amount}\n{text}").time.step_text
        == check(text, step=amount).time.step_text
        == step
    )


@pytest.mark.parametrize("amount", ["3 fortnights", "100 mhz"])
def test_an_unknown_unit_is_not_guessed(amount):
    text = f"Sampling rate: {amount}\nx\n" + rows(lambda i, v: f"{v}")
    with pytest.raises(Refusal, match="unit in the setting"):
        read_pasted(text)
    check(text, step="2 s")


@pytest.mark.parametrize(("heading", "form"), [("", "%Y,%j,%m,%d,%H,%M"), ("Year,DOY,MST,x\n", "%Y,%j,%H%M")])
@pytest.mark.parametrize("day", ["2022-01-01", "2022-07-04"])
def test_the_day_of_the_year_among_other_parts(heading, form, day):
    times = pd.date_range(day, periods=96, freq="min")
    data = check(heading + rows(lambda i, v: f"{times[i].strftime(form)},{v}"))
    assert data.time.labels([96]) == [f"{day} 01:36:00"]


@pytest.mark.parametrize("form", ["%F %T,%Z", "%F %T %Z,"])
@pytest.mark.parametrize(
    ("zone", "day", "offset"),
    [
        ("America/Chicago", "2021-03-13", "-05:00"),
        ("Europe/Athens", "2021-03-27", "+03:00"),
        ("Australia/Sydney", "2021-04-03", "+10:00"),
        ("Asia/Shanghai", "2021-03-13", ""),
    ],
)
def test_named_zones(zone, day, offset, form):
    times = pd.date_range(f"{day} 12:00", periods=97, freq="15min", tz=zone)
    data = check(dated(times[:96], form).replace("time", "time,zone"))
    assert data.time.labels([96]) == [f"{times[96]:%F %T}{offset}"]


HOURS = pd.date_range("2023-03-01", periods=3000, freq="h", tz="Europe/Berlin")
OPEN = HOURS[(HOURS.hour >= 7) & (HOURS.hour < 17)]
DAYS = pd.date_range("2015-01-01", periods=9000)


@pytest.mark.parametrize(
    ("times", "count", "form"),
    [
        (OPEN, 43, "%F %T"),
        (OPEN, 500, "%F %T%z"),
        (OPEN[OPEN.day_of_week < 5], 300, "%F %T"),
        (OPEN[(OPEN.day_of_week < 5) | (OPEN.hour < 12)], 300, "%F %T"),
        (DAYS[DAYS.day_of_week < 6], 100, "%F"),
        (DAYS[DAYS.day_of_week.isin([0, 2, 4])], 100, "%F"),
        (DAYS[DAYS.day.isin([1, 15])], 101, "%F"),
        (DAYS[(DAYS.day == 15) | DAYS.is_month_end][3:], 100, "%F"),
    ],
)
def test_a_schedule_is_no_gap_and_carries_on(times, count, form):
    lines = dated(times[:count], form).splitlines()
    data = check("\n".join(lines[:21] + lines[22:]), np.where(np.arange(count) == 20, np.nan, VALUES[:count]))
    expected = times.tz_localize(None).to_numpy()
    np.testing.assert_array_equal(data.time.stamps(range(count + 60)), expected[: count + 60])
    np.testing.assert_array_equal(
        Preparation(first=4, downsample=3).select(data).time.stamps(range(30)), expected[3:93:3]
    )
    assert [data.time.row_at(at) for at in data.time.positions(range(count))] == list(range(count))


@pytest.mark.parametrize("seed", range(20))
def test_random_gaps_are_no_schedule(seed):
    random = np.random.default_rng(seed)
    times = pd.date_range(
        "2021-06-01", periods=random.choice([30, 80, 400]), freq=random.choice(["h", "6h", "D"])
    )
    assert read_pasted(dated(times[random.random(len(times)) > 0.15])).time.period == "second"


@pytest.mark.parametrize("step", ["", "0.1", "0.5", "1", "1.5", "3"])
@pytest.mark.parametrize("jitter", [0, 0.9])
def test_resampled_noise_stays_noise(step, jitter):
    random = np.random.default_rng(0)
    times = np.cumsum(1 + jitter * random.uniform(-1, 1, 6000))
    text = "t,x\n" + "".join(f"{t},{v}\n" for t, v in zip(times, random.normal(size=6000), strict=True))
    if step in ("0.1", "0.5"):
        with pytest.raises(Refusal, match="more values than were measured"):
            read_pasted(text, ReadOptions(step=step))
        return
    values = read_pasted(text, ReadOptions(spacing="resample", step=step)).column("x").values
    assert abs(pd.Series(values).autocorr()) < 0.06
    assert np.isnan(values).mean() < (0.3 if step else 0.03)


def test_comments_name_columns_only_where_they_are_headings():
    body = rows(lambda i, v: f"{i / 2} {v} {-v}")
    assert check(f"% Taken from here:\n%\n% Pulse comes first.\n{body}", column="2").preferred == "column 2"
    legends = '@ xaxis label "Time (ps)"\n@ s0 legend "Total Energy"\n@ s1 legend "Heat"\n'
    assert check(legends + body, column="Total Energy").time.step_text == "0.5 ps"


def test_a_year_is_a_heading_and_no_unit():
    assert check("Details,Values\nyear,spots\n" + rows(lambda i, v: f"{1900 + i},{v}")).preferred == "spots"
    with pytest.raises(Ambiguous, match="only counts"):
        read_pasted("# Spots, counted yearly\nyear,spots\n" + rows(lambda i, v: f"{1900 + i},"))


def test_vectors_in_brackets_are_columns():
    check(rows(lambda i, v: f"{i} ({v} {-v} {2 * v})"), column="2")


@pytest.mark.parametrize("year", [0, 20])
def test_marks_fused_to_the_year(year):
    values = VALUES.round(1)
    values[12 * year : 12 * year + 4] = -999.9
    check(grid(values), np.where(values < 0, np.nan, values))


def test_a_column_that_is_mostly_a_given_mark():
    check(
        "a,x\n" + rows(lambda i, v: f"{-v},{'MM' if i % 6 else v}", 91),
        np.where(np.arange(91) % 6, np.nan, VALUES[:91]),
        column="x",
        missing="MM",
    )


def test_event_rows_between_the_samples():
    check("t,x,event\n" + rows(lambda i, v: f"{i},{v}," + f"\n{i}.2,,Logged" * (i in (0, 40, 95))))


def test_a_wide_table_with_dates_is_not_turned():
    frame = pd.DataFrame(
        VALUES[:20, None] + np.arange(100), pd.date_range("2020-01-01", periods=20)
    ).add_prefix("s")
    check(frame.to_csv(), VALUES[:20], column="s0")


@pytest.mark.parametrize(
    ("heading", "encoding"), [("Уровень", "cp1251"), ("温度", "gb18030"), ("時間", "shift_jis")]
)
def test_a_garbled_heading_is_a_question(tmp_path, heading, encoding):
    (path := tmp_path / "a.csv").write_text(f"{heading}\n" + rows(lambda i, v: f"{v}"), encoding)
    with pytest.raises(Ambiguous) as asked:
        read_dataset(path)
    assert (asked.value.setting, encoding in asked.value.choices) == ("encoding", True)


def test_typed_cells_are_taken_as_they_are(tmp_path):
    values = [1.234e-05, 1.234, *VALUES[:30]]
    path = workbook(
        tmp_path / "a.xlsx", [("time", "v"), *((timedelta(minutes=i - 10), v) for i, v in enumerate(values))]
    )
    data = read_dataset(path, ReadOptions(decimal="comma"))
    assert (data.column("v").values.tolist(), data.time.start, data.time.step) == (values, -600, 60)


def test_unsaved_formulas_and_stray_cells_are_refused(tmp_path):
    with pytest.raises(Refusal, match="no saved values"):
        read_dataset(workbook(tmp_path / "a.xlsx", [("t", "v"), *((i, "=A2*2") for i in range(30))]))
    with pytest.raises(Refusal, match="row 1,048,576 and column 91"):
        read_dataset(workbook(tmp_path / "a.xlsx", enumerate(VALUES), CM1048576="note"))


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("table.mat", {}, "writetable"),
        ("datetime.mat", {}, "posixtime"),
        ("unsaved-formulas.xlsx", {}, "no saved values"),
        ("stray-far-cell.xlsx", {}, "stray cell"),
        ("series-per-line.tsf", {}, "a series on each line"),
        ("negative-durations.xlsx", {}, {"column": "v", "values": 100, "start": "-600"}),
        ("rate-in-minutes.txt", {}, {"step": "5 min"}),
        ("millihertz.txt", {}, {"step": "10 s"}),
        ("year-doy-month-day.dat", {}, {"step": "1 min", "start": "2022-01-01 00:00:00"}),
        ("year-doy-hhmm.csv", {}, {"step": "1 min", "start": "2021-07-04 00:00:00"}),
        (
            "numeric-code-header.txt",
            {"first_line": 2},
            {"column": "column 3", "values": 200, "mean": -19.715},
        ),
        ("legend-lines.xvg", {"column": "Temperature"}, {"first": 300.365}),
        ("comment-as-header.txt", {"column": "1"}, {"column": "column 1"}),
        ("zone-column.txt", {}, {"values": 96, "missing": 0}),
        ("spring-clock.csv", {}, "daylight saving"),
        ("spring-clock.csv", {"clock_change": "undo"}, {"values": 312, "missing": 0}),
        ("numeric-code-header.txt", {}, "part of a header"),
        ("two-tables-second-taken.txt", {}, "a table of its own"),
        ("two-year-tables.txt", {}, "a table of its own"),
        ("typical-year.csv", {}, "jumps back"),
        ("below-detection.csv", {}, "only a limit"),
        ("fused-first-year.txt", {}, {"values": 144, "missing": 4, "mean": 40.74}),
        ("two-tables-second-taken.txt", {"group": "1"}, {"mean": 0.075172}),
        ("two-year-tables.txt", {"group": "1"}, {"mean": 0.008661}),
        ("typical-year.csv", {"spacing": "rows"}, {"values": 365, "first": 14.6}),
        ("mostly-mm.txt", {"column": "PERIOD", "missing": "MM"}, {"values": 40, "missing": 0, "mean": 7.26}),
        ("bracketed-vectors.txt", {"column": "2"}, {"mean": 0.999874}),
        ("event-rows.csv", {}, {"values": 100, "mean": 22.0739, "step": "1 hour"}),
        ("wide.csv", {"column": "sensor3"}, {"values": 60, "step": "1 month"}),
        ("opening-hours.csv", {}, {"missing": 0, "next": "2023-05-04 07:00:00"}),
        ("semi-monthly.csv", {}, {"missing": 0, "next": "2023-01-01"}),
        ("tone.wav", {}, {"values": 2000, "step": "0.000125 s"}),
        ("../forecasts/repeats.csv", {"group": "all"}, {"column": "x", "recordings": 12, "next": "40"}),
        ("../forecasts/driven.csv", {"column": "response"}, {"values": 1000, "missing": 0, "future": 100}),
    ],
)
def test_published_cases(shared, name, options, expected):
    path = shared / "cases/reading" / name
    if isinstance(expected, str):
        with pytest.raises(Refusal, match=expected):
            read_dataset(path)
        return
    data = read_dataset(path, ReadOptions(**options))
    report = summarise(data) | {"next": data.time.labels([len(data)])[0]}
    for key, value in expected.items():
        assert report[key] == (pytest.approx(value, rel=1e-4) if isinstance(value, float) else value)
