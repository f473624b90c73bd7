import numpy as np
import openpyxl
import pandas as pd
import pytest

from mklgui.core.errors import Refusal
from mklgui.data import (
    Dataset,
    Preparation,
    ReadOptions,
    dataset_from_pandas,
    join_recordings,
    next_times,
    read_dataset,
    read_more,
    read_pasted,
    summarise,
)

NAN = np.nan
WAVE = np.sin(np.arange(90.0) ** 1.3).round(5)
TRIALS = [(trial, t / 2, WAVE[30 * n + t]) for n, trial in enumerate((7, 3, 5)) for t in range(30)]
DRIVEN = "t (s),drive,response\n" + "".join(
    f"{i / 2},{WAVE[-i]},{WAVE[i] if i < 30 else ''}\n" for i in range(36)
)


def text(heading, rows):
    return "\n".join([heading, *(",".join(map(str, row)) for row in rows)]) + "\n"


def same(data, name, expected):
    np.testing.assert_array_equal(data.column(name).values, expected)


@pytest.mark.parametrize("rows", [TRIALS, sorted(TRIALS, key=lambda row: row[1])])
def test_all_groups_lie_end_to_end_in_the_order_of_the_file(rows):
    data = read_pasted(text("trial,t,x", rows), ReadOptions(group="all", constants="volts=1,5;2;2.5"))
    assert (data.starts, data.recordings) == ((0, 30, 60), ("trial=7", "trial=3", "trial=5"))
    same(data, data.preferred, WAVE)
    same(data, "volts", np.repeat([1.5, 2, 2.5], 30))
    assert data.time.labels([60, 90]) == ["0", "15"]
    same(data.appended([0.1]), "volts", np.repeat([1.5, 2, 2.5], [30, 30, 31]))


def test_sheets_and_files_are_recordings(tmp_path):
    book, paths = openpyxl.Workbook(), []
    for n in range(3):
        rows = [row[1:] for row in TRIALS[30 * n : 30 * n + 30]]
        sheet = book.create_sheet(f"run {n}")
        for row in [("t", "x"), *rows]:
            sheet.append(row)
        paths.append(tmp_path / f"{n}.csv")
        paths[-1].write_text(text("t,x", rows))
    book.save(tmp_path / "runs.xlsx")
    sheets, files = read_dataset(tmp_path / "runs.xlsx", ReadOptions(sheet="all")), read_dataset(paths)
    assert (sheets.recordings, files.recordings) == (("run 0", "run 1", "run 2"), ("0.csv", "1.csv", "2.csv"))
    same(sheets, "x", WAVE)
    assert sheets.columns == files.columns


@pytest.mark.parametrize(
    ("heading", "step", "constants", "cause"),
    [("t,y", 1, None, "same columns"), ("t,x", 2, None, "same step"), ("t,x", 1, {"v": [1]}, "makes 2")],
)
def test_unlike_recordings_are_refused(heading, step, constants, cause):
    first = read_pasted(text("t,x", enumerate(WAVE)))
    second = read_pasted(text(heading, zip(range(0, 900, step), WAVE, strict=False)))
    with pytest.raises(Refusal, match=cause):
        join_recordings([first, second], constants)


def test_preparation_keeps_within_each_recording():
    ramps = [level + np.arange(10.0) ** 2 for level in (0, 500)]
    steps = Preparation(first=2, downsample=2)
    data = steps.select(join_recordings([Dataset.from_array(ramp) for ramp in ramps]))
    assert (data.starts, data.time.labels([5, 10])) == ((0, 5), ["1", "11"])
    same(data, "x", np.r_[ramps[0][1::2], ramps[1][1::2]])


def test_the_future_of_an_input_is_no_gap(tmp_path):
    (tmp_path / "a.csv").write_text(DRIVEN)
    data = read_dataset(tmp_path / "a.csv", inputs=["drive"])
    report = summarise(data)
    assert (len(data), report["values"], report["missing"], report["future"]) == (36, 30, 0, 6)
    grown = data.appended(read_more("0.25\n0.5\n", data))
    assert (len(grown), grown.observed_rows(), grown.extends(data)) == (36, 32, True)
    assert grown.column("drive") == data.column("drive")


