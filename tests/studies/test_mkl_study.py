import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mklgui.cli import main
from mklgui.experiments import run
from mklgui.experiments.studies import reproduce_mkl
from mklgui.experiments.studies.leave_one_out import leave_one_out
from mklgui.experiments.studies.mkl_paper import CASES
from mklgui.experiments.studies.mkl_study import METHODS
from mklgui.kernels import Gaussian
from mklgui.models.svr import MKLSVR


@pytest.fixture(scope="module")
def study():
    return reproduce_mkl(draws=1, workers=1)


def test_the_shortcut_equals_leaving_each_row_out():
    X = np.random.default_rng(0).uniform(-1, 1, (12, 2))
    y = np.sin(2 * X.sum(axis=1)) + 3

    def error(row, C):
        model = MKLSVR([Gaussian()], C=C, loss="squared").fit(np.delete(X, row, 0), np.delete(y, row))
        return model.predict(X[[row]])[0] - y[row]

    expected = [np.mean([error(row, C) ** 2 for row in range(12)]) for C in (1, 1000)]
    assert_allclose(leave_one_out(Gaussian()(X), y, np.array([1, 1000])), expected, rtol=1e-6)


def test_the_series_start_where_the_paper_says():
    assert_allclose(CASES[3].experiment().data.matrix(["x", "y", "z"])[0], [1, 0, -1])
    assert_allclose(CASES[6].experiment().data.column("x").values[:2], [0.1, 1 - 1.4 * 0.01 + 0.1])


def test_tuning_halves_the_printed_error_on_five_rows(study):
    assert sum(row.tuned.median <= row.case.mkl.rmse / 2 for row in study.rows) >= 5
    assert [len(row.actual) for row in study.rows] == [1000] * 6 + [2000]


@pytest.mark.parametrize(
    ("row", "label", "method"), [(1, "MKL-SVR", "mkl"), (4, "SVR", "svr"), (6, "Tuned", "tuned")]
)
def test_a_row_opens_as_a_run_with_the_same_error(study, row, label, method):
    result = run(study.experiments(4 * row + list(METHODS).index(method))[label])
    assert result.direct.score.rmse == pytest.approx(getattr(study.rows[row], method).rmse[0], rel=1e-3)


def test_the_command_prints_the_rows_in_the_papers_order(study, monkeypatch, capsys):
    monkeypatch.setattr("mklgui.cli.reproduce.reproduce_mkl", lambda *_, **__: study)
    with pytest.raises(SystemExit, match="0"):
        main(["reproduce", "mkl", "--json"])
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert [row["printed_mkl_rmse"] for row in rows] == [
        0.0062,
        0.0028,
        0.0096,
        0.2595,
        0.3648,
        0.2305,
        0.0041,
    ]
    assert (rows[6]["series"], rows[6]["tuned_rmse"]) == ("Hénon", study.rows[6].tuned.median)
    with pytest.raises(SystemExit, match="0"):
        main(["reproduce", "mkl"])
    assert f"{study.rows[3].mkl.median:.2g}" in capsys.readouterr().out


def test_the_other_papers_options_are_refused():
    with pytest.raises(SystemExit, match="belong to mklgui reproduce chebyshev"):
        main(["reproduce", "mkl", "--nested"])
