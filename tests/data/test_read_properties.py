"""Tables written in many combinations of forms read back exactly, and damaged ones never crash."""

from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
import pytest

from mklgui.core.errors import Refusal
from mklgui.data import read_dataset, read_pasted


def written_table(seed):
    """Some text, and the series in it."""
    random = np.random.default_rng(seed)

    def one_of(*choices):
        return choices[random.integers(len(choices))]

    count = one_of(30, 90, 400)
    values = (random.normal(size=count) + one_of(0, 5)) * 10.0 ** one_of(-9, 0, 0, 2, 5)
    values = one_of(values, np.array([float(f"{value:.5e}") for value in values]))
    separator = one_of(",", ";", "\t", " ", "|", ", ")
    mark = "." if "," in separator else one_of(".", ",")
    cells = [one_of(repr(value), f"{value:.17e}").replace(".", mark) for value in values.tolist()]
    for row in random.choice(count, one_of(0, 3), replace=False):
        cells[row], values[row] = one_of("NaN", "NA", "n/a", "#N/A", "null"), np.nan
    dates = [datetime(2019, 11, 20) + timedelta(days=day) for day in range(count)]
    times = one_of(
        None,
        [f"{row / 4}".replace(".", mark) for row in range(count)],
        [
            date.strftime(form)
            for form in [one_of("%F", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%FT%T")]
            for date in dates
        ],
    )
    rows = (
        [[cell] for cell in cells] if times is None else [list(row) for row in zip(times, cells, strict=True)]
    )
    if times is not None:
        rows = one_of(rows, rows[::-1])
    width = len(rows[0])
    heading = one_of([], [["time", "level"][-width:]], [["time", "level"][-width:], ["(s)", "(m)"][-width:]])
    quote, ending = one_of("", "", '"'), one_of("", "", separator)
    lines = [separator.join(quote + cell + quote for cell in row) + ending for row in heading + rows]
    # With no times, a blank line alone might be a missing value.
    lines.insert(len(heading) + 5, one_of("" if times else "# paused", "# calibrated at 12:30, gain 2"))
    title = one_of([], ["Tank level, run 3 of 7", ""], ["# Exported: 2021-03-04", "# Rows: 400"])
    footer = one_of([], ["", "Source: the harbour office, 2021"], ["", "", ""])
    return one_of("\n", "\r\n", "\r").join(title + lines + footer), values


@pytest.mark.parametrize("seed", range(120))
def test_a_table_reads_back_exactly(tmp_path, seed):
    text, values = written_table(seed)
    (path := tmp_path / "table.txt").write_bytes(text.encode(["utf-8", "utf-8-sig", "utf-16"][seed % 3]))
    data = read_dataset(path)
    np.testing.assert_array_equal(data.column(data.preferred).values, values)


def damaged_table(seed):
    random = np.random.default_rng(seed)
    text = written_table(seed)[0][: random.choice([12, 40, 100, 900])]
    for place in random.integers(len(text), size=random.integers(6)):
        insert = random.choice(
            ["", '"', "\n", ",", ";", "\t", " ", "9999", "e308", "-", ":", "x", "#", "1e999"]
        )
        text = text[:place] + insert + text[place + random.integers(3) :]
    return text


@pytest.mark.parametrize("seed", range(80))
def test_a_damaged_table_is_read_or_refused(seed):
    with suppress(Refusal):
        data = read_pasted(damaged_table(seed))
        values = data.column(data.preferred).values
        assert np.isfinite(values).any()
        assert not np.isinf(values).any()
        assert len(data.time.labels([0, len(data)])) == 2
