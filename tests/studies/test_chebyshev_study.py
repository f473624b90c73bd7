import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVR

from mklgui.cli import main
from mklgui.core.errors import Refusal
from mklgui.experiments import run
from mklgui.experiments.studies import chebyshev_protocol
from mklgui.experiments.studies.chebyshev_paper import CLASSIC, FIRST_KIND, PRINTED, best_printed
from mklgui.experiments.studies.chebyshev_protocol import SWARM, TEN_BY_TEN, experiment_for, run_row
from mklgui.experiments.studies.small_tables import nist_tables, read_servo
from mklgui.models.validation import Validation

LONGLEY, MISRA, MGH = nist_tables()
QUICK = SWARM.replace(budget=6)
SERVO_LIKE = [f"{'ABCDE'[i % 5]},{'ABCDE'[i // 7]},{3 + i % 4},{1 + i % 3}, {0.2 + i / 8}" for i in range(33)]


def numbers(table):
    return table.matrix([column.name for column in table.columns])


@pytest.mark.parametrize("table", [LONGLEY, MISRA, MGH], ids=lambda table: table.name)
def test_the_shipped_tables_hold_nists_figures(table, shared):
    published = np.loadtxt(shared / "data/reference" / f"{table.name}.dat", skiprows=60)
    assert_array_equal(numbers(table), np.roll(published, -1, axis=1))


def test_the_publishers_servo_file_is_read(shared):
    path = shared / "data/reference/servo.data"
    table = numbers(read_servo(path))
    assert_array_equal(table[:, 2:], np.loadtxt(path, delimiter=",", usecols=(2, 3, 4))[:30])
    assert_array_equal(
        table[:, :2], np.loadtxt(path, delimiter=",", usecols=(0, 1), converters=ord)[:30] - 64
    )


def test_all_96_printed_figures_are_the_papers(shared):
    text = (shared / "papers/zhao-feng-yan-chebyshev-kernels.txt").read_text("utf-8")
    for dataset in ("Servo", "Longley", "Misra1c", "MGH10"):
        cells = "|".join(re.findall(rf"^\| {dataset} \|(.*)\|", text, re.MULTILINE)).split("|")
        ours = [figure for kernel in CLASSIC + FIRST_KIND for figure in PRINTED[dataset, kernel]]
        assert ours == list(map(float, cells))


def test_the_shipped_tables_give_nists_certified_residual_sums():
    X, y = numbers(LONGLEY)[:, :-1], numbers(LONGLEY)[:, -1]
    assert np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[1] == pytest.approx(836424.055505915)
    x, y = numbers(MISRA).T
    assert np.sum((y - 636.42725809 * (1 - (1 + 4.1627254512e-4 * x) ** -0.5)) ** 2) == pytest.approx(
        0.040966836971
    )
    x, y = numbers(MGH).T
    assert np.sum((y - 5.609636471e-3 * np.exp(6181.3463463 / (x + 345.22363462))) ** 2) == pytest.approx(
        87.945855171
    )


def test_servo_is_its_first_30_rows_however_the_file_was_saved(tmp_path):
    plain, windows = tmp_path / "a", tmp_path / "b"
    plain.write_text("\n".join(SERVO_LIKE))
    windows.write_bytes("\r\n".join([*SERVO_LIKE, "", ""]).encode("utf-8-sig"))
    assert read_servo(plain) == read_servo(windows)
    assert_allclose(numbers(read_servo(plain))[[0, -1]], [[1, 1, 3, 1, 0.2], [5, 5, 4, 3, 3.825]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Could not open"),
        (b"\x89PNG\x00\xff", "Row 1"),
        (b"A,B,3,1,2\nA,B,3,1,nan", "Row 2"),
        (b"", "0 rows"),
    ],
)
def test_another_file_in_place_of_servo_is_refused(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "servo.data").write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        read_servo(tmp_path / "servo.data")


def test_a_cell_matches_libsvm_on_the_same_folds():
    row = run_row((LONGLEY, "RBF"), QUICK.replace(C=False))
    table = numbers(LONGLEY)
    table = 2 * (table - table.min(axis=0)) / np.ptp(table, axis=0) - 1
    X, y = 0.9 * table[:, :-1], table[:, -1]
    chosen = row.settings
    peer = SVR(gamma=0.5 / chosen.kernels[0].sigma ** 2, C=chosen.C, epsilon=chosen.epsilon, tol=1e-7)
    errors = [cross_val_predict(peer, X, y, cv=folds) - y for folds in TEN_BY_TEN.passes(16)]
    assert row.mse_percent == pytest.approx(100 * np.mean(np.square(errors)), rel=0.01)


@pytest.mark.parametrize(("table", "kernel"), [(MISRA, "MCK"), (MGH, "GCK")], ids=["Misra1c", "MGH10"])
def test_the_printed_zeros_are_reached(table, kernel):
    assert run_row((table, kernel)).mse_percent <= best_printed(table.name) == 0.005


def test_a_row_opens_as_a_run_with_its_nested_score(monkeypatch):
    monkeypatch.setattr(chebyshev_protocol, "TEN_BY_TEN", Validation(folds=3, repeats=2))
    row = run_row((MGH, "OCK-U"), QUICK, nested=True)
    scores = run(experiment_for(MGH, "OCK-U", QUICK)).validation
    assert scores.nested
    assert row.nested_mse_percent == pytest.approx(100 * scores.mse.mean / ((34780 - 2872) / 2) ** 2)


@pytest.mark.parametrize("with_servo", [False, True])
def test_the_command_runs_with_and_without_servo(with_servo, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(chebyshev_protocol, "TEN_BY_TEN", Validation(folds=2, repeats=1))
    (tmp_path / "servo.data").write_text("\n".join(SERVO_LIKE))
    servo = ["--servo", str(tmp_path / "servo.data")] if with_servo else []
    with pytest.raises(SystemExit, match="0"):
        main(["reproduce", "chebyshev", "--json", "--workers", "1", "--trials", "4", *servo])
    printed = capsys.readouterr()
    rows = json.loads(printed.out)["rows"]
    assert [row["dataset"] for row in rows[::12]] == ["Servo"] * with_servo + ["Longley", "Misra1c", "MGH10"]
    assert (
        " ".join(row["kernel"] for row in rows[:12]) == "RBF LK GPK SK WLK OCK GCK MCK OCK-U GCK-U MCK-U MKL"
    )
    assert all(row["mse_percent"] > 0 for row in rows)
    assert ("UCI Machine Learning Repository" in printed.err) != with_servo
