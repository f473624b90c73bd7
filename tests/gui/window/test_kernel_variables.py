import numpy as np

from mklgui.data import Dataset
from mklgui.experiments import Experiment, SeriesTask
from mklgui.kernels import Gaussian
from mklgui.models import MachineSettings


def test_a_kernel_is_copied_to_each_column_and_then_given_two(user):
    drive = np.random.default_rng(0).uniform(-1, 1, 120)
    data = Dataset.from_array(np.column_stack([np.sin(drive), drive]), columns=("y", "drive"))
    task = SeriesTask(columns=("y",), inputs=("drive",), future="hold")
    panel = user.sidebar.kernels
    panel.document.revise(
        "data", Experiment(data=data, task=task, machine=MachineSettings(kernels=(Gaussian(),), C=1))
    )
    user.choose("Make a copy for each column", menu=panel.variables.menu)
    assert [row.text(0) for row in panel.list.rows] == ["Gaussian σ=1 on y", "Gaussian σ=1 on drive"]
    user.press("run")
    assert user.runs[0].result.kernel_weights[1][1] > 0.9
    user.choose("drive", menu=panel.variables.menu)
    assert user.machine.kernels[0].variables == ("y", "drive")
