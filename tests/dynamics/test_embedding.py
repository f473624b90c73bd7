import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mklgui.dynamics.embedding import Embedding, delay_vectors
from mklgui.forecasting import Record

small = st.integers(1, 5)


def test_inputs_run_from_the_newest_lag_and_channel_by_channel():
    values = np.column_stack([np.arange(20.0), 100 + np.arange(20.0)])
    embedding = Embedding(dimension=3, delay=2, horizon=4)
    assert embedding.span == 8
    assert delay_vectors(values, np.array([8, 23]), embedding.lags).tolist() == [
        [4, 104, 2, 102, 0, 100],
        [19, 119, 17, 117, 15, 115],
    ]
    assert delay_vectors(values, np.array([], int), embedding.lags).shape == (0, 6)


@given(small, small, small, st.integers(1, 39), st.sets(st.integers(0, 39), max_size=4))
def test_usable_rows_are_those_that_touch_no_gap_or_other_recording(dimension, delay, horizon, second, gaps):
    values = np.ones((40, 2))
    values[list(gaps), 1] = np.nan
    expected = [
        row
        for row in range(40)
        if all(
            r >= second * (row >= second) and r not in gaps
            for r in [row, *(row - horizon - k * delay for k in range(dimension))]
        )
    ]
    lags = Embedding(dimension=dimension, delay=delay, horizon=horizon).lags
    assert Record.of(values, starts=(0, second)).usable_rows(lags).tolist() == expected
