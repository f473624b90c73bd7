"""Finding the numbers in text as instruments, agencies and spreadsheets write it."""

import numpy as np
import pytest

from mklgui.core.errors import Refusal
from mklgui.data import Ambiguous, ReadOptions, read_pasted

VALUES = [round(2500 * np.sin(i / 1.7 + 0.3).item(), 2) for i in range(60)]
NAN = np.nan


def rows(form, values=VALUES):
    return "".join(
        (form(i, v) if callable(form) else form.format(i=i, v=v)) + "\n" for i, v in enumerate(values)
    )


def series(text, **options):
    data = read_pasted(text, ReadOptions(**options))
    return data.column(data.preferred).values


def german(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


SAME_SERIES = {
    "bare column": rows("{v}"),
    "one long row": ", ".join(map(str, VALUES)),
    "one long row with a name and a last comma": "x," + ",".join(map(str, VALUES)) + ",\n",
    "a pasted Python list": str(VALUES),
    "a pasted MATLAB vector": "x = [" + " ".join(map(str, VALUES)) + "];",
    "time and values in two rows": "t\t"
    + "\t".join(map(str, range(60)))
    + "\nx\t"
    + "\t".join(map(str, VALUES)),
    "a count above the heading": "Run\n60\nx\n" + rows("{v}"),
    "dimensions above a matrix": "60\n" + rows("{i} {v}"),
    "bare decimal commas": rows(lambda i, v: str(v).replace(".", ",")),
    "decimal commas under a heading": "Spannung\n" + rows(lambda i, v: str(v).replace(".", ",")),
    "decimal commas and spaces": rows(lambda i, v: f"{i} {v}".replace(".", ",")),
    "quoted decimal commas": "t,x\n" + rows(lambda i, v: f'{i},"{german(v)}"'),
    "thousands commas": "x\n" + rows("{v:,.2f}"),
    "thousands points": "t;x\n" + rows(lambda i, v: f"{i};{german(v)}"),
    "thousands spaces": "x\n" + rows(lambda i, v: german(v).replace(".", " ")),
    "thousands apostrophes": "t;x\n" + rows(lambda i, v: f"{i};{v:,.2f}".replace(",", "'")),
    "currency": "t\tx\n" + rows("{i}\t${v:,.2f}"),
    "accountants' brackets": "t,x\n" + rows(lambda i, v: f"{i},{v}" if v > 0 else f"{i},({-v})"),
    "percent": "t,x\n" + rows("{i},{v}%"),
    "units in the cells": "x\n" + rows("{v} mV"),
    "typographic minus": rows(lambda i, v: f"{i}\t{v}".replace("-", "−")),
    "Fortran exponents": rows(lambda i, v: f"  {i:4}  {v: .8E}".replace("E", "D")),
    "pandas index": ",x\n" + rows("{i},{v}"),
    "pandas default headings": ",0\n" + rows("{i},{v}"),
    "pandas index and time": ",t,x\n" + rows(lambda i, v: f"{i},{i / 4},{v}"),
    "R row names": '"x"\n' + rows('"{i}" {v}'),
    "numpy heading": "# t x\n" + rows("{i:.18e} {v:.18e}"),
    "Markdown": "| t | x |\n|---|---|\n" + rows("| {i} | {v} |"),
    "sep line": "sep=;\nt;x\n" + rows("{i};{v}"),
    "many settings first": rows("Gain {i},{i}") + "\nt,x\n" + rows("{i},{v}"),
    "a heading on two lines of one cell": 't,"level\n(m)"\n' + rows("{i},{v}"),
    "a remark with a line break": "t,x,remark\n" + rows(lambda i, v: f"{i},{v}," + '"a\nb"' * (i % 7 == 3)),
    "an unclosed quotation mark": "t,x,remark\n" + rows(lambda i, v: f"{i},{v}," + '"pipe' * (i == 7)),
    "repeated headings": "t,x\n" + rows(lambda i, v: "t,x\n" * (i % 28 == 27) + f"{i},{v}"),
    "repeated heading of one column": "x\n" + rows(lambda i, v: "x\n" * (i == 30) + f"{v}"),
    "events between rows": "t,x\n" + rows(lambda i, v: "battery low\n" * (i % 20 == 2) + f"{i},{v}"),
    "comments and blank lines": rows(lambda i, v: "\n# again 3\n  \n" * (i % 20 == 2) + f"{i} {v}"),
    "summary rows": "name,x\n" + rows("r{i},{v}") + "Total,5\nMean,3.1\n",
    "statistics below": "t,x\n" + rows("{i},{v}") + "\nmean,deviation\n1.5,2.5\n",
    "row count below": rows("{i} {v}") + "60 rows selected\n",
    "lines that end in semicolons": rows("{i} {v};"),
    "a word among the numbers of the last row": rows(lambda i, v: f"{i} {'off' if i == 59 else 1} {v}"),
    "flags beside the values": rows("{v} OK"),
    "a constant and a flag column": "id,t,x,qc\n" + rows(lambda i, v: f"7,{i},{v},{i % 2}"),
    "doubled carriage returns": ("t,x\n" + rows("{i},{v}")).replace("\n", "\r\r\n"),
    "spaces, with units in the headings": "Time (s)   Voltage (V)\n" + rows("{i:8} {v:12}"),
}


@pytest.mark.parametrize("form", SAME_SERIES)
def test_the_form_does_not_change_the_series(form):
    assert series(SAME_SERIES[form]).tolist() == VALUES


def test_a_total_with_no_label_is_not_a_value():
    data = read_pasted("x\n" + rows("{v}", [*range(20, 50), sum(range(20, 50))]))
    assert len(data) == 30
    assert "line 32" in data.notes[0]


@pytest.mark.parametrize(
    "mark", ["", "NaN", "n/a", "#N/A", "#DIV/0!", "---", "inf", "?3.5", "about 3.5", "-9999"]
)
@pytest.mark.parametrize("row", [0, 1, 30, 59])
@pytest.mark.parametrize("form", ["t,x\n{i},{v}", 'x\n"{v}"'])
def test_a_missing_value_keeps_its_place(form, row, mark):
    heading, line = form.split("\n")
    text = heading + "\n" + rows(line, [*VALUES[:row], mark, *VALUES[row + 1 :]])
    np.testing.assert_array_equal(series(text), [*VALUES[:row], NAN, *VALUES[row + 1 :]])


def test_skipped_and_spoilt_lines_are_reported_by_number():
    data = read_pasted("Trial 4\n\nt,x\n" + rows("{i},{v}", [1.5, 2.5, "<0.1", 0.5, 4.5]) + "end of file\n")
    notes = " ".join(data.notes)
    assert all(part in notes for part in ("line 1:", '"<0.1" on line 6', "line 9:"))


def test_a_blank_cell_of_aligned_columns_does_not_shift_the_others():
    text = "   t        a        b\n" + rows(lambda i, v: f"{i:4} {'' if i == 9 else v:>8} {v / 2:8.1f}")
    np.testing.assert_array_equal(series(text, column="a"), [*VALUES[:9], NAN, *VALUES[10:]])


@pytest.mark.parametrize(
    ("values", "sentinel", "is_missing"),
    [
        (np.linspace(310, 400, 50), -99.99, True),
        (np.linspace(0, 50_000, 50), -999, True),
        (np.linspace(-3, 3, 50), 9.9e37, True),
        (np.linspace(-30, 40, 50), -99, True),
        (np.linspace(-500, 500, 50), -99.99, False),
        (np.linspace(20, 98, 50), 99.9, False),
        (np.linspace(0, 2000, 50), 999, False),
    ],
)
def test_a_sentinel_is_missing_only_where_it_cannot_be_a_measurement(values, sentinel, is_missing):
    text = rows("{v}", [*values[::2], sentinel, *values[1::2]])
    assert np.isnan(series(text)).sum() == is_missing
    assert series(text, missing="none")[25] == sentinel


def test_a_declared_or_given_mark_is_missing():
    text = rows("{v}", [3.5, -7, 1.25, 2.5, 0.5])
    assert np.isnan(series("# missing value: -7\n" + text)[1])
    assert np.isnan(series(text, missing="-7")[1])
    assert series(text)[1] == -7


@pytest.mark.parametrize(
    ("text", "setting", "answer", "first"),
    [
        ("u,v\n" + rows(lambda i, v: f"{v},{VALUES[-i]}"), "column", "u", VALUES[0]),
        ("12,5\n17,25\n11,75\n14,5\n", "separator", "none", 12.5),
        ("t\tx\n0\t1,234\n1\t5,678\n2\t3,456\n", "decimal", "point", 1234),
        ("t;x\n0;1.234\n1;987\n2;3.450\n3;75\n", "decimal", "comma", 1234),
        (rows("{v}", [-1 if i % 9 == 4 else 20 + i * 7 % 50 for i in range(60)]), "missing", "-1", 20),
        ("x\n" + rows(lambda i, v: f"about {i}.5" if i % 4 == 1 else str(v)), "missing", "all", VALUES[0]),
        ("run,x\n" + rows(lambda i, v: f"{'ab'[i // 30]},{v}"), "group", "run=b", VALUES[30]),
        (
            rows(lambda i, _: " ".join(map(str, VALUES[7 * i : 7 * i + 7])), range(9)),
            "layout",
            "across",
            VALUES[0],
        ),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(text, setting, answer, first):
    with pytest.raises(Ambiguous) as asked:
        read_pasted(text)
    assert asked.value.setting == setting
    assert answer in asked.value.choices
    assert series(text, **{setting: answer})[0] == first


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t,x\n" + rows(lambda i, v: f"{i},{v / 2.2:,.2f}"), "more numbers than columns"),
        ("t,x\n" + rows(lambda i, v: f"{i},{v}".replace(".", ",")), "more cells than"),
        ("x\n" + rows(lambda i, v: f"{v} {'mV' if i % 2 else 'V'}"), "different units"),
        ("date,level\n", "no rows of numbers"),
        ("Only words\nand more words\n", "no rows of numbers"),
        ('{"x": [1, 2, 3]}', "JSON"),
        (" \n", "empty"),
        pytest.param("word\n" * 51_000 + "1,2\n" * 5, "lines at the start", id="a log"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_pasted(text)


def test_each_choice_can_be_overridden():
    text = "a;b\n1,5;9\nc;d\n2,5;8\n0,5;7\n4,5;1\n3,5;6\n"
    chosen = {"separator": "semicolon", "decimal": "comma", "header_line": 3, "first_line": 5, "last_line": 6}
    data = read_pasted(text, ReadOptions(column="c", **chosen))
    assert data.column("c").values.tolist() == [0.5, 4.5]
    assert data.origin.options.last_line == 6


@pytest.mark.parametrize("wanted", ["Level (m)", "level", "LEVEL (M)", "3"])
def test_a_column_is_found_by_name_or_number(wanted):
    text = "t,flow,Level (m)\n" + rows(lambda i, v: f"{i},{v / 2},{v}")
    assert series(text, column=wanted).tolist() == VALUES


def test_a_regression_table_keeps_every_row_and_column():
    text = rows(lambda i, v: f"{'BA'[i % 2]},{1950 + i * i // 9},{i % 3}, {v}")
    data = read_pasted(text, ReadOptions(layout="table"))
    assert (len(data), len(data.columns), data.preferred) == (60, 4, "column 4")
    assert data.columns[0].categories == ("A", "B")
    assert data.columns[0].values[:3].tolist() == [1, 0, 1]


def test_a_report_with_an_uneven_input_is_a_plain_table():
    report = "Study of 14 samples\n\n  b1 =  500  6.3E+02\n  b2 =  0.1  2.0E-04\n\nData:   y      x\n"
    data = read_pasted(report + rows(lambda i, v: f"   {v}E0   {1.3**i:.1f}E0", VALUES[:14]))
    assert (len(data), data.names, data.preferred) == (14, ("y", "x"), "y")


INSTRUMENTS = {
    "settings beside the samples": (
        rows(
            lambda i, v: (
                ["Record Length,6e1", "Vertical Units,V", "Horizontal Units,s", ","][min(i, 3)]
                + f",,{(i - 30) * 2e-9:.12f},{v},"
            )
        ),
        "column 5",
        "V",
        "2 ns",
    ),
    "step under its name": (
        "X,CH1,Start,Increment,\nSequence,Volt,-6.0e-03,1.0e-05\n" + rows("{i},{v},"),
        "CH1",
        "Volt",
        "10 µs",
    ),
    "units row": (
        "x-axis,1\nsecond,Volt\n" + rows(lambda i, v: f"{i * 5e-4:+.3E},{v:+.6E}"),
        "1",
        "Volt",
        "0.0005 s",
    ),
    "empty time column": (
        "Delta_X\t0.25\t\n***End_of_Header***\t\nX_Value\tForce\tComment\n" + rows("\t{v}"),
        "Force",
        "",
        "0.25 s",
    ),
    "rate in a comment": ("% Sampling rate: 2 kHz\nvoltage\n" + rows("{v}"), "voltage", "", "0.0005 s"),
    "logger with four heading lines": (
        '"TOA5","hut","CR1000","1234","Std.32"\n"TIMESTAMP","RECORD","AirT"\n"TS","RN","Deg C"\n"","","Avg"\n'
        + rows('"2021-05-01 00:{i:02}:00",{i},{v}'),
        "AirT",
        "Deg C",
        "1 min",
    ),
    "numbered rows and a zone in the heading": (
        '"Plot Title: 1042"\n"#","Date Time, GMT-05:00","Temp, °F","Stopped"\n'
        + rows("{i},05/14/21 01:{i:02}:00 PM,{v},"),
        "Temp, °F",
        "",
        "1 min",
    ),
    "single quotation marks": (
        "'Elapsed time','ECG'\n'm:ss.mmm','mV'\n" + rows(lambda i, v: f"'0:00.{4 * i:03}',{v}"),
        "ECG",
        "mV",
        "0.004 s",
    ),
    "a station number before packed dates": (
        "STATION;MESS_DATUM;TT;eor\n"
        + rows(lambda i, v: f"  433;200101{i // 24 + 1:02}{i % 24:02}; {v};eor"),
        "TT",
        "",
        "1 hour",
    ),
    "two commented heading lines": (
        "#YY  MM DD hh mm  ATMP\n#yr  mo dy hr mn  degC\n" + rows("2020 01 05 03 {i:02} {v}"),
        "ATMP",
        "degC",
        "1 min",
    ),
    "prose as wide as the header": (
        "Gaps are marked\nyyyy  mm     rain\n" + rows(lambda i, v: f"{1990 + i // 12}  {i % 12 + 1:2} {v:8}"),
        "rain",
        "",
        "1 month",
    ),
    "dates split by spaces": (
        rows(lambda i, v: f"{i % 31 + 1} {'Jul' if i < 31 else 'Aug'} 2020 {v}"),
        "column 4",
        "",
        "1 day",
    ),
    "days and hours": ("day,hour,x\n" + rows(lambda i, v: f"{i // 24},{i % 24},{v}"), "x", "", "1 hour"),
    "field formats": (
        "# gauge\nagency\tdatetime\tflow\n5s\t20d\t14n\n" + rows("US\t2012-07-01 03:{i:02}\t{v}"),
        "flow",
        "",
        "1 min",
    ),
}


@pytest.mark.parametrize("form", INSTRUMENTS)
def test_instrument_exports_give_name_unit_and_step(form):
    text, name, unit, step = INSTRUMENTS[form]
    data = read_pasted(text)
    assert (data.preferred, data.column(name).unit, data.time.step_text) == (name, unit, step)
    assert data.column(name).values.tolist() == VALUES
