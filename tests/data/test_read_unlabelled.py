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


@pytest.mark.parametrize("form", ["{:g}", "{:.17g}"])
def test_a_smooth_series_that_starts_at_zero_keeps_it(form):
    np.testing.assert_allclose(read(lines(SINE, form)), SINE, atol=1e-6)


def test_counts_that_start_at_zero_keep_it_and_a_note_names_the_doubt():
    text = lines(np.r_[0, COUNTS])
    np.testing.assert_array_equal(read(text), [0, *COUNTS])
    assert "pandas" in read_pasted(text).notes[0]


@pytest.mark.parametrize(("form", "mark"), [("{:g}", "."), ("{:g}", ","), ("{:.17g}", ".")])
def test_a_zero_above_a_map_is_a_question(form, mark):
    text = lines(np.r_[0, HENON], form).replace(".", mark)
    with pytest.raises(Ambiguous, match="Line 1 may be data") as asked:
        read(text)
    as_data, as_heading = (read(text, **{asked.value.setting: choice}) for choice in asked.value.choices)
    np.testing.assert_allclose(as_data, [0, *HENON], atol=1e-5)
    np.testing.assert_allclose(as_heading, HENON, atol=1e-5)


def test_the_user_can_say_that_two_numbers_are_the_headings():
    text = pd.DataFrame(NOISE.reshape(-1, 2).round(3)).to_csv(index=False)
    np.testing.assert_array_equal(read(text, header_line=1, column="2"), NOISE[1::2].round(3))


def test_a_table_of_counts_may_start_with_1_2_3():
    text = "1,2,3\n" + pd.DataFrame(COUNTS.reshape(-1, 3)).to_csv(index=False, header=False)
    np.testing.assert_array_equal(read(text, column="3"), [3, *COUNTS[2::3]])


def test_a_cosine_from_time_zero_keeps_its_first_row():
    values = read("".join(f"{time:g},{np.cos(time):g}\n" for time in np.arange(60) / 10))
    assert (len(values), values[0]) == (60, 1)


def test_a_sheet_that_starts_at_zero_keeps_it(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, SINE)
    np.testing.assert_allclose(read_dataset(tmp_path / "a.xlsx").columns[0].values, SINE)


def test_the_user_can_say_that_there_is_no_heading():
    assert read(pd.Series(NOISE).to_csv(index=False), header_line=0).tolist() == [0, *NOISE]


def test_an_empty_row_of_several_columns_is_a_question_and_a_bare_line_is_spacing():
    text = pd.DataFrame({"u": without(NOISE, [40]), "v": without(LORENZ, [40])}).to_csv(
        index=False, lineterminator="\n"
    )
    with pytest.raises(Ambiguous, match="line 42"):
        read(text, column="u")
    np.testing.assert_array_equal(read(text.replace("\n,\n", "\n\n"), column="u"), np.delete(NOISE, 40))


def test_a_blank_line_in_a_grid_is_named_once():
    text = "1.5 2.5\n3.5 0.5\n\n4.5 1.5\n"
    assert (
        "1 blank line inside the data (line 3)" in read_pasted(text, ReadOptions(layout="across")).notes[-1]
    )


def test_a_blank_line_beside_a_comment_is_spacing():
    np.testing.assert_array_equal(read(f"{lines(NOISE[:40])}\n# resumed\n{lines(NOISE[40:])}"), NOISE)


@pytest.mark.parametrize("every", [1, 25])
def test_blank_lines_at_even_intervals_are_spacing(every):
    np.testing.assert_array_equal(read(lines(np.insert(NOISE, np.arange(every, 300, every), np.nan))), NOISE)


@pytest.mark.parametrize("rows", [[40], [150], [40, 41], [17, 90, 203, 251], [50, 101, 152]])
def test_other_blank_lines_in_one_column_are_a_question(rows):
    gapped = without(NOISE, rows)
    with pytest.raises(Ambiguous, match=rf"lines? {rows[0] + 1}\b") as asked:
        read(lines(gapped))
    assert asked.value.setting == "blank_lines"
    np.testing.assert_array_equal(read(lines(gapped), blank_lines="gap"), gapped)
    np.testing.assert_array_equal(read(lines(gapped), blank_lines="skip"), gapped[~np.isnan(gapped)])


@pytest.mark.parametrize(("values", "share"), [(SINE, 1), (HENON, 0.7), (LORENZ, 0.4)])
def test_a_blank_line_is_spacing_only_where_the_series_runs_on_across_it(values, share):
    def is_skipped(with_blank):
        try:
            return len(read(lines(with_blank))) < len(with_blank)
        except Ambiguous:
            return False

    rows = [1, *range(10, 290, 7)]
    assert np.mean([is_skipped(np.insert(values, row, np.nan)) for row in rows]) >= share
    assert not any(is_skipped(without(values, [row])) for row in rows)


def test_blank_lines_are_gaps_on_request_even_under_the_heading():
    np.testing.assert_array_equal(read("x\n\n1.5\n\n2.5\n", blank_lines="gap"), [np.nan, 1.5, np.nan, 2.5])
