import numpy as np
import pytest

from mklgui.data import Dataset
from mklgui.experiments import Experiment, Pairs, Run, SeriesTask, TableTask, run


def waves(rows):
    time = np.arange(rows)
    noise = 0.02 * np.random.default_rng(0).normal(size=(rows, 2))
    return np.column_stack([np.sin(time / 3), np.cos(time / 5)]) + noise


@pytest.fixture(scope="session")
def series_run():
    values = waves(160)
    values[130, 0] = np.nan
    data = Dataset.from_array(values, name="<script>data</script>", columns=["=1+1", "a_b%"])
    task = SeriesTask(columns=data.names, steps=12)
    return Run(name="<b>first</b>", result=run(Experiment(data=data, task=task, pairs=Pairs(count=60))))


@pytest.fixture(scope="session")
def table_run():
    data = Dataset.from_array(waves(14), name="Table", columns=["load", "wear"])
    return Run(
        name="second", result=run(Experiment(data=data, task=TableTask(inputs=("load",), target="wear")))
    )