def test_a_half_written_line_waits(tmp_path):
    whole, path = text("t,x", enumerate(WAVE)), tmp_path / "log.csv"
    path.write_text(whole[:-3])
    earlier = read_dataset(path, growing=True)
    same(earlier, "x", WAVE[:-1])
    path.write_text(whole)
    assert read_dataset(path, growing=True).extends(earlier)
    assert not read_pasted(text("t,x", enumerate(WAVE[::-1]))).extends(earlier)
    assert not read_pasted(text("t,x", enumerate(WAVE, 5))).extends(earlier)


@pytest.mark.parametrize(
    ("pasted", "added"),
    [
        ("0.5", [0.5]),
        ("01/04/2024;0,5", [NAN, 0.5]),
        ("date,x\n2024-04-02,0.7\n2024-03-31,0.5", [0.5, NAN, 0.7]),
        (f"2024-03-30,{WAVE[-1]}\n2024-03-31,0.5", [0.5]),
    ],
)
def test_pasted_rows_go_to_their_times(pasted, added):
    data = read_pasted(text("date,x", zip(pd.date_range("2024-01-01", periods=90).date, WAVE, strict=True)))
    same(data.appended(read_more(pasted, data)), "x", [*WAVE, *added])
    for bad, cause in ("2024-03-30,9", "another value"), ("2024-03-31 12:00,9", "whole steps"):
        with pytest.raises(Refusal, match=cause):
            data.appended(read_more(bad, data))


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2024-01-01", periods=96, name="day"),
        pd.date_range("2024-01-01", periods=96, tz="Europe/Berlin"),
        pd.date_range("2024-03-29", periods=96, freq="h", tz="Europe/Berlin"),
        pd.date_range("2024-03-27 06:00", periods=96, freq="h", tz="Europe/Berlin"),
        pd.date_range("2001-01-31", periods=96, freq="ME"),
        pd.period_range("2001Q1", periods=96, freq="Q"),
        pd.timedelta_range(0, periods=96, freq="250ms"),
        pd.Index(np.arange(96) / 10, name="t"),
        pd.Index(range(1900, 1996), name="year"),
    ],
)
def test_a_pandas_index_orders_the_rows_and_carries_on(index):
    frame = pd.DataFrame({"b": WAVE, "a": -WAVE}, index[:90]).drop(index[40])[::-1]
    data = dataset_from_pandas(frame)
    assert data.names == ("b", "a")
    same(data, "b", np.where(np.arange(90) == 40, NAN, WAVE))
    pd.testing.assert_index_equal(next_times(data, 6, frame), index[90:], exact=False, check_freq=False)


def test_labels_are_not_times_and_masked_values_are_gaps():
    same(dataset_from_pandas(pd.Series(WAVE)[::-1]), "x", WAVE[::-1])
    same(dataset_from_pandas(np.ma.masked_less(WAVE, 0)), "x", np.where(WAVE < 0, NAN, WAVE))
    assert dataset_from_pandas(WAVE, groups=np.repeat(["b", "a"], 45)).recordings == ("b", "a")
    assert next_times(dataset_from_pandas(pd.Series(WAVE)), 2).tolist() == [90, 91]


def test_inputs_are_found_by_a_short_name_and_constants_are_inputs(tmp_path):
    lines = (f"{trial},{t},{t * 7 % 5},{t * 3 % 11}\n" for trial in "ab" for t in range(30))
    (path := tmp_path / "a.csv").write_text("trial,t,Drive (V),x\n" + "".join(lines))
    data = read_dataset(path, ReadOptions(group="all", constants="load=1;2"), inputs=["drive", "load"])
    assert (data.preferred, data.inputs) == ("x", ("Drive (V)", "load"))
