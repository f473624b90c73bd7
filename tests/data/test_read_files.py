"""Files of every format, the limits, and the command line."""

import json
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from scipy.io import savemat

from mklgui.cli import main
from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import EXAMPLES, Ambiguous, Dataset, ReadOptions, read_dataset, summarise
from mklgui.data.reading import record

VALUES = np.random.default_rng(0).normal(size=40).round(3) * 8


def series(path, **options):
    data = read_dataset(path, ReadOptions(**options))
    return data.column(data.preferred).values


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 1, 1, row)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(tmp_path, encoding):
    path = tmp_path / "logger.txt"
    path.write_text(
        "Zeit\tHöhe (µm) bei 20 °C\n" + "".join(f"{i}\t{v}\n" for i, v in enumerate(VALUES)), encoding
    )
    np.testing.assert_array_equal(series(path, column="Höhe (µm) bei 20 °C"), VALUES)


def test_typographic_signs_survive_in_utf8(tmp_path):
    lines = [f"2020-01-01 00:{i:02},{v:.2f},North".replace(",-", ",−") for i, v in enumerate(VALUES * 300)]
    (path := tmp_path / "a.csv").write_text("\n".join(["date,level,site", *lines]), "utf-8")
    np.testing.assert_allclose(series(path), VALUES * 300)


def test_an_encoding_can_be_named(tmp_path):
    path = tmp_path / "logger.txt"
    path.write_text("温度\n" + "\n".join(map(str, VALUES)), "gb18030")
    assert read_dataset(path, ReadOptions(encoding="gb18030")).preferred == "温度"
    with pytest.raises(Refusal, match="encoding named"):
        read_dataset(path, ReadOptions(encoding="klingon"))


@pytest.mark.parametrize(
    ("times", "step"),
    [
        ([date(2020, 1, 1) + timedelta(days=i) for i in range(40)], "1 day"),
        ([datetime(2020, 1, 1) + timedelta(hours=5 * i) for i in range(40)], "5 hours"),
        ([i / 8 for i in range(40)], "0.125"),
    ],
)
def test_a_workbook_with_a_title_a_total_and_a_sheet_of_notes(tmp_path, times, step):
    rows = [["Gauge 7"], [], ["time", "level"], *zip(times, VALUES, strict=True), ["Total", VALUES.sum()]]
    data = read_dataset(workbook(tmp_path / "a.xlsx", About=[["Version", 2], ["Made by hand"]], Data=rows))
    np.testing.assert_array_equal(data.column("level").values, VALUES)
    assert data.time.step_text == step
    assert "Skipped row 2: above the data." in data.notes


@pytest.mark.parametrize("suffix", ["xls", "ods"])
@pytest.mark.parametrize(("times", "step"), [("dates", "10 min"), ("durations", "2 hours")])
def test_the_other_workbook_formats(times, step, suffix):
    """The files were written with xlwt and odfpy: a title, a header, and 30 rows with one error value."""
    data = read_dataset(Path(__file__).with_name("workbooks") / f"{times}.{suffix}")
    expected = np.sin(np.arange(30) / 1.7 + 0.3).round(3) * 8
    expected[5] = np.nan
    np.testing.assert_array_equal(data.column("level").values, expected)
    assert data.time.step_text == step


def test_two_sheets_of_data_are_a_question(tmp_path):
    path = workbook(tmp_path / "a.xlsx", North=VALUES[:, None], South=-VALUES[:, None])
    with pytest.raises(Ambiguous) as asked:
        read_dataset(path)
    assert (asked.value.setting, asked.value.choices) == ("sheet", ("North", "South", "all"))
    np.testing.assert_array_equal(series(path, sheet="south"), -VALUES)


def test_numbers_stored_as_text_beside_real_ones(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Data=[["x"], ["2,5"], [1.234], ["0,75"], ["3,5"], [12.125]])
    assert series(path).tolist() == [2.5, 1.234, 0.75, 3.5, 12.125]


def test_an_error_value_keeps_its_place(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 2.5, 0, 0.75, 3.5])
        sheet.write_formula("A3", "=1/0", None, "#DIV/0!")
    np.testing.assert_array_equal(series(tmp_path / "a.xlsx"), [2.5, np.nan, 0.75, 3.5])


