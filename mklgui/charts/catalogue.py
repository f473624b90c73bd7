"""Every chart of a series or a table, grouped as the window's panels offer them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from mklgui.charts import errors, kernels, model, series, table
from mklgui.charts.chart import Chart
from mklgui.charts.subject import Subject
from mklgui.charts.trajectory import Pose, trajectory


@dataclass(frozen=True)
class Topic:
    name: str
    help: str
    chart: Callable[[Subject], Chart]


_RESIDUALS = "Observed less predicted. A pattern here is something that the model has missed."
SERIES = Topic(
    "Series",
    "The series, with what the runs predict. Drag the dashed line to move the split.",
    series.series_chart,
)
FORECAST = Topic("Forecast", "The forecast past the last row.", series.forecast_chart)
PREPARED = Topic(
    "Prepared", "The series after its logarithm, difference or detrending.", series.prepared_chart
)
FIT = Topic("Fit", "The target against one input, with what the runs predict.", table.fit_chart)
TRAJECTORY = Topic(
    "Trajectory",
    "The path through three dimensions, true against predicted. Drag to turn it, and scroll to zoom.",
    lambda subject: trajectory(subject).chart(Pose()),
)
HORIZON = Topic(
    "Horizon", "The error of held-out forecasts, by how far ahead they look.", errors.horizon_chart
)
RESIDUALS = Topic("Residuals", _RESIDUALS, errors.residual_chart)
TABLE_RESIDUALS = Topic("Residuals", _RESIDUALS, table.residual_chart)
HISTOGRAM = Topic("Histogram", "How the residuals are spread.", errors.histogram_chart)
AGREEMENT = Topic(
    "Agreement", "Predicted against actual. Perfect predictions lie on the line.", table.agreement_chart
)
WEIGHTS = Topic("Weights", "The weight that each kernel earned.", kernels.weights_chart)
FOLDS = Topic("Folds", "The weights in each fold of cross-validation.", kernels.folds_chart)
CLAIMS = Topic(
    "Why they won",
    "Weight goes only to the kernels that would improve the fit fastest.",
    kernels.claims_chart,
)
CONTRIBUTIONS = Topic(
    "Contributions",
    "What each kernel adds to the prediction, apart from a constant.",
    kernels.contributions_chart,
)
MEMBERS = Topic(
    "Members' shares", "How much each member counts.", partial(model.shares_chart, "Member's share")
)
TERMS = Topic(
    "Terms' shares",
    "How much of the velocity each kind of term makes.",
    partial(model.shares_chart, "Term's share"),
)
WIDTHS = Topic("Widths", "Which past values matter: those with small widths.", model.widths_chart)
CONVERGENCE = Topic(
    "Convergence",
    "The solver's distance from the optimum at each iteration. It jumps when more rows are taken in.",
    kernels.convergence_chart,
)

Groups = tuple[tuple[Topic, ...], ...]
"""The topics of each panel of a page. A panel with none is not shown."""


def forecast_topics(subject: Subject) -> Groups:
    machines = subject.runs[-1].result.machines if subject.runs else ()
    # A solve that is under way, or has failed, matters more than errors.
    unsolved = not all(machine.converged for machine in machines)
    judged: tuple[Topic, ...]
    if not subject.is_series:
        judged = (CONVERGENCE, TABLE_RESIDUALS) if unsolved else (TABLE_RESIDUALS, HISTOGRAM)
        return ((FIT,), judged, (AGREEMENT,)) if subject.runs else ((FIT,), (), ())
    steps = subject.task.preparation
    top = (SERIES, PREPARED) if steps.log or steps.difference or steps.detrend else (SERIES,)
    horizon = (HORIZON,) if any(result.errors for _, result in subject.series_runs) else ()
    judged = (CONVERGENCE, RESIDUALS) if unsolved else (*horizon, RESIDUALS, HISTOGRAM)
    return top, judged if subject.runs else (), (TRAJECTORY,)


def model_topics(subject: Subject) -> Groups:
    """Only those that have something to show."""
    # One bar at 1.00 says less than why it is so.
    shared = sum(weight > 0.005 for run in subject.runs for _, weight in run.result.kernel_weights) > 1
    first = (WEIGHTS, CLAIMS) if shared else (CLAIMS, WEIGHTS)
    groups = (*first, MEMBERS, TERMS, FOLDS), (CONTRIBUTIONS, WIDTHS, CONVERGENCE)
    return tuple(tuple(topic for topic in group if not topic.chart(subject).empty) for group in groups)


def all_charts(subject: Subject) -> dict[str, Chart]:
    """Each chart that has something to show, by name. With several columns, each has its series."""
    first, *others = dict.fromkeys(chain(*forecast_topics(subject), *model_topics(subject)))
    charts = {first.name: first.chart(subject)}
    if subject.is_series:
        several = len(subject.columns) > 1
        charts = {
            f"{topic.name} {name}" if several else topic.name: topic.chart(replace(subject, chosen=name))
            for name in subject.columns
            for topic in (SERIES, FORECAST)
        }
    charts |= {topic.name: topic.chart(subject) for topic in others}
    return {name: chart for name, chart in charts.items() if not chart.empty}
