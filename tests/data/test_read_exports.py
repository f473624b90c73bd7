"""The layouts and spellings of particular kinds of program, instrument and agency."""

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from mklgui.core.errors import Refusal
from mklgui.data import ReadOptions, read_dataset, read_pasted

VALUES = np.round(10 + 3 * np.sin(np.arange(96) / 1.7), 2)


def rows(form):
    return "".join(form(i, value) + "\n" for i, value in enumerate(VALUES))


def series(data):
    return data.column(data.preferred).values


def with_gaps(*places):
    return np.where(np.isin(np.arange(len(VALUES)), places), np.nan, VALUES)


@pytest.mark.parametrize(
    ("step", "form"),
    [
        ("h", "%a %b %e %T %Y"),
        ("h", "%F %I %p"),
        ("h", "%FT%H"),
        ("h", "%d.%m.%Y %H.%M"),
        ("h", "%F_%H-%M-%S"),
        ("h", "[%F %T]"),
        ("h", "'[%T.000 %d/%m/%Y]'"),
        ("h", "%Y-%jT%T"),
        ("D", "%Y-%j"),
        ("D", "%Y%j"),
        ("D", "%y%m%d"),
        ("7D", "%F/2030-01-01"),
        ("D", "%d%m%Y"),
        ("D", "%m%d%Y"),
        ("D", "%d. %m. %Y"),
        ("W-MON", "%G%V"),
        ("MS", "%Y.%m"),
        ("MS", "%Y:%m"),
        ("MS", "%m.%Y"),
    ],
)
def test_less_usual_spellings_of_dates(step, form):
    times = pd.date_range("2021-12-01" if step == "MS" else "2021-12-29", periods=97, freq=step)
    data = read_pasted("date,x\n" + rows(lambda i, v: f"{times[i].strftime(form)},{v}"))
    np.testing.assert_array_equal(series(data), VALUES)
    assert pd.Timestamp(data.time.labels([96])[0]) == times[96]


@pytest.mark.parametrize("spell", [str, pd.Timedelta.to_pytimedelta])
def test_durations_run_on_past_a_day(spell):
    data = read_pasted("elapsed,x\n" + rows(lambda i, v: f'"{spell(pd.Timedelta(hours=i))}",{v}'))
    np.testing.assert_array_equal(series(data), VALUES)
    assert data.time.step_text == "1 hour"


@pytest.mark.parametrize("first", [101, 1000, 120_101])
def test_a_count_is_not_taken_for_a_date(first):
    data = read_pasted("t,x\n" + rows(lambda i, v: f"{first + i},{v}"))
    assert not data.time.is_date


@pytest.mark.parametrize("mark", ["", "."])
def test_a_year_and_its_quarter_as_one_number(mark):
    data = read_pasted("quarter,x\n" + rows(lambda i, v: f"{1990 + i // 4}{mark}{i % 4 + 1},{v}"))
    assert (len(data), data.time.labels([96])) == (96, ["2014-01-01"])


@pytest.mark.parametrize(
    ("heading", "step", "form", "step_text"),
    [
        ("time,x", "5min", "%H%M,", "5 min"),
        ("time,x", "2s", "%H%M%S,", "2 s"),
        ("date,time,x", "2s", "%Y%m%d,%H%M%S,", "2 s"),
        ("", "h", "%F %I:%M:%S %p ", "1 hour"),
    ],
)
def test_times_of_day_as_numbers_or_in_two_cells(heading, step, form, step_text):
    times = pd.date_range("2021-06-01 11:00", periods=96, freq=step)
    data = read_pasted(f"{heading}\n" + rows(lambda i, v: f"{times[i].strftime(form)}{v}"))
    np.testing.assert_array_equal(series(data), VALUES)
    assert data.time.step_text == step_text


@pytest.mark.parametrize("step", [10, 50, 100])
def test_a_plain_time_is_not_taken_for_a_clock(step):
    assert read_pasted("time,x\n" + rows(lambda i, v: f"{step * i},{v}")).time.step == step


def test_days_with_no_year_are_not_shuffled_into_years():
    days = pd.date_range("2021-03-01", periods=96)
    data = read_pasted("date,x\n" + rows(lambda i, v: f"{days[i]:%b %d},{v}"))
    np.testing.assert_array_equal(series(data), VALUES)


def test_the_time_does_not_stand_in_for_values_that_cannot_be_read():
    with pytest.raises(Refusal, match=r"looks like the time.*reading\(10.0\)"):
        read_pasted("t,x\n" + rows(lambda i, v: f"{i},reading({v})"))


def test_fixed_fields_that_run_together():
    data = read_pasted(rows(lambda i, v: f"{i:4}{20 + v:6.2f}{-v:6.2f}"), ReadOptions(column="3"))
    np.testing.assert_array_equal(series(data), -VALUES)


