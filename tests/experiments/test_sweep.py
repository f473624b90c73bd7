import numpy as np
import pytest

from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import Dataset, Henon, Simulation
from mklgui.dynamics import Embedding
from mklgui.experiments import Experiment, Pairs, TableTask, measures, run
from mklgui.experiments.sweep import Cell, Sweep, run_sweep
from mklgui.experiments.sweep_journal import Journal
from mklgui.experiments.sweep_settings import find_setting, sweepable, with_settings


@pytest.fixture(scope="module")
def experiment():
    return Experiment.on(Simulation(system=Henon(), length=120).generate(), pairs=Pairs(count=30))


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("dimension", "2..4, 9, 3", (2, 3, 4, 9)),
        ("delay", "3..1", (3, 2, 1)),
        ("C", "0.1..1e3", (0.1, 1, 10, 100, 1000)),
        ("noise", "0..0.3:4", (0, 0.1, 0.2, 0.3)),
        ("system.a", "1.40001..1.40003:3", (1.40001, 1.40002, 1.40003)),
        ("pairs.count", "10..1000:3, all", (10, 100, 1000, None)),
        ("scaling", "−1 to 1, unit", ("symmetric", "unit")),
        ("epsilon", "0,01, 0,05", (0.01, 0.05)),
        ("noise", "0,1..0,3:3", (0.1, 0.2, 0.3)),
        ("dimension", "2,3", (2, 3)),
        ("detrend", "no, yes", (False, True)),
    ],
)
def test_values_are_read_as_people_write_them(experiment, name, text, values):
    assert find_setting(experiment, name).parse(text) == values


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ([("colour", "1")], "no setting named 'colour'"),
        ([("sigma", "1")], "kernel2.sigma or kernel3.sigma"),
        ([("dimension", "0..3")], "Dimension should be greater"),
        ([("dimension", "2.5")], "Dimension should be a valid integer"),
        ([("C", "nan")], "finite"),
        ([("C", "1..inf")], "not a range"),
        ([("C", "1..2:0")], "not a range"),
        ([("C", "1..2..3")], "not a range"),
        ([("epsilon", "0,01,0,05")], "commas"),
        ([("C", " ")], "Give some values"),
        ([("C", "1"), ("machine.C", "2")], "two different"),
        ([("C", "1..2:200"), ("epsilon", "1..2:200")], "limit is 10,000"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_runs(experiment, wanted, cause):
    with pytest.raises(Refusal, match=cause):
        Sweep.of(experiment, wanted)


def test_every_declared_setting_can_be_swept_from_its_suggestion(experiment):
    for key, setting in sweepable(experiment).items():
        for value in setting.parse(setting.suggestion() or "100")[-1:]:
            owner = sweepable(with_settings(experiment, {key: value}))[key].owner
            assert getattr(owner, setting.name) == value


def test_only_settings_that_bear_on_the_run_are_offered(experiment):
    table = Dataset.from_array(np.eye(5, 2))
    regression = sweepable(Experiment(data=table, task=TableTask(inputs=("x1",), target="x2")))
    assert "machine.C" in regression
    assert not {"embedding.delay", "simulation.noise", "run.method"} & set(regression)
    assert "machine.C" not in sweepable(experiment.replace(method="auto"))


def test_a_system_parameter_makes_new_data(experiment):
    changed = with_settings(experiment, {"system.a": 1.3, "simulation.noise": 0.1})
    assert changed.data == Simulation(system=Henon(a=1.3), length=120, noise=0.1).generate()


def test_each_cell_equals_the_run_made_by_hand_and_a_failure_loses_nothing(experiment):
    reports = []
    sweep = Sweep.of(experiment, [("dimension", "2, 500, 3"), ("delay", "1, 2")])
    result = run_sweep(sweep, Monitor(reports.append), workers=1)
    by_hand = measures(run(experiment.replace(embedding=Embedding(dimension=3, delay=1))))
    errors = result.grid("direct_rmse")
    assert errors[2, 0] == pytest.approx(by_hand["direct_rmse"], rel=1e-6)
    assert np.isnan(errors).tolist() == [[False, False], [True, True], [False, False]]
    assert all("Lower the dimension" in cell.problem for cell in result.failures)
    assert [len(report.partial.cells) for report in reports] == list(range(7))
    header, rows = result.table()
    assert rows[4][:2] == [3, 1]
    assert rows[4][header.index("direct_rmse")] == errors[2, 0]


def test_an_interrupted_sweep_resumes_from_its_journal(experiment, tmp_path):
    path, sweep = tmp_path / "journal", Sweep.of(experiment, [("C", "1, 10, 100")])
    monitor = Monitor(lambda progress: progress.fraction > 0.5 and monitor.cancel())
    with pytest.raises(Cancelled):
        run_sweep(sweep, monitor, keep=Journal(path, experiment).add, workers=1)
    path.write_bytes(path.read_bytes() + b'\n{"experiment":"cut short by a cra')

    journal = Journal(path, experiment)
    resumed = run_sweep(sweep, known=journal.cells, keep=journal.add, workers=1)
    assert len(journal.cells) == 2
    assert Journal(path, experiment).cells == list(resumed.cells.values())
    assert Journal(path, experiment.replace(seed=1)).cells == []


def test_a_failed_cell_is_tried_again(experiment):
    sweep = Sweep.of(experiment, [("C", "1")])
    assert not run_sweep(sweep, known=[Cell(point=sweep.points[0], problem="A worker died.")]).failures


@pytest.mark.parametrize("content", ["precious", "\n\nprecious"])
def test_a_journal_never_writes_into_another_file(experiment, tmp_path, content):
    (path := tmp_path / "notes.txt").write_text(content)
    with pytest.raises(Refusal, match="not a sweep journal"):
        Journal(path, experiment)
    assert path.read_text() == content


def test_cancelling_one_worker_stops_the_run_in_progress(experiment, monkeypatch):
    monitor, kept, finished = Monitor(), [], []

    def cancelled_midway(*arguments):
        monitor.cancel()
        finished.append(run(*arguments))

    monkeypatch.setattr("mklgui.experiments.sweep.run", cancelled_midway)
    with pytest.raises(Cancelled):
        run_sweep(Sweep.of(experiment, [("dimension", "2, 3")]), monitor, keep=kept.append, workers=1)
    assert finished == kept == []


def test_a_method_that_is_only_named_has_its_settings_swept(experiment):
    named = experiment.replace(method="direct")
    assert with_settings(named, {"method.span": 5}).method == named.full_method.replace(span=5)
    with pytest.raises(Refusal, match="together with the method"):
        with_settings(named, {"method.span": 5, "run.method": "auto"})
