from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from mklgui import __version__
from mklgui.data import Dataset
from mklgui.experiments import Experiment, Run, describe_settings, run
from mklgui.publishing import (
    as_markdown,
    forecast_table,
    methods_paragraph,
    predictions_table,
    report_html,
    results_table,
    settings_table,
    write_table,
)


def through_csv(table, folder):
    write_table(table, folder / "table.csv")
    return pd.read_csv(folder / "table.csv")


def test_predictions_are_the_results_own_numbers(series_run, tmp_path):
    result = series_run.result
    frame = through_csv(predictions_table([series_run]), tmp_path)
    frame = frame[frame.column == "a_b%"].set_index("time")
    assert frame.part.value_counts().to_dict() == {"training": 120, "test": 40, "forecast": 12}
    np.testing.assert_array_equal(frame.observed[:160], result.actual[:, 1])
    np.testing.assert_array_equal(frame.direct[result.direct.rows], result.direct.values[:, 1])
    for free in result.free_run, result.forecast:
        np.testing.assert_array_equal(frame.free_run[free.rows], free.values[:, 1])
    np.testing.assert_array_equal(frame.upper[result.forecast.rows], result.forecast.upper[:, 1])
    assert frame.free_run.count() == 24


def test_forecast_starts_after_the_last_row(series_run, table_run, tmp_path):
    frame = through_csv(forecast_table([series_run, table_run]), tmp_path)
    assert list(frame.columns[:4]) == ["time", "forecast", "lower", "upper"]
    assert frame.time.tolist() == 2 * list(range(160, 172))
    np.testing.assert_array_equal(frame.lower, series_run.result.forecast.lower.T.ravel())


def test_rounded_tables_keep_the_digits_of_a_tiny_spread():
    data = Dataset.from_array(1.05 + 1e-5 * np.sin(np.arange(60)))
    result = run(Experiment.on(data, method="autoregression"))
    rows = as_markdown(forecast_table([Run(name="a", result=result)])).splitlines()[2:]
    printed = [float(row.split("|")[2]) for row in rows]
    np.testing.assert_allclose(printed, result.forecast.values[:, 0], rtol=0, atol=1e-8)


def test_the_methods_paragraph_states_what_the_tuned_baseline_chose():
    result = run(Experiment.on(Dataset.from_array(np.sin(np.arange(40))), method="tuned-svr"))
    chosen = result.predictor.method.machine
    assert f"C: {chosen.C:g}; tube, ε: {chosen.epsilon:g};" in methods_paragraph(result)


def test_series_and_regressions_share_a_table(series_run, table_run, tmp_path):
    frame = through_csv(predictions_table([series_run, table_run]), tmp_path)
    np.testing.assert_array_equal(frame.held_out.dropna(), table_run.result.validation.predicted)
    assert len(frame) == 2 * 172 + 14


def test_results_name_the_settings_that_differ(series_run, tmp_path):
    result = series_run.result
    other = series_run.replace(result=result.replace(experiment=result.experiment.replace(seed=7)))
    table = results_table([series_run, other])
    frame = through_csv(table, tmp_path)
    assert frame["Direct RMSE"][0] == result.direct.score.rmse
    assert frame["Seed"].tolist() == [0, 7]
    assert "CV MSE" not in frame
    assert len(table.for_paper().header) <= 6
    assert ["Seed", "0", "7"] in settings_table([series_run, other]).rows


@pytest.mark.parametrize("fixture", ["series_run", "table_run"])
def test_the_methods_paragraph_states_every_setting(fixture, request):
    result = request.getfixturevalue(fixture).result
    paragraph = methods_paragraph(result).replace("= [", "= ")
    for title, value in describe_settings(result.experiment).items():
        assert f"{title.rpartition(': ')[2]} = {value}" in paragraph


def test_names_do_not_become_markup_in_the_report(series_run, table_run):
    class Text(HTMLParser):
        text = ""

        def handle_data(self, data):
            self.text += data

    page, reader = report_html([series_run, table_run]), Text()
    reader.feed(page)
    assert "<script" not in page
    assert "<b>first" not in page
    for expected in "<script>data</script>", "<b>first</b>", "=1+1", f"mklgui {__version__}", "numpy":
        assert expected in reader.text


def test_the_report_states_what_runs_share_once(series_run):
    result = series_run.result
    other = series_run.replace(name="b", result=result.replace(experiment=result.experiment.replace(seed=7)))
    page = report_html([series_run, other])
    for once in "We forecast", "Support vector regression on", "Dimension = ", "Seed = 7", "Seed = 0":
        assert page.count(once) == 1, once
