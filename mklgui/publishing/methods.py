"""The methods paragraph of a run, and the versions that it was made with."""

import platform
from contextlib import suppress
from importlib import metadata

import numpy as np

from mklgui import __version__
from mklgui.core.spec import settings_of
from mklgui.data import Dataset, FileOrigin, ReadOptions, Simulation
from mklgui.experiments import (
    Result,
    SeriesResult,
    TableResult,
    describe_settings,
    differences,
    editable,
    setting_text,
)
from mklgui.forecasting import RELIABLE_ERROR
from mklgui.forecasting.methods.kernel_set import machine_label

LIBRARIES = ("numpy", "scipy", "pandas", "pydantic", "cvxpy", "clarabel", "PySide6-Essentials", "pyqtgraph")


def versions() -> dict[str, str]:
    found = {"mklgui": __version__, "Python": platform.python_version()}
    for library in LIBRARIES:
        # A bundled application may carry a library without its record.
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return found


def methods_paragraph(result: Result) -> str:
    """What was done, in plain text, ending with every setting that bears on the result."""
    return " ".join([*methods_sentences(result), f"The settings were: {listed(stated_settings(result))}."])


def methods_sentences(result: Result) -> list[str]:
    return (_series(result) if isinstance(result, SeriesResult) else _table(result)) + _learning(result)


def stated_settings(result: Result) -> dict[str, str]:
    return describe_settings(result.experiment) | _reading(result.experiment.data)


def listed(settings: dict[str, str]) -> str:
    """Titles such as "System: σ" and "System: ρ" are gathered under their first word."""
    groups: dict[str, list[str]] = {}
    for title, text in settings.items():
        group, _, name = title.rpartition(": ")
        groups.setdefault(group, []).append(f"{name} = {f'[{text}]' if ';' in text else text}")
    plain = groups.pop("", [])
    return "; ".join([*plain, *(f"{group} ({', '.join(items)})" for group, items in groups.items())])


def _source(data: Dataset) -> str:
    if isinstance(data.origin, Simulation):
        return f"a simulation of the {data.origin.system.label} system"
    return f"“{data.name}”"


def _reading(data: Dataset) -> dict[str, str]:
    if not isinstance(data.origin, FileOrigin):
        return {}
    options, fields = data.origin.options, ReadOptions.model_fields
    usual = ReadOptions()
    given = [name for name in settings_of(ReadOptions) if getattr(options, name) != getattr(usual, name)]
    return {f"Reading: {fields[name].title}": setting_text(options, name) for name in given}


def _series(result: SeriesResult) -> list[str]:
    series, task = result.series, result.task
    spacing = f", at a step of {step}" if (step := series.time.step_text) else ""
    missing = int(np.isnan(result.actual).any(axis=1).sum())
    gaps = f" ({missing:,} with a missing value, which were skipped)" if missing else ""
    sentences = [
        f"We forecast {', '.join(task.columns)} from {_source(series)}: {len(series):,} rows{gaps}{spacing}."
    ]
    if tested := len(series) - result.split:
        sentences.append(
            f"The first {result.split:,} rows were used for training, and the last {tested:,} were kept from "
            "all fitting, scaling and selection as the test part."
        )
    else:
        sentences.append("Every row was used for training, so there is no test part.")
    if task.inputs:
        sentences.append(f"The past and the future of {', '.join(task.inputs)} were taken as known.")
    report, stopped = result.report(), ", stopped early," if result.stopped_early else ""
    if (
        result.experiment.uses_kernel_set
        or result.experiment.full_method == result.predictor.method.for_editor
    ):
        sentences.append(f"The model was: {report.title}.")
    else:
        sentences.append(
            f"A search{stopped} by free runs inside the training part chose the model: {report.title}."
        )
    sentences.append(report.paragraph())
    sentences.append(
        f"{result.direct.label} predictions start from observed values; free runs feed on their own output."
    )
    if (scores := result.scores) is not None:
        sentences.append(
            f"Free-run scores are means over {len(scores.origins)} origins in the test part and "
            f"{scores.steps} steps from each, with 95% intervals from Newey and West's variance."
        )
    if result.forecast is not None:
        refit = ", from the same method fitted to every row" * (result.tested is not None)
        if result.model.method != result.predictor.method:
            refit = f", from a model chosen and fitted on every row ({result.model.description})"
        sentences.append(f"The forecast goes {len(result.forecast.values):,} steps past the last row{refit}.")
    if (skill := result.model.skill) is not None:
        source = "holds quantiles of sampled paths, calibrated on" if skill.calibration else "comes from"
        sentences.append(
            f"Its {100 * task.level:g}% band {source} {skill.errors.runs} held-out free runs. It counts as "
            f"reliable while its typical error stays under {RELIABLE_ERROR} of the series' spread."
        )
    return sentences


def _table(result: TableResult) -> list[str]:
    task = result.task
    return [
        f"We predicted {task.target} from {', '.join(task.inputs)} in {_source(result.experiment.data)}, "
        f"using its {len(result.rows):,} complete rows, with {machine_label(result.machine.settings)}."
    ]


def _learning(result: Result) -> list[str]:
    sentences = []
    if result.tuned is not None:
        start = result.experiment.replace(tuning=None)
        changed = {title: texts[1] for title, texts in differences([start, editable(result)]).items()}
        sentences.append(
            f"Tuning chose {listed(changed)}." if changed else "Tuning kept the starting settings."
        )
    if result.validation is not None:
        kind = (
            "nested cross-validation, tuned afresh in each fold"
            if result.validation.nested
            else "cross-validation"
        )
        sentences.append(
            f"The CV scores come from {kind}, over {len(result.validation.fold_mse)} folds in all."
        )
        sentences += result.validation.notes
    if isinstance(result, TableResult) and len(result.kernel_weights) > 1:
        weights = ", ".join(f"{weight:.3f} for {kernel}" for kernel, weight in result.kernel_weights)
        sentences.append(f"The kernel weights were {weights}.")
    if result.machines:
        worst = min(result.machines, key=lambda machine: machine.converged)
        gaps = [machine.gap for machine in result.machines if machine.gap is not None]
        gap = f", at a relative duality gap of {max(gaps):.2g}" if gaps else ""
        ending = "converged" if worst.converged else f"did not converge ({worst.status})"
        sentences.append(f"The solver {ending}{gap}.")
    return sentences
