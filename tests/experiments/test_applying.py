"""A fitted run on other data, from any row, with other futures, and on a file that grows."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mklgui import Forecaster
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import (
    Column,
    Dataset,
    Henon,
    Preparation,
    ReadOptions,
    Simulation,
    StepAxis,
    join_recordings,
    read_dataset,
)
from mklgui.experiments import Experiment, Pairs, Run, Session, Use, load_session, run, save_session
from mklgui.experiments.applying import apply, caught_up, load_model, save_model
from mklgui.experiments.applying.what_if import edited
from mklgui.experiments.future import future_inputs
from mklgui.forecasting import Record
from mklgui.forecasting.model_file import ModelFile

FORMATS = Path(__file__).parent / "model_formats"


def respond(drive, gain=1.0, noise=0.01, seed=0, start=(0.0, 0.0)):
    """A damped oscillator, which a linear model with inputs can learn exactly."""
    values, kicks = list(start), np.random.default_rng(seed).normal(0, noise, len(drive))
    for push in gain * drive + kicks:
        values.append(1.2 * values[-1] - 0.7 * values[-2] + push)
    return np.array(values[2:])


def rig(seed=0, rows=400, future=30, gain=1.0, size=1.0, step=0.5):
    drive = size * np.random.default_rng(100 + seed).uniform(-1, 1, rows + future)
    response = respond(drive, gain, seed=seed)
    response[rows:] = np.nan
    columns = Column(name="x", values=response, unit="mm"), Column(name="drive (V)", values=drive)
    time = StepAxis(step=step, unit="s", name="t")
    return Dataset(name=f"rig {seed}", columns=columns, preferred="x", inputs=("drive (V)",), time=time)


def changed(data, name, rows, value):
    values = data.column(name).values.copy()
    values[rows] = value
    return data.replace(
        columns=tuple(c.replace(values=values) if c.name == name else c for c in data.columns)
    )


def fit(data, method="autoregression", **task):
    experiment = Experiment.on(data, method=method, pairs=Pairs(count=100))
    return run(experiment.replace(task=experiment.task.replace(**task)))


@pytest.fixture(scope="module")
def fitted():
    return fit(rig())


def test_another_file_is_forecast_and_scored_with_no_fit(fitted, monkeypatch):
    monkeypatch.setattr(type(fitted.model.method), "learn", None)
    outlook = apply(fitted, data := rig(1))
    truth = respond(data.column("drive (V)").values, seed=1)[400:]
    np.testing.assert_allclose(outlook.forecast.values[:, 0], truth, atol=0.1)
    judged = outlook.applied.judgement
    assert judged.one_step_rmse == pytest.approx(0.01, rel=0.2)
    assert (judged.departures, judged.worse, outlook.start) == ((), None, "unseen")


def test_a_model_that_does_worse_says_so_and_widens_its_band(fitted):
    outlook = apply(fitted, data := rig(1, gain=1.3, size=3))
    assert "have not behaved like the model" in outlook.summary
    assert sum("outside the range" in note for note in outlook.notes) == 2
    truth, ahead = respond(data.column("drive (V)").values, 1.3, seed=1)[400:, None], outlook.forecast
    assert np.mean((ahead.lower <= truth) & (truth <= ahead.upper)) > 0.7


def test_a_passing_fault_is_marked_where_it_was(fitted):
    gain = np.where((np.arange(430) >= 200) & (np.arange(430) < 260), 2.0, 1.0)
    judged = apply(fitted, rig(2, gain=gain)).applied.judgement
    (stretch,) = judged.departures
    assert (abs(stretch.start - 200) <= 3, abs(stretch.stop - 260) <= 6, judged.departed) == (
        True,
        True,
        False,
    )


def test_other_steps_units_and_columns(fitted):
    data = rig(1)
    for other, cause in (
        (rig(1, step=0.7), r"steps by 0\.5 s, but rig 1 by 0\.7 s"),
        (rig(1, step=1.0), "steps by"),
        (data.replace(columns=data.columns[:1], inputs=()), "needs 'drive"),
        (
            data.replace(columns=(data.columns[0].replace(unit="m"), data.columns[1])),
            "in mm, but it is now in m",
        ),
    ):
        with pytest.raises(Refusal, match=cause):
            apply(fitted, other)
    finer = data.replace(
        columns=tuple(c.replace(values=c.values.repeat(2)) for c in data.columns[::-1]),
        time=StepAxis(step=250, unit="ms"),
    )
    renamed = data.replace(columns=(data.columns[0].replace(name="y"), data.columns[1]), preferred="y")
    for other, note in (finer, "one row in 2"), (renamed, "'y' is taken for that"):
        outlook = apply(fitted, other)
        np.testing.assert_array_equal(outlook.forecast.values, apply(fitted, data).forecast.values)
        assert note in outlook.notes[0]


@pytest.mark.parametrize("method", ["autoregression", "kernels", "neighbours"])
def test_nothing_later_reaches_a_forecast(method):
    result, data = fit(rig(rows=200), method), rig(1, rows=200)

    def from_150(data):
        made = apply(result, Use(data=data, origin=150, steps=20)).forecast
        return np.array([made.values, made.lower, made.upper])

    first = from_150(data)
    np.testing.assert_array_equal(from_150(changed(data, "x", slice(150, 200), 0.3)), first)
    np.testing.assert_array_equal(from_150(changed(data, "drive (V)", slice(170, None), 0.3)), first)
    later = from_150(changed(data, "drive (V)", slice(160, None), 0.3))
    np.testing.assert_array_equal(later[0, :10], first[0, :10])
    assert (later[0, 10:] != first[0, 10:]).any()


def test_the_start_tells_what_the_model_has_seen(fitted):
    starts = [apply(fitted, Use(origin=origin)) for origin in (100, fitted.split, None)]
    assert [each.start for each in starts] == ["learned", "tested", "unseen"]
    assert "inside the training part" in starts[0].summary
    np.testing.assert_array_equal(starts[1].forecast.values, fitted.free_run.values)
    assert starts[2].forecast == fitted.forecast
    piece = Preparation(first=50, last=200).select(rig()).replace(time=StepAxis())
    assert apply(fitted, Use(data=piece, future="hold")).start == "learned"


def test_what_if_changes_the_response_as_the_system_would(fitted):
    outlook = apply(fitted, Use(what_ifs=("drive + 0.2 from 11",)))
    ((other, _),) = outlook.what_ifs
    expected = respond(0.2 * (np.arange(30) >= 10), noise=0)
    np.testing.assert_allclose((other.values - outlook.forecast.values)[:, 0], expected, atol=0.01)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a = 0,5", None),
        ("A (V)=2", [[2, 1], [2, 1], [2, 1]]),
        ("a * -2 from 2 and a-b = 1, 3", [[1, 1], [-2, 3], [-2, 3]]),
        ("a-b / 4", [[1, 0.25]] * 3),
        ("a - 1", [[0, 1]] * 3),
        ("c = 1", None),
        ("a / 0", None),
        ("a = x", None),
    ],
)
def test_typed_futures(text, expected):
    if expected is None:
        with pytest.raises(Refusal):
            edited(np.ones((3, 2)), ["a (V)", "a-b"], text)
    else:
        assert edited(np.ones((3, 2)), ["a (V)", "a-b"], text).tolist() == expected


def test_a_missing_future_is_counted_held_or_repeated():
    drive = np.sin(np.arange(700) / 2.3)[:, None]
    record = Record.of(drive[:500], drive[:500])
    with pytest.raises(Refusal, match="needs 190 more rows of u"):
        future_inputs(record, drive[500:510], 200, "given", ["u"])
    assert (future_inputs(record, drive[500:510], 200, "hold", ["u"])[9:] == drive[509]).all()
    np.testing.assert_allclose(future_inputs(record, drive[:0], 200, "repeat", ["u"]), drive[500:], atol=0.03)
    noise = np.random.default_rng(0).normal(size=(500, 1))
    with pytest.raises(Refusal, match="no cycle"):
        future_inputs(Record.of(noise, noise), noise[:0], 10, "repeat", ["u"])
    result = fit(rig(future=0), steps=12)
    assert (result.forecast, "needs 12 more rows" in result.summary) == (None, True)


def test_a_recordings_constant_needs_no_future():
    levels = [1.0, 2.0, 3.0, 1.5]
    trials = [Dataset.from_array(respond(np.full(60, level), seed=i)) for i, level in enumerate(levels)]
    result = fit(join_recordings(trials, {"voltage": levels}), test_fraction=0, steps=5)
    np.testing.assert_allclose(result.forecast.values, 1.5 / 0.5, atol=0.1)


@pytest.mark.parametrize("first", [0, 300, 450])
def test_a_trend_goes_on_from_the_time_of_the_new_file(first):
    rows = np.arange(600)
    values = 0.1 * rows + respond(np.zeros(600), noise=0.05)
    whole = Dataset.from_array(values).replace(time=StepAxis(name="t"))
    result = fit(Preparation(last=400).select(whole), preparation=Preparation(detrend=True))
    for learning in False, True:
        outlook = apply(
            result, Use(data=Preparation(first=first + 1).select(whole), learning=learning, steps=50)
        )
        assert outlook.forecast.values[-1, 0] == pytest.approx(64.9, abs=0.3)


def test_an_update_is_the_same_method_on_every_row(fitted):
    data = rig(rows=500)
    for more, starts in (data, (0,)), (rig(1), (0, 400)):
        updated = apply(fitted, Use(data=more, learning=True)).applied.as_run()
        assert (updated.series.starts, len(updated.series)) == (starts, starts[-1] + more.observed_rows())
        assert updated.model.predictor == fitted.model.method.fit(updated.record)


def test_following_waits_for_whole_lines_and_keeps_earlier_forecasts(tmp_path):
    text = "t,x\n" + "".join(f"{t},{v:.5f}\n" for t, v in enumerate(respond(np.sin(np.arange(400) / 3))))
    ends = [place + 1 for place, letter in enumerate(text) if letter == "\n"]
    (path := tmp_path / "log.csv").write_text(text[: ends[200] - 3])
    last = apply(fit(read_dataset(path)), Use(learning=True, steps=20))
    for rows in 230, 235, 300:
        path.write_text(text[: ends[rows] + 6])
        last = caught_up(last, path, ReadOptions(), Monitor())
        assert last.forecast.start == len(last.applied.as_run().series) == rows
    assert caught_up(last, path, ReadOptions(), Monitor()) is last
    assert [each.start for each in last.use.earlier] == [200, 230]
    assert any("of 40 values" in note for note in last.notes)


def test_a_session_keeps_what_its_run_was_applied_to(fitted, tmp_path):
    use = Use(data=rig(1), origin=300, what_ifs=("drive * 2",))
    session = Session(experiment=fitted.experiment, runs=(Run(name="a", result=fitted, use=use),))
    save_session(session, tmp_path / "a.json")
    assert load_session(tmp_path / "a.json") == session


@pytest.mark.parametrize("method", ["kernels", "autoregression"])
def test_a_runs_saved_model_gives_the_same_digits(method, tmp_path):
    result = fit(rig(rows=200), method, preparation=Preparation(difference=1))
    save_model(result, path := tmp_path / "model.json")
    assert apply(load_model(path), rig(rows=200)).forecast == result.forecast
    future = rig(rows=200).column("drive (V)").values[200:]
    ahead = Forecaster.load(path).forecast(30, inputs=future)
    np.testing.assert_array_equal(
        [ahead.mean, ahead.upper], [result.forecast.values[:, 0], result.forecast.upper[:, 0]]
    )


@pytest.mark.parametrize(
    "index",
    [
        None,
        pd.date_range("2024-03-20", periods=150, freq="D", tz="Europe/Berlin", name="day"),
        pd.period_range("2001-01", periods=150, freq="M"),
    ],
    ids=["array", "dates", "months"],
)
def test_a_loaded_forecaster_carries_on_like_the_saved_one(index, tmp_path):
    values = rig(rows=150, future=0).matrix(["x", "drive (V)"])
    series = values if index is None else pd.DataFrame(values, index, ["a", "b"])
    saved = Forecaster(method="autoregression").fit(series[:120])
    saved.save(tmp_path / "model.json")
    both = [
        each.update(series[120:]).forecast(9) for each in (saved, Forecaster.load(tmp_path / "model.json"))
    ]
    np.testing.assert_array_equal(*(each.paths for each in both))
    pd.testing.assert_frame_equal(*(each.to_frame() for each in both))


def test_a_model_file_of_version_1_still_gives_its_forecast():
    """The Hénon map's first 200 values from (0.1, 0.1), fitted by Auto."""
    path = FORMATS / "version-1.json"
    # From its last values, since systems round powers differently and chaos magnifies that.
    x = ModelFile.load(path).data.columns[0].values.tolist()
    for _ in range(5):
        x.append(1 - 1.4 * x[-1] ** 2 + 0.3 * x[-2])
    np.testing.assert_allclose(Forecaster.load(path).forecast(5).mean, x[200:], atol=1e-6)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda saved: saved.update(version=2), "newer mklgui"),
        (lambda saved: saved.update(format="mklgui-session"), "not an mklgui model"),
        (lambda saved: saved["data"]["columns"].pop(), "damaged"),
        (lambda saved: saved["model"].pop("predictor"), "damaged at model.predictor"),
    ],
)
def test_a_damaged_model_file_is_refused(fitted, tmp_path, damage, cause):
    save_model(fitted, path := tmp_path / "model.json")
    damage(saved := json.loads(path.read_text("utf-8")))
    path.write_text(json.dumps(saved))
    with pytest.raises(Refusal, match=cause):
        Forecaster.load(path)


def test_a_model_of_exact_values_is_not_sure_of_rounded_ones():
    x = Simulation(system=Henon(), length=440).generate().columns[0].values
    exact = run(Experiment.on(Dataset.from_array(x[:200]), method="auto"))
    ahead = apply(exact, Use(data=Dataset.from_array(x[300:400].round(4)), steps=40)).forecast
    assert 10 <= ahead.reliable_steps <= 25
    assert np.mean((ahead.lower[:, 0] <= x[400:]) & (x[400:] <= ahead.upper[:, 0])) >= 0.75
