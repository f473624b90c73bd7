"""A run's model in a file of its own, and a run again from such a file."""

from pathlib import Path

from mklgui.core.documents import read_document
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import Dataset, Preparation
from mklgui.experiments.experiment import Experiment, SeriesTask
from mklgui.experiments.result import SeriesResult
from mklgui.experiments.series_run import result_of_model
from mklgui.experiments.session import FORMAT, FORMAT_VERSION, session_from
from mklgui.forecasting import Model
from mklgui.forecasting.arguments import Given
from mklgui.forecasting.model_file import MODEL_FORMAT, ModelFile, PandasIndex


def save_model(result: SeriesResult, path: str | Path) -> None:
    """The model that made the run's forecast. `Forecaster.load` reads it too."""
    series, task = result.series, result.task
    saved = ModelFile.of(result.model, Given(series, task.columns, task.inputs, len(task.columns) == 1))
    index = PandasIndex(name=series.time.name, dtype="datetime64[us]" if series.time.is_date else "int64")
    saved.replace(index=index).save(path)


def load_model(path: str | Path, monitor: Monitor | None = None) -> SeriesResult:
    """From a model file, or from a session, of which it is the run in view or else the last one."""
    path = Path(path)
    document = read_document(path, {FORMAT: FORMAT_VERSION} | MODEL_FORMAT)
    if document["format"] != FORMAT:
        saved = ModelFile.read(document, path)
        return as_run(saved.model, saved.data, SeriesTask(columns=saved.columns), monitor or Monitor())
    session = session_from(document, path)
    for run in reversed([*session.runs, *(session.runs[place] for place in session.selected)]):
        if isinstance(run.result, SeriesResult):
            return run.result
    raise Refusal(f"{path.name} has no run on a series, so it has no model to forecast with.")


def as_run(model: Model, data: Dataset, task: SeriesTask, monitor: Monitor) -> SeriesResult:
    """For a model that has learned from every row of `data`."""
    framing = model.method.preparation
    steps = Preparation(log=framing.power == "log", difference=framing.difference, detrend=framing.detrend)
    task = task.replace(inputs=data.inputs, preparation=steps, test_fraction=0.0)
    experiment = Experiment(data=data, task=task).with_method(model.method.for_editor)
    return result_of_model(experiment, model, monitor)
