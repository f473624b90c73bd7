"""Every chart of a series or a table, grouped as the window's panels offer them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from mklgui.charts import errors, kernels, series, table
from mklgui.charts.chart import Chart
from mklgui.charts.subject import Shares, Subject
from mklgui.charts.trajectory import Pose, trajectory
from mklgui.experiments import kernel_shares


@dataclass(frozen=True)
class Topic:
    name: str
    help: str
    chart: Callable[[Subject], Chart]


SERIES = Topic(
    "Series",
    "The series, with what the runs predict. Drag the dashed line to move the split.",
    series.series_chart,
)
PREPARED = Topic(
    "Prepared", "The series after its logarithm, difference or detrending.", series.prepared_chart
)
FIT = Topic("Fit", "The target against one input, with what the runs predict.", table.fit_chart)
TRAJECTORY = Topic(
    "Trajectory",
    "The path through three dimensions, true against predicted. Drag to turn it, and scroll to zoom.",
    lambda subject: trajectory(subject).chart(Pose()),
)
SHARES = Topic(
    "Shares", "What each kernel adds to the direct prediction, apart from a constant.", kernels.shares_chart
)
HORIZON = Topic(
    "Horizon", "The error of held-out free runs, by how far ahead they look.", errors.horizon_chart
)
CONVERGENCE = Topic(
    "Convergence",
    "The solver's distance from the optimum at each iteration. It jumps when more rows are taken in.",
    kernels.convergence_chart,
)
_RESIDUALS = "Observed less predicted. A pattern here is something that the model has missed."
_HISTOGRAM = Topic("Histogram", "How the residuals are spread.", errors.histogram_chart)
_AGREEMENT = Topic(
    "Agreement", "Predicted against actual. Perfect predictions lie on the line.", table.agreement_chart
)
_WEIGHTS = (
    Topic("Weights", "The weight that each kernel earned.", kernels.weights_chart),
    Topic("Folds", "The weights in each fold of cross-validation.", kernels.folds_chart),
)
_BELOW_SERIES = (
    (Topic("Residuals", _RESIDUALS, series.residual_chart), _HISTOGRAM, SHARES),
    (TRAJECTORY,),
    _WEIGHTS,
    (HORIZON, CONVERGENCE),
)
_OF_TABLES = (
    (FIT,),
    (Topic("Residuals", _RESIDUALS, table.residual_chart), _HISTOGRAM, SHARES),
    (_AGREEMENT,),
    _WEIGHTS,
    (CONVERGENCE,),
)


def topics(subject: Subject) -> tuple[tuple[Topic, ...], ...]:
    """One group for each panel, the top one first."""
    if not subject.is_series:
        return _OF_TABLES
    steps = subject.task.preparation
    return (
        (SERIES, PREPARED) if steps.log or steps.difference or steps.detrend else (SERIES,),
        *_BELOW_SERIES,
    )


def find_shares(subject: Subject) -> Shares | None:
    """Slow: it predicts thousands of rows."""
    if not subject.runs or not subject.runs[-1].result.machines:
        return None
    return kernel_shares(
        subject.runs[-1].result, subject.columns.index(subject.column) if subject.is_series else 0
    )


def all_charts(subject: Subject) -> dict[str, Chart]:
    """Each chart that has something to show, by name. With several columns, each has its series."""
    first, *others = (topic for group in topics(subject) for topic in group)
    charts = {first.name: first.chart(subject)}
    if subject.is_series and len(subject.columns) > 1:
        charts = {
            f"{first.name} {name}": first.chart(replace(subject, chosen=name)) for name in subject.columns
        }
    charts |= {topic.name: topic.chart(subject) for topic in others}
    return {name: chart for name, chart in charts.items() if not chart.empty}
