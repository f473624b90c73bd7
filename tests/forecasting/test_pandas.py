"""A pandas user's names and times are honoured, whatever order the rows and columns come in."""

import numpy as np
import pandas as pd
import pytest

from mklgui import Forecaster
from mklgui.core.errors import Refusal

ROWS = 200
SINE = np.sin(np.arange(ROWS + 2) / 5)
INDEXES = {
    "days": pd.date_range("2021-01-01", periods=ROWS + 2),
    "hours over a clock change": pd.date_range("2021-03-20", periods=ROWS + 2, freq="h", tz="Europe/Berlin"),
    "days over a clock change": pd.date_range(end="2021-11-01", periods=ROWS + 2, tz="Europe/Berlin"),
    "month ends": pd.date_range("2001-01-01", periods=ROWS + 2, freq="ME"),
    "business days": pd.date_range("2021-01-01", periods=ROWS + 2, freq="B"),
    "periods": pd.period_range("2001-01", periods=ROWS + 2, freq="M"),
    "durations": pd.to_timedelta(np.arange(ROWS + 2), "s"),
    "years": pd.Index(1800 + np.arange(ROWS + 2), name="year"),
}
every_index = pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)


def fitted(series, **more):
    return Forecaster(method="autoregression").fit(series, **more)


def assert_continues(forecaster, index):
    frame = forecaster.forecast(2).to_frame()
    assert list(frame.index) == list(index[ROWS:])
    np.testing.assert_allclose(frame["forecast"], SINE[ROWS:], atol=1e-4)


@every_index
def test_newest_first_with_absent_times_is_forecast_forwards_with_its_times(index):
    series = pd.Series(SINE, index).iloc[:ROWS].drop(index[[20, 21, 90, 197]])
    assert_continues(fitted(series.iloc[::-1]), index)


@pytest.mark.parametrize("index", [*INDEXES.values(), INDEXES["years"].rename(None)], ids=[*INDEXES, "bare"])
@pytest.mark.parametrize(
    "rows", [slice(155, ROWS), slice(140, ROWS), slice(ROWS - 3, ROWS)], ids=["late", "overlapping", "few"]
)
def test_an_update_goes_to_its_own_times(index, rows):
    series = pd.Series(SINE, index)
    assert_continues(fitted(series.iloc[: max(150, rows.start - 5)]).update(series.iloc[rows]), index)


def test_an_update_of_one_row_is_placed_and_one_that_contradicts_is_refused():
    series = pd.Series(SINE, INDEXES["days"])
    forecaster = fitted(series.iloc[: ROWS - 2])
    with pytest.raises(Refusal, match="another value at 2021-07-10"):
        forecaster.update(series.iloc[190:] + 1)
    with pytest.raises(Refusal, match="does not carry on"):
        forecaster.update(series.iloc[ROWS - 2 :].shift(12, "h"))
    assert_continues(forecaster.update(series.iloc[[ROWS - 1]]), series.index)


def test_falling_labels_are_a_question_unless_they_are_a_reversed_count():
    with pytest.raises(Refusal, match="sort_index"):
        fitted(pd.Series(SINE, 1800 + np.arange(ROWS + 2)).iloc[::-1])
    turned_round = pd.Series(SINE[:ROWS][::-1]).iloc[::-1]
    np.testing.assert_allclose(fitted(turned_round).forecast(2).mean, SINE[ROWS:], atol=1e-4)


def test_masked_and_missing_values_are_gaps():
    absent = np.arange(ROWS) % 37 == 5
    masked = np.ma.masked_array(np.where(absent, -999, SINE[:ROWS]), absent)
    for series in masked, pd.Series(SINE[:ROWS], dtype="Float64").mask(absent):
        np.testing.assert_allclose(fitted(series).forecast(2).mean, SINE[ROWS:], atol=1e-4)


def test_a_history_is_matched_by_name_and_by_step():
    frame = pd.DataFrame({"a": SINE, "b": 10 * np.cos(np.arange(ROWS + 2) / 5)}, INDEXES["days"])
    forecaster = fitted(frame.iloc[:ROWS])
    ahead = forecaster.forecast(1, history=frame.iloc[:100][["b", "a"]]).to_frame()["forecast"]
    pd.testing.assert_frame_equal(ahead, frame.iloc[[100]], atol=1e-4, check_freq=False)
    with pytest.raises(Refusal, match="no column 'a'"):
        forecaster.forecast(1, history=frame.rename(columns={"a": "c"}))
    with pytest.raises(Refusal, match="step of 2 days"):
        forecaster.forecast(1, history=frame.iloc[::2])


@every_index
def test_future_inputs_are_matched_by_name_and_by_time(index):
    drive = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS + 2, 2)), index, ["u", "w"])
    response = 2 * drive["u"] - drive["w"]
    forecaster, future = fitted(response.iloc[:ROWS], inputs=drive.iloc[:ROWS]), drive.iloc[ROWS:]
    for inputs in drive, future.iloc[::-1, ::-1], future.reset_index(drop=True), future.to_numpy():
        np.testing.assert_allclose(
            forecaster.forecast(2, inputs=inputs).mean, response.iloc[ROWS:], atol=1e-4
        )
    with pytest.raises(Refusal, match="where the forecast starts"):
        forecaster.forecast(1, inputs=future.iloc[1:])
    of_an_array = fitted(response.to_numpy()[:ROWS], inputs=drive.iloc[:ROWS])
    swapped = of_an_array.forecast(2, inputs=future[["w", "u"]])
    np.testing.assert_allclose(swapped.mean, response.iloc[ROWS:], atol=1e-4)