def test_short_years_are_not_taken_for_weeks():
    days = pd.date_range("2021-03-01", periods=96)
    assert read_pasted("date,x\n" + rows(lambda i, v: f"{days[i]:%y%m%d},{v}")).time.step_text == "1 day"


def test_a_date_that_has_lost_its_year_is_a_gap():
    days = pd.date_range("2021-01-01", periods=96)
    data = read_pasted("date,x\n" + rows(lambda i, v: f"{days[i]:%F},{v}"[4 * (i == 5) :]))
    np.testing.assert_array_equal(series(data), with_gaps(5))


@pytest.mark.filterwarnings("error")
def test_one_row_that_starts_with_a_year():
    assert series(read_pasted("year,x\n2001,2.6", ReadOptions(column="x"))).tolist() == [2.6]


def test_a_date_that_never_changes_raises_no_question():
    text = "updated,period,x\n" + rows(lambda i, v: f"12/03/24,{2001 + i // 12}-{i % 12 + 1:02},{v}")
    assert read_pasted(text).time.step_text == "1 month"


def test_running_seasons_are_months():
    seasons = ["DJF", "JFM", "FMA", "MAM", "AMJ", "MJJ", "JJA", "JAS", "ASO", "SON", "OND", "NDJ"]
    data = read_pasted("SEAS YR x\n" + rows(lambda i, v: f"{seasons[i % 12]} {1950 + i // 12} {v}"))
    np.testing.assert_array_equal(series(data), VALUES)
    assert data.time.labels([96]) == ["1958-01-01"]


NAMED_X = {
    "labels with colons": rows(lambda i, v: f"a:{-v},x:{v}"),
    "labels with equals signs": "Ready\n" + rows(lambda i, v: f"t={100 * i} x={v}"),
    "labels and spaces": rows(lambda i, v: f"a: {-v}  x: {v}°C"),
    "R's table of one column": '"x"\n' + rows(lambda i, v: f'"{i + 1}" {v}'),
    "names in single quotes": "'a' 'x'\n" + rows(lambda i, v: f"{-v} {v}"),
    "an indented line of units that starts with #": "\tPt\tT\tx\tOver\n\t#\ts\tV vs. Ref.\tbits\n"
    + rows(lambda i, v: f"\t{i}\t{i / 2}\t{v}\t..x."),
    "spaces in a label before a comma": "label,x\n" + rows(lambda i, v: f"run {i} of 96 a,{v}"),
}


@pytest.mark.parametrize("layout", NAMED_X)
def test_the_series_keeps_its_name(layout):
    np.testing.assert_array_equal(series(read_pasted(NAMED_X[layout], ReadOptions(column="x"))), VALUES)


def test_a_vector_as_r_prints_it():
    lines = [f"{f'[{i + 1}]':>5} " + " ".join(map(str, VALUES[i : i + 10])) for i in range(0, 96, 10)]
    np.testing.assert_array_equal(series(read_pasted("\n".join(lines))), VALUES)


@pytest.mark.parametrize(
    ("separator", "mark"),
    [(" ", "*"), (" ", "#"), ("\t", " p"), (",", " (e)"), (",", " # peak"), (";", " ± 0.2")],
)
def test_a_footnote_mark_does_not_cost_the_value(separator, mark):
    data = read_pasted(rows(lambda i, v: f"{i}{separator}{v}{mark * (i > 70)}"))
    np.testing.assert_array_equal(series(data), VALUES)
    assert any("footnote mark" in note and "lines 72 to 96" in note for note in data.notes)


def test_a_lone_99_far_above_the_measurements_is_missing():
    data = read_pasted(rows(lambda i, v: "99.00" if i == 7 else f"{v}"))
    np.testing.assert_array_equal(series(data), with_gaps(7))


@pytest.mark.parametrize("heading", ["", "x\n"])
def test_an_empty_quoted_cell_in_one_column_is_a_gap(heading):
    data = read_pasted(heading + rows(lambda i, v: '""' if i in (0, 5, 95) else f"{v}"))
    np.testing.assert_array_equal(series(data), with_gaps(0, 5, 95))


@pytest.mark.parametrize("column", [0, 2])
@pytest.mark.parametrize(("spacing", "empty"), [(1, (5, 6, 40)), (2, ())])
def test_an_empty_cell_in_a_sheet_of_one_column_is_a_gap(tmp_path, column, spacing, empty):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, column, "x")
        for row in set(range(96)) - set(empty):
            sheet.write(2 + spacing * row, column, VALUES[row])
    np.testing.assert_array_equal(series(read_dataset(tmp_path / "a.xlsx")), with_gaps(*empty))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["°C", "€", "µ", "é", "x (°C)"])
def test_the_first_character_does_not_sway_the_encoding(tmp_path, name, encoding):
    (path := tmp_path / "a.csv").write_text(f"{name}\n" + rows(lambda i, v: f"{v}"), encoding)
    assert read_dataset(path).preferred == name
