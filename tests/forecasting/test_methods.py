"""What every method can do, whichever Auto chooses."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mklgui
from mklgui.forecasting import METHODS, Forecaster, Model, Record
from mklgui.forecasting.auto import Auto

QUICK = [name for name in METHODS if name not in ("auto", "equations", "tuned-svr")]
DRIVE = np.random.default_rng(0).uniform(-1, 1, 330)


def response(drive):
    values = [0.0]
    for push in drive:
        values.append(0.6 * values[-1] + push)
    return np.array(values[1:])


def assert_reproduced(searched, series, monkeypatch):
    monkeypatch.delattr(Auto, "choose")
    again = Forecaster(method=searched.method_).fit(series)
    assert np.array_equal(again.forecast(30).paths, searched.forecast(30).paths)


def test_a_clean_choice_is_reproduced_with_no_search(fitted_lorenz, lorenz, monkeypatch):
    assert_reproduced(fitted_lorenz, lorenz[:400, 0], monkeypatch)


def test_a_noisy_choice_is_reproduced_with_no_search(fitted_noisy, noisy_henon, monkeypatch):
    assert_reproduced(fitted_noisy, noisy_henon[:300], monkeypatch)


@pytest.mark.parametrize("name", QUICK)
def test_each_method_gives_a_cloud_describes_itself_and_is_saved_whole(name, noisy_henon):
    forecaster = Forecaster(method=name).fit(noisy_henon[:150])
    forecast = forecaster.forecast(12)
    assert np.array_equal(forecast.paths[0], forecast.mean)
    assert (forecast.quantile(0.1) < forecast.quantile(0.9)).all()
    assert forecaster.model_.description in forecaster.describe()
    loaded = Model.model_validate_json(forecaster.model_.model_dump_json())
    assert np.array_equal(
        loaded.forecast(Record.of(noisy_henon[:150, None]), 12).paths[..., 0], forecast.paths
    )


@pytest.mark.parametrize("name", QUICK)
def test_an_update_is_the_same_method_on_every_row(name, noisy_henon):
    updated = Forecaster(method=name).fit(noisy_henon[:120]).update(noisy_henon[120:150])
    whole = Forecaster(method=updated.method_).fit(noisy_henon[:150])
    assert np.array_equal(updated.forecast(5).mean, whole.forecast(5).mean)


@pytest.mark.parametrize("name", QUICK)
def test_an_input_reaches_no_earlier_step(name):
    forecaster = Forecaster(method=name).fit(response(DRIVE)[:300], inputs=DRIVE[:300])
    changed = np.concatenate([DRIVE[300:310], -DRIVE[310:]])
    first, second = (forecaster.forecast(30, inputs=each).paths for each in (DRIVE[300:], changed))
    assert np.array_equal(first[:, :10], second[:, :10])


NEW_METHOD = """
from typing import Literal

import numpy as np

from mklgui.core.spec import setting
from mklgui.forecasting.method import Method
from mklgui.forecasting.methods.linear import LinearRule


class Decay(Method):
    label = "Decay"
    type: Literal["decay"] = "decay"
    rate: float = setting(0.5, "Rate", "What is left after a step.", ge=0, le=1)

    def learn(self, record, monitor):
        zero, weights = np.zeros(record.channels), self.rate * np.eye(record.channels)
        rule = LinearRule(name="Decay", lags=np.array([1]), coefficients=weights, centre=zero, intercept=zero)
        return rule.with_residuals(record)
"""
ITS_USE = """
import json
import numpy as np
from mklgui.data import Dataset
from mklgui.experiments import Experiment, Run, Session, load_session, run, save_session
from mklgui.experiments.session import session_schema
from mklgui.experiments.sweep_settings import sweepable
from mklgui.forecasting import method_named
from mklgui.publishing.methods import methods_paragraph

data = Dataset.from_array(np.append(np.sin(np.arange(99)), 8))
experiment = Experiment.on(data, method=method_named("decay"))
save_session(Session(experiment=experiment, runs=(Run(name="New", result=run(experiment)),)), "new.json")
result = load_session("new.json").runs[0].result
found = [methods_paragraph(result), [*session_schema()["$defs"]], [*sweepable(experiment)]]
print(json.dumps(found))
"""


def test_a_new_method_is_one_file_and_one_catalogue_line(tmp_path):
    shutil.copytree(Path(mklgui.__file__).parent, tmp_path / "mklgui")
    (tmp_path / "mklgui/forecasting/methods/decay.py").write_text(NEW_METHOD)
    catalogue = tmp_path / "mklgui/forecasting/catalogue.py"
    listed = catalogue.read_text().replace("    TunedSVR,\n", "    TunedSVR,\n    Decay,\n")
    catalogue.write_text(f"from mklgui.forecasting.methods.decay import Decay\n{listed}")
    (tmp_path / "use.py").write_text(ITS_USE)
    (tmp_path / "values.txt").write_text("\n".join(map(str, [*np.sin(np.arange(99)), 1.0])))

    def output(*arguments):
        return subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, capture_output=True, check=True
        ).stdout

    paragraph, schema, swept = json.loads(output("use.py"))
    assert "Decay" in paragraph
    assert "Decay" in schema
    assert any("rate" in name for name in swept)
    assert b"0.125" in output("-m", "mklgui", "forecast", "values.txt", "--method", "decay", "--horizon", "3")