def test_a_text_file_opened_unsplit_in_a_spreadsheet(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Data=[["t,x"], *([f"{i},{v}"] for i, v in enumerate(VALUES))])
    np.testing.assert_array_equal(series(path), VALUES)


@pytest.mark.parametrize(
    "array",
    [
        VALUES,
        VALUES[None],
        VALUES.astype(">f8"),
        np.c_[np.arange(40) / 10, VALUES],
        np.stack([np.arange(40) / 10, VALUES]),
        np.rec.fromarrays([np.arange(40).astype("M8[D]"), VALUES], names="day,level"),
    ],
)
def test_numpy_arrays(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    np.testing.assert_array_equal(series(tmp_path / "a.npy"), VALUES)


def test_pickled_objects_are_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([1.0, 2.0, {}], object))
    with pytest.raises(Refusal, match="Python objects"):
        read_dataset(tmp_path / "a.npy")


@pytest.mark.parametrize(
    "variables",
    [
        {"x": VALUES, "fs": 4.0, "title": "run 3"},
        {"x": VALUES[:, None], "t": np.arange(40) / 4, "gains": [1.0, 2.0]},
        {"run": {"time": np.arange(40) / 4, "signal": VALUES}},
    ],
)
def test_matlab_files(tmp_path, variables):
    savemat(tmp_path / "a.mat", variables)
    np.testing.assert_array_equal(series(tmp_path / "a.mat"), VALUES)
    assert read_dataset(tmp_path / "a.mat").time.step == 0.25


