import csv
import json

import numpy as np
import pytest

from mklgui.cli import main
from mklgui.data import Henon, Simulation
from mklgui.experiments import Experiment, Pairs, Session, save_session

HENON = Simulation(system=Henon(), length=300)


@pytest.fixture
def command(capsys):
    def carry_out(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        return ending.value.code, *capsys.readouterr()

    return carry_out


@pytest.fixture
def table(tmp_path):
    values = np.column_stack([HENON.generate().column("x").values, np.sin(np.arange(300) / 4)])
    np.savetxt(tmp_path / "two.csv", values, delimiter=",", header="u,v", comments="")
    return tmp_path / "two.csv"


@pytest.fixture
def session(tmp_path):
    experiment = Experiment.on(HENON.replace(length=120).generate(), pairs=Pairs(count=30))
    save_session(Session(experiment=experiment), tmp_path / "work.json")
    return tmp_path / "work.json"


def test_diagnose_prints_json(command, table):
    status, out, _ = command("diagnose", table, "--column", "u", "--json")
    report = json.loads(out)
    assert (status, report["verdict"], report["delay"], report["dimension"]) == (0, "chaotic", 1, 2)
    assert report["lyapunov_per_step"] == pytest.approx(0.419, rel=0.2)
    report = json.loads(command("diagnose", table, "--column", "2", "--json")[1])
    assert (report["verdict"], report["lyapunov_per_step"]) == ("periodic", None)


def test_diagnose_explains_in_words(command, table):
    out = command("diagnose", table, "--column", "v")[1]
    assert out.startswith("v is periodic.")
    assert "Strongest period 25.1" in out


def test_sweep_prints_csv_and_resumes(command, session):
    status, out, err = command("sweep", session, "--vary", "dimension=2,500", "--workers", 1)
    first = list(csv.DictReader(out.splitlines()))
    assert status == 0
    assert [(row["embedding.dimension"], bool(row["problem"])) for row in first] == [
        ("2", False),
        ("500", True),
    ]
    assert "Dimension = 500:" in err

    _, out, err = command("sweep", session, "--vary", "dimension=2,3", "--workers", 1, "--json")
    assert "1 of 2 runs are already" in err
    assert json.loads(out)["rows"][0]["seconds"] == float(first[0]["seconds"])
    assert "already" not in command("sweep", session, "--vary", "dimension=2", "--fresh")[2]


def test_sweep_lists_its_settings(command, session):
    assert "kernel2.sigma" in command("sweep", session)[1]


def test_a_sweep_with_no_success_fails(command, session):
    assert command("sweep", session, "--vary", "dimension=500")[0] == "Every run of the sweep failed."


def test_the_session_is_not_taken_for_a_journal(command, session):
    before = session.read_bytes()
    assert "--journal" in command("sweep", session, "--vary", "C=1", "--journal", session)[0]
    assert session.read_bytes() == before
