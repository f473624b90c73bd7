"""The complete, frozen description of one run."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_serializer, model_validator

from mklgui.core.spec import Spec, setting
from mklgui.data import SYSTEM_PRESETS, Dataset, Preparation
from mklgui.dynamics import Embedding
from mklgui.experiments.data_pool import PooledDataset
from mklgui.forecasting import METHODS, AnyMethod, Framing, KernelSet, Method, MethodName, Pairs, method_named
from mklgui.forecasting.forecast import LONGEST_FORECAST
from mklgui.forecasting.methods.kernel_set import KERNEL_SET_FOR_INPUTS
from mklgui.forecasting.methods.prepared import Prepared
from mklgui.forecasting.report import Units
from mklgui.models.design import design_sources
from mklgui.models.settings import MachineSettings
from mklgui.models.tuning import Tuning
from mklgui.models.validation import Validation

Future = Literal["given", "hold", "repeat"]

_KERNEL_SET = ("embedding", "pairs", "machine", "follow_trend")


class SeriesTask(Spec):
    """Forecast one column, or several jointly. The last rows are held back as the test part."""

    type: Literal["series"] = "series"
    columns: tuple[str, ...] = Field(min_length=1)
    inputs: tuple[str, ...] = ()
    """Columns whose past and future are known, such as a drive. They are never forecast."""
    future: Future = setting(
        "given",
        "Future inputs",
        "What the known inputs do once the file has no more rows of them.",
        labels=("As in the file", "Hold the last value", "Repeat the last cycle"),
    )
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

    @property
    def framing(self) -> Framing:
        """The preparation's steps that are undone in a forecast."""
        steps = self.preparation
        return Framing(
            power="log" if steps.log else "none", difference=steps.difference, detrend=steps.detrend
        )

    def for_persistence(self) -> "SeriesTask":
        """Persistence repeats the last value, never the last change."""
        return self.replace(preparation=self.preparation.replace(difference=0, detrend=False))

    def series(self, data: Dataset) -> Dataset:
        """Cropped and downsampled, without the rows that give only the future of other columns."""
        data = self.preparation.select(data)
        if (rows := max(map(data.observed_rows, self.columns))) == len(data):
            return data
        return data.replace(columns=tuple(each.replace(values=each.values[:rows]) for each in data.columns))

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
    method: MethodName | AnyMethod = setting(
        "kernels",
        "Method",
        "Your kernel set, the automatic forecaster, or a baseline to compare them with.",
        labels=tuple(kind.label for kind in METHODS.values()),
    )
    """The name of one with its default settings, or one in full, such as Auto's choice."""
    embedding: Embedding = Embedding()
    pairs: Pairs = Pairs()
    machine: MachineSettings = MachineSettings()
    follow_trend: bool = KernelSet.model_fields["follow_trend"]  # type: ignore[assignment]
    """These four are the user's kernel set, which the method "kernels" stands for."""
    validation: Validation | None = None
    """Cross-validation. A table always has it; for a series it is extra, inside the training part."""
    tuning: Tuning | None = None
    """With this, `machine` is where the search starts."""
    seed: int = setting(0, "Seed", "Fixes every random choice. The same seed gives the same result.", ge=0)

    @field_serializer("method")
    def _by_its_own_class(self, method: object) -> object:
        """Trying each side of the union would warn of every value that a kernel has cached."""
        return method

    @model_validator(mode="after")
    def _place_kernels(self) -> Self:
        """A kernel on some of the columns follows them, as the embedding and the columns change."""
        if any(kernel.variables for kernel in self.machine.kernels):
            if isinstance(task := self.task, SeriesTask):
                machine = self.kernel_set.named(Units(task.columns, task.inputs)).machine
            else:
                machine = self.machine.placed_among(design_sources(self.data, task.inputs))
            vars(self)["machine"] = machine
        return self

    @property
    def series_task(self) -> SeriesTask:
        """The task as the method takes it."""
        assert isinstance(self.task, SeriesTask)
        return self.task.for_persistence() if self.method == "persistence" else self.task

    @property
    def used_columns(self) -> tuple[str, ...]:
        task = self.task
        return (*task.inputs, *(task.columns if isinstance(task, SeriesTask) else [task.target]))

    @property
    def uses_kernel_set(self) -> bool:
        return self.method == "kernels"

    @property
    def kernel_set(self) -> KernelSet:
        return KernelSet(**{name: getattr(self, name) for name in _KERNEL_SET})

    @property
    def full_method(self) -> Method:
        if self.uses_kernel_set:
            return self.kernel_set
        return method_named(self.method, self.seed) if isinstance(self.method, str) else self.method

    @property
    def prepared_method(self) -> Method:
        """With the preparation around it."""
        framing = self.series_task.framing
        return (
            self.full_method if framing == Framing() else Prepared(framing=framing, method=self.full_method)
        )

    def with_method(self, method: Method) -> "Experiment":
        """A plain kernel set takes the place of the user's own."""
        parts = {name: part for name, part in method if name in _KERNEL_SET}
        edited = self.replace(method="kernels", **parts)
        return edited if edited.kernel_set == method else self.replace(method=method)

    @classmethod
    def on(cls, data: Dataset, **settings: object) -> "Experiment":
        """Forecast the dataset's preferred column, with default settings except those given."""
        task = SeriesTask(columns=(data.preferred,), inputs=data.inputs)
        return cls.usual(data, task).replace(**settings)

    @classmethod
    def usual(cls, data: Dataset, task: SeriesTask) -> "Experiment":
        """With the default kernel set for such a task."""
        return cls(data=data, task=task).with_method(KERNEL_SET_FOR_INPUTS if task.inputs else KernelSet())


def default_experiment() -> Experiment:
    """What the first launch shows: Lorenz, ready to run. It has no noise, so the tube can be narrow."""
    lorenz = SYSTEM_PRESETS["Lorenz"].generate()
    return Experiment.on(lorenz, embedding=Embedding(delay=2), machine=MachineSettings(epsilon=1e-4))
