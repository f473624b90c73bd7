import csv
import io
import re
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mklgui.core.errors import Refusal
from mklgui.publishing import Table, as_csv, as_latex, as_markdown, write_table
from mklgui.publishing.table import Moment
from mklgui.publishing.text import distinct, for_file_name, for_latex, one_line

NAMES = [
    "=1+1",
    "<b>",
    "a_b%",
    'say "hi"',
    "two\nlines",
    "@SUM(A1)",
    "-2+3",
    "{=A1}",
    "<r><t>x</t></r>",
    "a|b",
]
NAMES += ["http://localhost/x", "[a](b)", r"\input{x}", "1e5", "σ=2"]


def read_csv(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_csv_keeps_every_bit(numbers):
    text = as_csv(Table("", ["x"], [[np.float64(number)] for number in numbers]))
    assert [float(cell) for (cell,) in read_csv(text)[1:]] == numbers


def test_csv_names_cannot_run_as_formulas():
    header, row = read_csv(as_csv(Table("", NAMES, [NAMES])))
    assert header == row
    assert [cell.removeprefix("'") for cell in row] == NAMES
    assert not any(cell[0] in "=+-@" for cell in row)


def test_csv_leaves_negative_times_and_numbers_alone():
    table = Table("", list("abcde"), [[Moment("-1.5"), -2.5, np.int64(3), None, np.nan]])
    assert read_csv(as_csv(table))[1] == ["-1.5", "-2.5", "3", "", ""]


def test_workbook_holds_names_as_text_and_dates_as_dates(tmp_path):
    moments = [
        Moment("2020-03-04"),
        Moment("1749-01-01"),
        Moment("0.25"),
        Moment("2020-03-04 10:00:00+01:00"),
    ]
    write_table(Table("", NAMES, [[*moments, 1 / 3, np.inf]]), tmp_path / "table.xlsx")
    header, row = openpyxl.load_workbook(tmp_path / "table.xlsx").active.rows
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in header] == [
        (n, "s", None) for n in NAMES
    ]
    expected = [datetime(2020, 3, 4), "1749-01-01", 0.25, moments[3], pytest.approx(1 / 3, rel=1e-15), None]
    assert [cell.value for cell in row[:6]] == expected


@given(st.text("ab1 \n\\`*_{}[]()<>#|~$&!:/.-+=\"'", min_size=1))
@example("![a](b) <b> &amp; *x* http://localhost")
def test_markdown_renders_any_name_as_itself(name):
    tokens = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse(as_markdown(Table("", [name, "n"], [])))
    )
    cell, last = (token.children for token in tokens if token.type == "inline")
    assert {part.type for part in cell} <= {"text"}
    assert "".join(part.content for part in cell) == one_line(name).strip()
    assert last[0].content == "n"


@given(st.text("ab \n\\&%$#_{}~^<>|[*"))
def test_latex_has_only_its_own_commands(name):
    rest = re.sub(r"\\[&%$#_{}]|\\text[a-z]+\{\}|\{[\[*]\}", "", for_latex(name))
    assert set(rest) <= set("ab ")


def test_latex_table():
    lines = as_latex(Table("", ["a_b%", "σ ±"], [["x--y", -1.23456e-7], ["[z]", 12]])).splitlines()
    assert lines[1] == r"\begin{tabular}{lr}"
    assert lines[3] == r"a\_b\% & $\sigma$ $\pm$ \\"
    assert lines[5:7] == [r"x-{}-y & $-1.235 \times 10^{-7}$ \\", r"{[}z] & $12$ \\"]


def test_latex_spells_out_the_signs_that_pdflatex_lacks():
    assert for_latex("x′ ≈ √∞ αβγδεζηθικλμνξοπρςστυφχψω").isascii()


def test_excel_can_tell_that_a_csv_is_unicode(tmp_path):
    write_table(Table("", ["σ"], []), tmp_path / "greek.csv")
    write_table(Table("", ["s"], []), tmp_path / "plain.CSV")
    assert (tmp_path / "greek.csv").read_bytes() == "σ\r\n".encode("utf-8-sig")
    assert (tmp_path / "plain.CSV").read_bytes() == b"s\r\n"


def test_a_refused_table_leaves_the_old_file(tmp_path):
    path = tmp_path / "old.xlsx"
    path.write_text("old")
    with pytest.raises(Refusal, match="Save it as CSV"):
        write_table(Table("", ["x"], [[0.0]] * 2**20), path)
    with pytest.raises(Refusal, match="must end in"):
        write_table(Table("", ["x"], []), tmp_path / "table.doc")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_names_for_files_and_legends():
    assert for_file_name("../../Series <b>/x") == "series-b-x"
    assert distinct(["a", "a", "a (2)"]) == ["a", "a (2)", "a (2) (2)"]
