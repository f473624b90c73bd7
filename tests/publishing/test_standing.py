"""Who leads, and how scores with doubts read in tables."""

import shutil
import subprocess

import numpy as np
import pytest
from scipy import stats

from mklgui.data import Dataset, Simulation
from mklgui.experiments import Experiment, Pairs, Run, run
from mklgui.publishing import as_csv, as_latex, as_markdown, forecast_table, results_table
from mklgui.publishing.model_text import formulas_latex
from mklgui.publishing.standing import baseline_sentence, foremost_last, lead_sentence, standings, verdict
from mklgui.publishing.table import Estimate


@pytest.fixture(scope="module")
def runs():
    waves = np.sin(np.arange(1200) / 3) + np.random.default_rng(0).normal(0, 0.02, 1200)
    experiment = Experiment.on(Dataset.from_array(waves), pairs=Pairs(count=100))
    good, poor = run(experiment), run(experiment.replace(method="persistence"))
    other = run(Experiment.on(Simulation(length=200).generate(), method="autoregression"))
    named = {"good": good, "poor": poor, "twin": good, "other": other}
    return {name: Run(name=name, result=result) for name, result in named.items()}


def test_only_runs_that_took_the_same_test_are_ranked(runs):
    assert standings(list(runs.values())) == ["best", "worse", "no clear difference", ""]
    assert foremost_last([runs["good"], runs["poor"]])[-1].name == "good"
    assert foremost_last([runs["good"], runs["other"]])[-1].name == "other"
    assert lead_sentence([runs["good"], runs["other"]]) == ""


def test_a_lead_is_called_clear_only_if_it_is(runs):
    good, poor, twin, _ = runs.values()
    assert lead_sentence([good, poor]) == "good has clearly less error than poor."
    assert (
        lead_sentence([poor, twin, good]) == "good has the least error, with no clear difference from twin."
    )
    assert baseline_sentence(good, list(runs.values())) == "Clearly less error than poor."


@pytest.mark.parametrize("share", [0.97, 1.03])
def test_regressions_differ_where_the_corrected_t_test_says(table_run, share):
    result = table_run.result
    errors, folds = result.validation.fold_mse, 5
    noise = np.random.default_rng(0).normal(size=len(errors))
    noise -= noise.mean()
    critical = stats.t.ppf(0.975, len(errors) - 1) * stats.sem(noise) * np.sqrt(1 + len(errors) / (folds - 1))
    other = result.replace(validation=result.validation.replace(fold_mse=errors + noise + share * critical))
    assert verdict(result, other) == ("better" if share > 1 else "no clear difference")


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        (Estimate(0.10004, 0.183), "0.10 ± 0.18"),
        (Estimate(12345.6, 271.0), "12350 ± 270"),
        (Estimate(1.2345e-7, 4.56e-9), "1.235e-07 ± 4.6e-09"),
        (Estimate(500, at_least=True), "at least 500"),
    ],
)
def test_a_score_stops_where_its_margin_does(estimate, text):
    assert estimate.text() == text


def test_doubts_reach_the_tables_for_reading_and_leave_numbers_in_csv(runs):
    exact = run(Experiment.on(Dataset.from_array(np.sin(np.arange(300) / 3)), method="autoregression"))
    table, steps = results_table([Run(name="good", result=exact), runs["poor"]]), exact.errors.steps
    assert f"| at least {steps} |" in as_markdown(table.for_paper())
    assert f"at least ${steps}$" in as_latex(table.for_paper())
    assert r" \pm " in as_latex(table.for_paper())
    assert as_csv(table).splitlines()[1].startswith(f"good,{steps},at least,")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_tables_and_formulas_compile_and_fit_a_page(runs, series_run, tmp_path):
    table = as_latex(results_table([*runs.values(), series_run]).for_paper())
    formulas = "".join(formulas_latex(each.result.report()) for each in runs.values())
    packages = r"\usepackage[a4paper,margin=25mm]{geometry}\usepackage{amsmath,booktabs}"
    page = f"\\documentclass{{article}}{packages}\\begin{{document}}\n{table}\n{formulas}\\end{{document}}"
    (tmp_path / "page.tex").write_text(page, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "page.tex"]
    assert b"Overfull" not in subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout


def test_the_forecast_table_marks_this_forecasts_own_horizon(runs):
    result = runs["good"].result
    short = runs["good"].replace(result=result.replace(forecast=result.forecast.replace(reliable_steps=2)))
    assert [row[-1] for row in forecast_table([short]).rows[:4]] == ["yes", "yes", "no", "no"]
