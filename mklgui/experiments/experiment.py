"""The complete, frozen description of one run."""

from typing import Annotated, Literal

from pydantic import Field

from mklgui.core.spec import Spec, setting
from mklgui.data import SYSTEM_PRESETS, Dataset, Preparation
from mklgui.dynamics import Embedding
from mklgui.experiments.data_pool import PooledDataset
from mklgui.forecasting.kernel_predictor import Pairs
from mklgui.forecasting.predictor import LONGEST_FORECAST
from mklgui.models.settings import MachineSettings
from mklgui.models.tuning import Tuning
from mklgui.models.validation import Validation

Method = Literal["kernels", "auto", "persistence", "seasonal", "autoregression", "neighbours", "tuned-svr"]


class SeriesTask(Spec):
    """Forecast one column, or several jointly. The last rows are held back as the test part."""

    type: Literal["series"] = "series"
    columns: tuple[str, ...] = Field(min_length=1)
    preparation: Preparation = Preparation()
    test_fraction: float = setting(
        0.25,
        "Test share",
        "The share of rows, at the end, kept from fitting. Raise it for surer scores; 0 learns from all.",
        ge=0,
        le=0.95,
        usual=(0.05, 0.8),
    )
    steps: int | None = setting(
        None,
        "Forecast steps",
        "How far free runs and the forecast go. Automatic is a sixth of the series, up to 500.",
        ge=1,
        le=LONGEST_FORECAST,
        labels=("Automatic",),
    )
    level: float = setting(
        0.9,
        "Band",
        "The share of values that the band should cover. Raise it for a wider band.",
        ge=0.5,
        le=0.99,
    )

    def split(self, rows: int) -> int:
        """The first row of the test part."""
        return rows - round(rows * self.test_fraction)

    def forecast_steps(self, rows: int) -> int:
        return self.steps or min(max(rows // 6, 10), 500)


class TableTask(Spec):
    """Predict one column from others. Scores come from cross-validation."""

    type: Literal["table"] = "table"
    inputs: tuple[str, ...] = Field(min_length=1)
    target: str


class Experiment(Spec):
    data: PooledDataset
    task: Annotated[SeriesTask | TableTask, Field(discriminator="type")]
    method: Method = setting(
        "kernels",
        "Method",
        "Your kernel set, the automatic forecaster, or a baseline to compare them with.",
        labels=(
            "Kernel set",
            "Auto",
            "Persistence",
            "Seasonal persistence",
            "Linear autoregression",
            "Nearest neighbours",
            "Tuned SVR",
        ),
    )
    embedding: Embedding = Embedding()
    pairs: Pairs = Pairs()
    machine: MachineSettings = MachineSettings()
    validation: Validation | None = None
    """Cross-validation. A table always has it; for a series it is extra, inside the training part."""
    tuning: Tuning | None = None
    """With this, `machine` is where the search starts."""
    seed: int = setting(0, "Seed", "Fixes every random choice. The same seed gives the same result.", ge=0)

    @property
    def series_task(self) -> SeriesTask:
        """The task as the method takes it. Persistence repeats the last value, never the last change."""
        task = self.task
        assert isinstance(task, SeriesTask)
        if self.method != "persistence":
            return task
        return task.replace(preparation=task.preparation.replace(difference=0, detrend=False))

    @classmethod
    def on(cls, data: Dataset, **settings: object) -> "Experiment":
        """Forecast the dataset's preferred column, with default settings except those given."""
        return cls(data=data, task=SeriesTask(columns=(data.preferred,))).replace(**settings)


def default_experiment() -> Experiment:
    """What the first launch shows: Lorenz, ready to run. It has no noise, so the tube can be narrow."""
    lorenz = SYSTEM_PRESETS["Lorenz"].generate()
    return Experiment.on(lorenz, embedding=Embedding(delay=2), machine=MachineSettings(epsilon=1e-4))
