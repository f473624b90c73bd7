"""Files with no names and no times, in which a heading looks like a value and a gap like spacing."""

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from mklgui.data import SYSTEM_PRESETS, Ambiguous, ReadOptions, read_dataset, read_pasted

RANDOM = np.random.default_rng(0)
SINE = np.sin(np.arange(300) / 7)
NOISE = RANDOM.normal(size=300)
COUNTS = RANDOM.poisson(2, 300)
LORENZ, HENON = (
    SYSTEM_PRESETS[title].replace(length=300).generate().column("x").values for title in ("Lorenz", "Hénon")
)


def read(text, **options):
    data = read_pasted(text, ReadOptions(**options))
    return data.column(data.preferred).values


def lines(values, form="{!r}"):
    return "".join("\n" if np.isnan(value) else form.format(value) + "\n" for value in values.tolist())


def without(values, rows):
    return np.where(np.isin(np.arange(len(values)), rows), np.nan, values)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize(
    "values",
    [SINE, NOISE, LORENZ, SINE.round(2), (20 + NOISE).round(4), 500 + COUNTS, without(HENON, [5, 6])],
    ids=["from zero", "noise", "flow", "rounded", "far from zero", "whole", "gaps"],
)
def test_the_heading_of_an_unnamed_series_is_not_a_value(values, index):
    np.testing.assert_array_equal(read(pd.Series(values).to_csv(index=index)), values)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("values", [NOISE, COUNTS], ids=["decimals", "whole"])
def test_the_headings_of_an_unnamed_table_are_not_a_row(values, index):
    text = pd.DataFrame(values.reshape(-1, 3)).to_csv(index=index)
    np.testing.assert_array_equal(read(text, column="2"), values[2::3])


@pytest.mark.parametrize(
    "values",
    [SINE, np.r_[0, HENON], np.r_[0, COUNTS], np.r_[0, NOISE.cumsum()]],
    ids=["sine", "map", "counts", "walk"],
)
def test_a_series_that_starts_at_zero_keeps_it_and_a_note_names_the_doubt(values):
    text = lines(values.round(4), "{:g}")
    np.testing.assert_allclose(read(text), values, atol=1e-4)
    assert "pandas" in read_pasted(text).notes[0]
    np.testing.assert_allclose(read(text, header_line=1), values[1:], atol=1e-4)


def test_a_cosine_from_time_zero_keeps_its_first_row():
    values = read("".join(f"{time:g},{np.cos(time):g}\n" for time in np.arange(60) / 10))
    assert (len(values), values[0]) == (60, 1)


def test_a_sheet_that_starts_at_zero_keeps_it(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, SINE)
    np.testing.assert_allclose(read_dataset(tmp_path / "a.xlsx").columns[0].values, SINE)


def test_the_user_can_say_that_there_is_no_heading():
    assert read(pd.Series(NOISE).to_csv(index=False), header_line=0).tolist() == [0, *NOISE]


@pytest.mark.parametrize(
    ("values", "rows"),
    [(SINE, [40]), (LORENZ, [40]), (LORENZ, [17, 18, 90, 203, 251]), (HENON, [17, 18, 90, 203, 251])],
    ids=["sine", "flow", "flow with several", "map with several"],
)
def test_the_series_tells_a_missing_value_from_spacing(values, rows):
    np.testing.assert_array_equal(read(lines(without(values, rows))), without(values, rows))
    np.testing.assert_array_equal(read(lines(np.insert(values, rows, np.nan))), values)


def test_an_empty_row_of_several_columns_is_a_gap_too():
    gapped = without(LORENZ, [40])
    text = pd.DataFrame({"u": gapped, "v": -gapped}).to_csv(index=False)
    np.testing.assert_array_equal(read(text, column="u"), gapped)


@pytest.mark.parametrize("every", [1, 25])
def test_blank_lines_at_even_intervals_are_spacing(every):
    np.testing.assert_array_equal(read(lines(np.insert(NOISE, np.arange(every, 300, every), np.nan))), NOISE)


def test_scattered_blank_lines_in_noise_are_a_question():
    gapped = without(NOISE, [17, 90, 203, 251])
    with pytest.raises(Ambiguous, match="lines 18, 91, 204 and 252") as asked:
        read(lines(gapped))
    assert asked.value.setting == "blank_lines"
    np.testing.assert_array_equal(read(lines(gapped), blank_lines="gap"), gapped)
    np.testing.assert_array_equal(read(lines(gapped), blank_lines="skip"), gapped[~np.isnan(gapped)])


def test_blank_lines_are_gaps_on_request_even_under_the_heading():
    np.testing.assert_array_equal(read("x\n\n1.5\n\n2.5\n", blank_lines="gap"), [np.nan, 1.5, np.nan, 2.5])


@pytest.mark.parametrize(("rows", "kept"), [([], "skip"), ([40], "gap")])
def test_a_session_keeps_what_the_blank_lines_came_to(rows, kept):
    assert read_pasted(lines(without(SINE, rows))).origin.options.blank_lines == kept
