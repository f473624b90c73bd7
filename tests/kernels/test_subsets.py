"""A kernel on some of the inputs is that kernel on a narrower table."""

import numpy as np
import pytest

from mklgui.kernels import KERNELS, Gaussian, Linear
from mklgui.models import fit_machine
from mklgui.models.settings import MachineSettings

X = np.random.default_rng(0).uniform(-0.9, 0.9, (60, 4))


@pytest.mark.parametrize("kind", KERNELS)
def test_its_values(kind):
    expected = kind(widths=(2, 4))(X[:, [1, 3]])
    assert kind(positions=(1, 3), widths=(1, 2, 3, 4))(X) == pytest.approx(expected)


@pytest.mark.parametrize("solver", ["auto", "interior-point", "working-set", "low-rank"])
def test_its_fit(solver):
    def predicted(table, **subset):
        settings = MachineSettings(kernels=(Linear(**subset), Gaussian(**subset)), C=10, solver=solver)
        return fit_machine(settings, table, np.sin(X.sum(axis=1))).predict(table)

    assert predicted(X, positions=(0, 2)) == pytest.approx(predicted(X[:, [0, 2]]), abs=1e-4)
