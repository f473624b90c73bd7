"""Which of some runs is the best, and whether it clearly is."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from mklgui.experiments import Result, Run, SeriesResult, TableResult
from mklgui.experiments.scores import Verdict
from mklgui.models.validation import Validation

Standing = Literal["best", "no clear difference", "worse", ""]
"""Against the best of the runs that took the same test. Empty where there is nothing to judge by."""
_FURTHER = 1.2
"""A horizon this many times the leader's is worth a word, since the table would seem to disagree."""


def foremost_last(runs: Sequence[Run]) -> list[Run]:
    """Moves to the end the best of those that took the last one's test."""
    leader = _best([runs[-1], *_rivals(runs[-1], runs)]) if runs else None
    return sorted(runs, key=lambda run: run is leader)


def standings(runs: Sequence[Run]) -> list[Standing]:
    found: dict[int, Standing] = {}
    for run in runs:
        if id(run) not in found and (rivals := _rivals(run, runs)):
            leader = _best([run, *rivals])
            for each in (run, *rivals):
                found[id(each)] = (
                    "worse" if verdict(each.result, leader.result) == "worse" else "no clear difference"
                )
            found[id(leader)] = "best"
    return [found.get(id(run), "") for run in runs]


def lead_sentence(runs: Sequence[Run]) -> str:
    """Who leads. It is empty unless the last run has a rival."""
    if not (rivals := _rivals(runs[-1], runs)):
        return ""
    leader = _best([runs[-1], *rivals])
    others = [run for run in (runs[-1], *rivals) if run is not leader]
    if close := [run for run in others if verdict(leader.result, run.result) != "better"]:
        more = f" or {len(close) - 1} more" * (len(close) > 1)
        said = f"{leader.name} has the least error, with no clear difference from {_best(close).name}{more}"
    elif len(others) == 1:
        said = f"{leader.name} has clearly less error than {others[0].name}"
    else:
        said = f"{leader.name} has clearly the least error of these {len(others) + 1}"
    furthest = max(others, key=_usual_steps)
    if _usual_steps(furthest) > _FURTHER * _usual_steps(leader) + 1:
        return f"{said}, though {furthest.name} stays reliable for longer."
    return f"{said}."


def baseline_sentence(run: Run, runs: Sequence[Run]) -> str:
    """How it stands against the baselines among `runs`. It is empty if none took the same test."""
    baselines = [each for each in _rivals(run, runs) if is_baseline(each)]
    if is_baseline(run) or not baselines:
        return ""
    for outcome, words in (
        ("worse", "Clearly more error than"),
        ("no clear difference", "No clear difference from"),
    ):
        if found := [each for each in baselines if verdict(run.result, each.result) == outcome]:
            return f"{words} the baseline {_best(found).name}."
    return f"Clearly less error than {'every baseline' if len(baselines) > 1 else baselines[0].name}."


def is_baseline(run: Run) -> bool:
    return run.result.experiment.full_method.baseline


def verdict(result: Result, other: Result) -> Verdict:
    if not _same_test(result, other):
        return "not comparable"
    if isinstance(result, SeriesResult) and isinstance(other, SeriesResult):
        return result.scores.against(other.scores) if result.scores and other.scores else "not comparable"
    return _by_folds(result, other)


def _by_folds(result: Result, other: Result) -> Verdict:
    """Folds share their training rows, so the paired t-test takes Nadeau and Bengio's variance."""
    from scipy.special import stdtrit

    assert result.validation is not None
    assert other.validation is not None
    leads = other.validation.fold_mse - result.validation.fold_mse
    folds = min((result.experiment.validation or Validation()).folds, len(leads))
    if folds < 2:
        return "no clear difference"
    margin = stdtrit(len(leads) - 1, 0.975) * np.sqrt(leads.var(ddof=1) * (1 / len(leads) + 1 / (folds - 1)))
    if not abs(leads.mean()) > margin:
        return "no clear difference"
    return "better" if leads.mean() > 0 else "worse"


def _usual_steps(run: Run) -> int:
    return run.result.skill.usual_steps if isinstance(run.result, SeriesResult) and run.result.skill else 0


def _rivals(run: Run, runs: Sequence[Run]) -> list[Run]:
    return [each for each in runs if each is not run and _same_test(run.result, each.result)]


def _best(runs: Sequence[Run]) -> Run:
    return min(runs, key=lambda run: _error(run.result))


def _error(result: Result) -> float:
    if isinstance(result, SeriesResult):
        return float(result.scores.crps.mean()) if result.scores else np.inf
    return float(result.validation.mse) if result.validation else np.inf


def _same_test(result: Result, other: Result) -> bool:
    if isinstance(result, SeriesResult) and isinstance(other, SeriesResult):
        own, theirs = result.scores, other.scores
        return own is not None and theirs is not None and own.is_comparable(theirs)
    if not (isinstance(result, TableResult) and isinstance(other, TableResult)):
        return False

    def test(each: TableResult) -> object:
        ran, folds = each.experiment, each.validation and len(each.validation.fold_mse)
        return ran.data, each.task.target, ran.validation or Validation(), ran.seed, folds

    return bool(result.validation) and test(result) == test(other) and np.array_equal(result.rows, other.rows)
