import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mklgui.dynamics import Embedding

small = st.integers(1, 5)


def test_inputs_run_from_the_newest_lag_and_channel_by_channel():
    values = np.column_stack([np.arange(20.0), 100 + np.arange(20.0)])
    embedding = Embedding(dimension=3, delay=2, horizon=4)
    assert embedding.span == 8
    assert embedding.inputs(values, [8, 23]).tolist() == [
        [4, 104, 2, 102, 0, 100],
        [19, 119, 17, 117, 15, 115],
    ]
    assert embedding.inputs(values, []).shape == (0, 6)


def test_a_row_without_enough_past_does_not_wrap_round_to_the_end():
    with pytest.raises(IndexError):
        Embedding(dimension=3).inputs(np.arange(10.0), [2])


@given(
    small,
    small,
    small,
    st.integers(0, 45),
    st.none() | st.integers(0, 45),
    st.sets(st.integers(0, 39), max_size=4),
)
def test_usable_rows_are_exactly_those_that_touch_no_gap(dimension, delay, horizon, start, stop, gaps):
    values = np.ones((40, 2))
    values[list(gaps), 1] = np.nan
    expected = [
        row
        for row in range(40)[start:stop]
        if all(
            r >= 0 and r not in gaps for r in [row, *(row - horizon - k * delay for k in range(dimension))]
        )
    ]
    embedding = Embedding(dimension=dimension, delay=delay, horizon=horizon)
    assert embedding.usable_rows(values, start, stop).tolist() == expected
