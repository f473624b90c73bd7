"""Every change that the window makes, as a function from one immutable value to the next."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import count
from typing import Any

from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec
from mklgui.data import Dataset, Simulation
from mklgui.experiments import (
    Experiment,
    Result,
    Run,
    SeriesTask,
    Session,
    TableTask,
    as_edited,
    default_experiment,
    default_name,
    editable,
    starting_point,
)
from mklgui.experiments.exploring.settings import Exploration
from mklgui.publishing.standing import foremost_last

Place = tuple[str | int, ...]
_first_launch = cache(default_experiment)


def part_at(spec: Spec, place: Sequence[str | int]) -> Any:
    """The part that a place such as ("members", 0, "kernel") leads to, or None where there is none."""
    part: Any = spec
    for step in place:
        part = part[step] if isinstance(step, int) else getattr(part, step, None)
    return part


def with_part(whole: Any, place: Sequence[str | int], part: Any) -> Any:
    if not place:
        return part
    step, inner = place[0], with_part(part_at(whole, place[:1]), place[1:], part)
    return (
        (*whole[:step], inner, *whole[step + 1 :])
        if isinstance(step, int)
        else whole.replace(**{step: inner})
    )


def edits_kernel_set(experiment: Experiment) -> bool:
    """Whether Run would fit the user's own kernel set."""
    return isinstance(experiment.method, str) or not isinstance(experiment.task, SeriesTask)


def defaults_for(data: Dataset) -> Experiment:
    first = _first_launch()
    return first if data.origin == first.data.origin else starting_point(data)


def has_own_model(experiment: Experiment) -> bool:
    """Whether the user has changed anything beyond the data, its columns and its split."""
    if isinstance(task := experiment.task, SeriesTask) and task.inputs:
        return experiment != starting_point(experiment.data, task)
    return experiment != defaults_for(experiment.data).replace(task=experiment.task)


def with_model_of(other: Experiment, experiment: Experiment) -> Experiment:
    """The other's settings on these data. Widths and subsets belong to the other's inputs, so they go."""
    kernels = tuple(
        kernel.replace(widths=None, variables=(), positions=None) for kernel in other.machine.kernels
    )
    machine = other.machine.replace(kernels=kernels)
    return other.replace(data=experiment.data, task=experiment.task, machine=machine)


def is_simulated(experiment: Experiment) -> bool:
    return isinstance(experiment.data.origin, Simulation)


def numeric_columns(data: Dataset) -> list[str]:
    return [column.name for column in data.columns if not column.categories]


def as_table(experiment: Experiment) -> Experiment:
    target = main_column(experiment)
    inputs = tuple(name for name in experiment.data.names if name != target)
    if not inputs:
        raise Refusal("A table needs an input column beside its target, and these data have one column.")
    return experiment.replace(task=TableTask(inputs=inputs, target=target), method="kernels")


def as_series(experiment: Experiment) -> Experiment:
    return experiment.replace(task=SeriesTask(columns=(main_column(experiment),)))


def main_column(experiment: Experiment) -> str:
    task = experiment.task
    return task.columns[0] if isinstance(task, SeriesTask) else task.target


def other_columns(experiment: Experiment) -> tuple[str, ...]:
    task = experiment.task
    return task.columns[1:] if isinstance(task, SeriesTask) else task.inputs


def with_columns(experiment: Experiment, main: str, others: Sequence[str]) -> Experiment:
    """Forecast `main` together with `others` or, in a table, predict it from them."""
    others = tuple(name for name in others if name != main)
    if isinstance(experiment.task, SeriesTask):
        inputs = tuple(name for name in experiment.task.inputs if name not in (main, *others))
        return experiment.replace(task=experiment.task.replace(columns=(main, *others), inputs=inputs))
    if not others:
        raise Refusal("A table needs at least one input.", "inputs")
    return experiment.replace(task=TableTask(inputs=others, target=main))


def with_inputs(experiment: Experiment, inputs: Sequence[str]) -> Experiment:
    """A column that becomes a known input is no longer forecast."""
    columns = tuple(name for name in experiment.series_task.columns if name not in inputs)
    return experiment.replace(task=experiment.task.replace(columns=columns, inputs=tuple(inputs)))


def following_defaults(before: Experiment, after: Experiment) -> Experiment:
    """Untouched defaults follow a change of inputs. Finding them takes trial fits."""
    untouched = before == starting_point(before.data, before.series_task)
    return starting_point(after.data, after.series_task) if untouched else after


def with_experiment(session: Session, experiment: Experiment) -> Session:
    """Once the data or its split changes, the plots show that and no longer the earlier runs."""
    same_view = _plotted(experiment) == _plotted(session.experiment)
    if not same_view:
        exploration = session.exploration.replace(fitted_range=None)
        if experiment.data.name != session.experiment.data.name:
            exploration = Exploration(view=exploration.view)
        session = session.replace(selected=(), exploration=exploration)
    return session.replace(experiment=experiment)


def _plotted(experiment: Experiment) -> tuple[object, ...]:
    task = experiment.task
    if isinstance(task, TableTask):
        return experiment.data, task
    return experiment.data, task.columns, task.preparation, task.test_fraction


def selected_runs(session: Session) -> list[Run]:
    """The last is the run in view: the best, whose model the side panel shows."""
    return foremost_last([session.runs[position] for position in session.selected])


def with_model_in_view(session: Session) -> Session:
    """The editor takes the data and the model of the run in view, and keeps only its settings for Tune."""
    if not (runs := selected_runs(session)):
        return session
    return session.replace(experiment=editable(runs[-1].result).replace(tuning=session.experiment.tuning))


def as_opened(session: Session) -> Session:
    """The command line saves only the name of the method that it ran, which the editor cannot show."""
    experiment = session.experiment
    is_named = isinstance(experiment.method, str) and not experiment.uses_kernel_set
    was_run = any(run.result.experiment == experiment for run in selected_runs(session)[-1:])
    return with_model_in_view(session) if is_named and was_run else session


def has_unrun_edits(session: Session) -> bool:
    editor = as_edited(session.experiment)
    return not any(editor in (as_edited(run.result.experiment), editable(run.result)) for run in session.runs)


def next_run(session: Session, result: Result) -> Run:
    """A run with a name and a colour that no other has."""
    names, colours = {run.name for run in session.runs}, {run.colour for run in session.runs}
    stem = default_name(result)
    numbered = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
    return Run(
        name=next(name for name in numbered if name not in names),
        result=result,
        colour=next(colour for colour in count() if colour not in colours),
    )


def with_run(session: Session, result: Result) -> Session:
    """Add a run, and show it."""
    return session.replace(runs=(*session.runs, next_run(session, result)), selected=(len(session.runs),))


def with_run_in_view(session: Session, result: Result) -> Session:
    """For a run that was not started from the editor."""
    return with_model_in_view(with_run(session, result))


def without_runs(session: Session, positions: Collection[int]) -> Session:
    kept = [position for position in range(len(session.runs)) if position not in positions]
    selected = tuple(kept.index(position) for position in session.selected if position in kept)
    return session.replace(runs=tuple(session.runs[position] for position in kept), selected=selected)


def with_name(session: Session, position: int, name: str) -> Session:
    runs = list(session.runs)
    runs[position] = runs[position].replace(name=name)
    return session.replace(runs=tuple(runs))
