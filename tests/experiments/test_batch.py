from copy import deepcopy
from pathlib import Path

from mklgui.data import Henon, Simulation
from mklgui.experiments import Experiment, run
from mklgui.experiments.applying import apply
from mklgui.experiments.batch import FileForecast, forecast_files
from mklgui.publishing.forecast_files import summary_table


def test_files_share_one_copy_of_a_model_and_keep_another():
    experiment = Experiment.on(Simulation(system=Henon(), length=80).generate())
    models = {name: run(experiment.replace(method=name)) for name in ("persistence", "autoregression")}
    paths = ["persistence/a", "persistence/b", "autoregression/a"]
    files = forecast_files(paths, lambda path: deepcopy(apply(models[path.parent.name])), workers=1)
    first, second, third = (each.outcome.applied.result for each in files)
    assert first is second
    assert (first, third) == tuple(models.values())

    others = [FileForecast(Path(name), files[0].outcome) for name in ("A", "a-2", "A")]
    rows = summary_table([*files, *others]).rows
    assert [Path(row[0]).as_posix() for row in rows] == [paths[0], "b", paths[2], "A", "a-2", "A"]
    assert [row[-1].split(".")[0] for row in rows] == ["a", "b", "a-2", "A-3", "a-2-2", "A-4"]