def test_matlab_variables_of_different_lengths_are_a_question(tmp_path):
    savemat(tmp_path / "a.mat", {"long": VALUES, "short": VALUES[:30]})
    with pytest.raises(Ambiguous, match="differ in length"):
        read_dataset(tmp_path / "a.mat")
    assert (
        len(series(tmp_path / "a.mat", sheet="short"))
        == len(series(tmp_path / "a.mat", column="short"))
        == 30
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf", "is empty"),
        (np.random.default_rng(0).bytes(5000), "binary"),
        (np.sin(np.arange(500)).tobytes(), "binary"),
        (bytes(1000), "binary"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\x93NUMPY cut short", "damaged"),
        (b"MATLAB 7.3 MAT-file", "damaged"),
        (b"\x1f\x8b\x08", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_hold_no_table(tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        read_dataset(tmp_path / "a.csv")


def test_a_folder_an_absent_file_and_the_limits(tmp_path, monkeypatch):
    path = tmp_path / "a.csv"
    with pytest.raises(Refusal, match="folder"):
        read_dataset(tmp_path)
    with pytest.raises(Refusal, match="no file named"):
        read_dataset(path)
    monkeypatch.setattr(record, "MOST_ROWS", 39)
    np.savetxt(path, VALUES)
    with pytest.raises(Refusal, match="limit of 39 rows"):
        read_dataset(path)
    monkeypatch.setattr(record, "MOST_BYTES", 100)
    with pytest.raises(Refusal, match="larger than the limit"):
        read_dataset(path)


def test_a_long_file_is_exact_across_pieces_and_can_be_cancelled(tmp_path):
    values = np.random.default_rng(1).normal(size=100_000) * 10.0 ** (np.arange(100_000) % 40 - 20)
    lines = [f"{i},{v!r}" for i, v in enumerate(values.tolist())]
    lines[77_777], values[77_777] = "77777,broken", np.nan
    (path := tmp_path / "a.csv").write_text("t,x\n" + "\n".join(lines))
    data = read_dataset(path)
    np.testing.assert_array_equal(data.column("x").values, values)
    assert "line 77779" in data.notes[0]
    monitor = Monitor(lambda progress: progress.stage == "Reading" and progress.fraction and monitor.cancel())
    with pytest.raises(Cancelled):
        read_dataset(path, monitor=monitor)


def test_the_choices_are_kept_without_the_folder(tmp_path):
    (path := tmp_path / "a.csv").write_text("date,u,v\n2020-01-31,1,5\n2020-02-29,3,2\n2020-03-31,2,4\n")
    data = read_dataset(path, ReadOptions(column="v"))
    assert Dataset.model_validate_json(data.model_dump_json()) == data
    assert (data.origin.file_name, data.origin.options.column) == ("a.csv", "v")
    assert tmp_path.name not in data.model_dump_json()


def test_the_examples_match_their_sources_and_carry_credit():
    sunspots, co2 = (load() for load in EXAMPLES.values())
    assert [summarise(sunspots)[key] for key in ("values", "start", "end", "step")] == [
        309,
        "1700",
        "2008",
        "1 year",
    ]
    assert (len(co2) - summarise(co2)["missing"], co2.time.step_text) == (2225, "7 days")
    assert all("statsmodels" in data.notes[0] for data in (sunspots, co2))


def test_inspect_reports_and_names_the_option_it_needs(tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text(
        "date,u,v 2\n2020-01-01,1,5\n2020-01-02,3,\n2020-01-04,2,4\n2020-01-05,0,6\n"
    )
    with pytest.raises(SystemExit, match="--column: u, 'v 2'"):
        main(["inspect", str(path)])
    with pytest.raises(SystemExit) as ended:
        main(["inspect", str(path), "--column", "3", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert not ended.value.code
    expected = {"column": "v 2", "values": 5, "missing": 2, "first": 5, "last": 6, "mean": 5, "step": "1 day"}
    assert {key: report[key] for key in expected} == expected
    assert "2020-01-03" in report["notes"][0]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("data/field/monthly-sunspots.csv", {}, (2820, 0, 58.0, 33.4, 51.266, "1 month")),
        ("data/field/daily-minimum-temperatures-in-me.csv", {}, (3652, 5, 20.7, 13.0, 11.1866, "1 day")),
        ("data/field/co2_mm_mlo.txt", {"column": "4"}, (719, 7, 315.71, 407.98, 353.308, "1 month")),
        ("data/field/nino34.long.data", {}, (1836, 11, 25.58, 25.81, 26.9584, "1 month")),
        ("data/field/blowflies.csv", {"group": "4"}, (361, 0, 948, 6803, 3494.41, "2 days")),
        ("data/field/03290500_dv.txt", {}, (366, 0, 171, 5770, 8173.81, "1 day")),
        ("data/field/F0056CH2.CSV", {}, (2500, 0, 0.40, 0.52, -0.009664, "40 ns")),
        (
            "data/field/long_single_header_multi_ch.lvm",
            {"column": "m_1"},
            (16384, 0, 0.234571, 0.235689, 0.230589, "0.000977 s"),
        ),
        ("data/field/electrochemical_13.csv", {}, (10010, 0, 0.15840627, 0.20109518, 0.222824, None)),
        ("data/reference/Longley.dat", {}, (16, 0, 60323, 70551, 65317, None)),
        ("data/reference/Misra1c.dat", {}, (14, 0, 10.07, 81.78, 43.3407, None)),
        ("data/reference/MGH10.dat", {}, (16, 0, 34780, 2872, 12432.06, None)),
        ("data/reference/SF_A.dat", {}, (1000, 0, 86, 23, 59.894, None)),
        ("data/reference/SF_Acont.dat", {}, (9093, 0, 72, 100, 59.8247, None)),
        ("data/reference/servo.data", {}, (167, 0, 0.28125095, 0.8062546, 1.38971, None)),
        ("cases/leading-gap.csv", {}, (400, 3, -0.71338, -0.0770989, 0.26331, "1")),
        ("cases/absent-rows.csv", {}, (400, 6, 0, -0.952146, 0.0220477, "1 day")),
        ("cases/decimal-comma.csv", {}, (400, 0, 1.0647, -0.0770989, 0.260441, "1")),
        ("cases/no-time-column.csv", {"column": "u"}, (400, 0, 1.0647, -0.0770989, 0.260441, None)),
    ],
)
def test_published_files(shared, name, options, expected):
    report = summarise(read_dataset(shared / name, ReadOptions(**options)))
    keys = "values", "missing", "first", "last", "mean"
    assert tuple(report[key] for key in keys) == pytest.approx(expected[:-1], rel=1e-5)
    assert report["step"] == expected[-1]
