"""What lies inside the block of data without being data: repeated headers, totals, instrument settings."""

from dataclasses import replace

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import Kind, is_missing
from mklgui.data.reading.layout.block import Shape
from mklgui.data.reading.layout.body import Body
from mklgui.data.reading.layout.lines import split
from mklgui.data.reading.record import Reading
from mklgui.data.reading.table import Field, Mask, Table
from mklgui.data.reading.words import SUMMARY_LABEL

_SETTINGS_ROWS = 40


def without_stray_rows(table: Table, shape: Shape, body: Body, reading: Reading) -> Table:
    reading.skip(body.comment_lines, "comments inside the data")
    if (stray := _text_rows(table, shape)).any():
        reading.skip(table.lines[stray], "text inside the data")
        first, rows, lines = table.fields[0], np.flatnonzero(stray), table.lines[stray]
        labels = ((n, first.unreadable.get(n, first.cells[row])) for row, n in zip(rows, lines, strict=True))
        other = [int(n) for n, label in labels if label != first.name]
        table = replace(table.take(~stray), breaks=other)
    if reading.options.last_line is None:
        table = _without_totals(table, reading)
    if len(overlong := table.lines_among(body.overlong_lines)):
        cause = f"There are more numbers than columns on {reading.places(overlong)}."
        raise Refusal(f"{cause} The separator may also stand inside a number or a text there.", "separator")
    if len(short := table.take(slice(-1)).lines_among(body.short_lines)) and len(body.columns) == shape.width:
        reading.note(f"Cells are lacking on {reading.places(short)}. They were taken to be the last ones.")
    if len(marked := table.lines_among([line for each in body.columns for line in each.footnoted_lines])):
        where = reading.places(marked)
        reading.note(f"Left out the footnote mark, comment or uncertainty after a number on {where}.")
    return table


def _text_rows(table: Table, shape: Shape) -> Mask:
    numeric = [table.fields[index] for index in shape.value_columns if table.fields[index].numeric]
    first = table.fields[0]
    if len(table.fields) == 1:
        # Here any other text is a spoilt value, which keeps its place.
        return np.isin(table.lines, [n for n, cell in first.unreadable.items() if cell == first.name])
    if shape.kinds[0] is Kind.EMPTY and 1 in shape.value_columns:
        # The data leave the first column empty, and a further block of settings does not.
        return np.isin(table.lines, list(first.unreadable)) if first.numeric else _labels_settings(first)
    no_values: Mask = np.all([~each.filled() for each in numeric] or [np.zeros(len(table), bool)], axis=0)
    if first.numeric:
        remarks = [n for n, cell in first.unreadable.items() if not is_missing(cell)]
        return no_values & np.isin(table.lines, remarks)
    # A label or a date with no values is a gap; a heading, or a remark where a date belongs, is not.
    dated = first.kind is Kind.DATE
    for row in np.flatnonzero(no_values):
        cell = first.cells[row]
        no_values[row] = cell == first.name or (dated and cell != "" and not any(map(str.isdigit, cell)))
    return no_values


def _labels_settings(first: Field) -> Mask:
    labelled = first.filled()
    return labelled & any(cell.startswith("***") for cell in first.cells[labelled])


def _without_totals(table: Table, reading: Reading) -> Table:
    end = len(table)
    while end > max(2, len(table) - 10) and _is_summary(table.take(slice(end))):
        end -= 1
    reading.skip(table.lines[end:], "a total or a summary of the rows above")
    return table.take(slice(end))


def _is_summary(table: Table) -> bool:
    """Whether the last row is labelled as a summary, or is the sum of the others in every column."""
    for each in table.fields:
        label = each.unreadable.get(int(table.lines[-1]), "") if each.numeric else each.cells[-1]
        if SUMMARY_LABEL.match(label) and (each.numeric or label not in each.cells[-500:-1]):
            return True
    filled = [each for each in table.fields if each.filled()[-1]]
    return len(table) > 8 and bool(filled) and all(each.numeric and _ends_in_sum(each) for each in filled)


def _ends_in_sum(column: Field) -> bool:
    last, others = column.cells[-1], np.nan_to_num(column.cells[:-1])
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(abs(last) > 2 * np.abs(others).max() and abs(others.sum() - last) <= 1e-9 * abs(last))


def without_side_settings(table: Table, lines: list[str], separator: str, reading: Reading) -> Table:
    """Oscilloscopes list their settings in the first columns, beside the first samples."""
    filled = [each for each in table.fields if each.filled().any() or each.unreadable]
    side = [each for each in filled[:3] if not each.filled()[_SETTINGS_ROWS:].any()]
    is_long = len(table) > _SETTINGS_ROWS and len(side) < len(filled)
    if len(side) < 2 or side[0] is not filled[0] or side[0].numeric or not is_long:
        return replace(table, fields=filled)
    reading.note(f"Columns {side[0].number} to {side[-1].number} hold settings, beside the first rows.")
    settings = [split(line, separator)[: side[-1].number] for line in lines]
    return replace(table, fields=[f for f in filled if f not in side], remarks=[*table.remarks, *settings])
