import json
import multiprocessing
import random
import sys
import time
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mklgui.core.errors import Refusal
from mklgui.data import Column, Dataset, ReadOptions, read_dataset
from mklgui.experiments import Experiment, Run, Session, TableTask, load_session, run, save_session
from mklgui.experiments.session import FORMAT_VERSION, session_schema
from mklgui.experiments.wording import Names, Wording

STORED = Path(__file__).parent / "formats"
SCHEMA = Path(__file__).parents[2] / "docs" / "session.schema.json"


@pytest.fixture(scope="module")
def session():
    t = np.arange(120)
    experiment = Experiment.on(Dataset.from_array(np.sin(t / 3) * np.cos(t / 7)))
    results = [run(experiment.replace(method=method)) for method in ("kernels", "neighbours")]
    return Session(experiment=experiment, runs=tuple(Run(name="=1+1", result=each) for each in results))


@pytest.fixture
def saved(session, tmp_path):
    save_session(session, tmp_path / "work.json")
    return tmp_path / "work.json"


def test_a_reloaded_session_is_equal_and_reruns_to_the_same_predictions(session, saved):
    loaded = load_session(saved)
    assert loaded == session
    for each in loaded.runs:
        again = run(each.result.experiment)
        assert (again.direct, again.forecast) == (each.result.direct, each.result.forecast)


def test_data_is_stored_once(saved):
    assert len(json.loads(saved.read_bytes())["datasets"]) == 1


def test_text_that_no_run_uses_stays_out_of_the_file(tmp_path):
    people, shifts = ["Ada Example", "Bo Sample", "Cy Dummy"], ["early", "late"]
    lines = [f"{people[i % 3]},{shifts[i % 2]},{i % 7},{i % 7 + i % 2}" for i in range(30)]
    (tmp_path / "log.csv").write_text("\n".join(["operator,shift,dose,response", *lines]))
    data = read_dataset(tmp_path / "log.csv", ReadOptions(layout="table"))
    table = Experiment(data=data, task=TableTask(inputs=("shift", "dose"), target="response"))
    names = Names.of(data).replace(title="Trial")
    session = Session(
        experiment=table.replace(task=table.task.replace(inputs=("dose",))),
        runs=(Run(name="Table", result=run(table)),),
        wording=Wording().with_names(names),
    )
    save_session(session, tmp_path / "work.json")
    assert not any(person in (tmp_path / "work.json").read_text("utf-8") for person in people)
    loaded = load_session(tmp_path / "work.json")
    kept = loaded.experiment.data
    assert kept.columns == data.columns[1:]
    assert "operator" in kept.notes[-1]
    assert loaded.wording.names_of(kept).title == "Trial"
    np.testing.assert_array_equal(run(loaded.runs[0].result.experiment).fitted, session.runs[0].result.fitted)
    save_session(loaded, tmp_path / "work.json")
    assert load_session(tmp_path / "work.json") == loaded


@given(values=arrays(float, st.integers(1, 30)), name=st.text(), unit=st.text())
def test_any_numbers_and_any_text_survive(tmp_path_factory, values, name, unit):
    data = Dataset(name=name, columns=(Column(name=name, unit=unit, values=values),), preferred=name)
    path = tmp_path_factory.getbasetemp() / "any.json"
    save_session(Session(experiment=Experiment.on(data)), path)
    loaded = load_session(path).experiment.data
    assert loaded == data
    assert loaded.columns[0].values.tobytes() == values.tobytes()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "JSON is broken"),
        (lambda text: "[1, 2]", "not an mklgui session"),
        (lambda text: text.replace(f'"version": {FORMAT_VERSION}', '"version": 99'), "newer mklgui"),
        (lambda text: text.replace('"base64": "AAAA', '"base64": "AAAB', 1), "checksum"),
        (lambda text: text.replace('"data": 0', '"data": 5'), "not in the file"),
        (lambda text: text.replace('"C": 1000.0', '"C": -1'), r"machine\.C"),
        (lambda text: text.replace('"selected": []', '"selected": [2]'), "selected"),
    ],
)
def test_damage_gets_a_clear_message(saved, damage, message):
    saved.write_text(damage(saved.read_text("utf-8")), "utf-8")
    with pytest.raises(Refusal, match=message):
        load_session(saved)


def test_a_session_saved_again_by_notepad_opens(session, saved):
    saved.write_text(saved.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert load_session(saved) == session


def test_the_published_schema_is_current_and_describes_saved_files(saved):
    schema = json.loads(SCHEMA.read_bytes())
    assert schema == session_schema(), "run docs/make_examples.py"
    jsonschema.validate(json.loads(saved.read_bytes()), schema)


def test_every_format_has_a_stored_example():
    assert {json.loads(path.read_bytes())["version"] for path in STORED.iterdir()} == {
        *range(1, FORMAT_VERSION + 1)
    }


@pytest.mark.parametrize("path", sorted(STORED.iterdir()), ids=lambda path: path.stem)
def test_a_stored_file_opens_whole_and_its_models_give_the_same_runs(path, tmp_path):
    stored, session = json.loads(path.read_bytes()), load_session(path)
    assert [each.name for each in session.runs] == [each["name"] for each in stored["session"]["runs"]]
    for result in (each.result for each in session.runs if each.result.type == "series"):
        direct = result.predictor.direct(result.record, result.direct.start, result.direct.rows[-1] + 1)
        np.testing.assert_allclose(direct, result.direct.values, rtol=1e-5, atol=1e-5)
        for predictor, free in (result.predictor, result.free_run), (result.model.predictor, result.forecast):
            if free is not None:
                # Chaos magnifies the last digits, which differ between processors.
                expected = free.values[:25]
                again = predictor.continue_from(result.actual[: free.start], len(expected))
                np.testing.assert_allclose(again, expected, rtol=1e-4, atol=1e-4)
        assert result.report().text()
        if result.forecast is not None and result.forecast.lower is not None:
            ahead = result.model.forecast(result.record, 3)
            widths = ahead.upper - ahead.lower, (result.forecast.upper - result.forecast.lower)[:3]
            assert widths[0].mean() > 0.4 * widths[1].mean()
    save_session(session, tmp_path / "again.json")
    assert load_session(tmp_path / "again.json") == session


def _save_for_ever(sessions, path, started):
    started.set()
    while True:
        for each in sessions:
            save_session(each, path)


@pytest.mark.skipif(sys.platform != "linux", reason="forks, to start fifty writers quickly")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_killing_a_save_never_damages_the_file(tmp_path):
    path, chance, context = tmp_path / "work.json", random.Random(0), multiprocessing.get_context("fork")
    sessions = [Session(experiment=Experiment.on(Dataset.from_array(np.arange(n)))) for n in (50_000, 80_000)]
    save_session(sessions[0], path)
    for _ in range(50):
        started, before = context.Event(), set(tmp_path.iterdir())
        writer = context.Process(target=_save_for_ever, args=(sessions, path, started))
        writer.start()
        assert started.wait(60)
        # Strike while a write is under way, which is when its scratch file exists.
        deadline = time.monotonic() + 1
        while set(tmp_path.iterdir()) == before and time.monotonic() < deadline:
            pass
        time.sleep(chance.uniform(0, 0.001))
        writer.kill()
        writer.join()
        assert load_session(path) in sessions
