from functools import partial

import numpy as np
import pytest

from mklgui.core import parallel
from mklgui.kernels import OrthogonalChebyshev
from mklgui.models.kinds import compare_kinds
from mklgui.models.settings import MachineSettings
from mklgui.models.validation import Validation, cross_validate


@pytest.mark.parametrize("kind", [1, 2])
def test_data_made_by_one_kind_choose_that_kind(kind, monkeypatch):
    monkeypatch.setattr(parallel, "core_count", lambda: 1)
    X = np.random.default_rng(0).uniform(-1, 1, (80, 4))
    maker = OrthogonalChebyshev(order=0, kind=kind)
    y = maker(0.9 * X, [[0.5, -0.4, 0.3, 0.5]])[:, 0]
    settings = MachineSettings(kernels=(maker.replace(kind=1),), C=100, epsilon=0.001)
    validation = Validation(folds=8, repeats=1)
    comparison = compare_kinds(settings, X, y, validation)
    pair = comparison.pairs[0]
    assert [p.label.split()[0] for p in comparison.pairs] == ["Orthogonal", "Generalised", "Modified"]
    assert pair.kernels[kind - 1] == maker
    assert pair.weights[kind - 1] > 0.5
    assert pair.better == kind
    assert (pair.first.mse.mean < pair.second.mse.mean) == (kind == 1)
    validate = partial(cross_validate, X=X, y=y, validation=validation)
    assert pair.first.mse.mean == pytest.approx(validate(settings).mse.mean)


def test_noise_chooses_neither_kind(monkeypatch):
    monkeypatch.setattr(parallel, "core_count", lambda: 1)
    random = np.random.default_rng(0)
    X, y = random.uniform(-1, 1, (40, 2)), random.normal(size=40)
    comparison = compare_kinds(MachineSettings(C=0.1), X, y, Validation(repeats=1))
    assert [pair.verdict for pair in comparison.pairs] == ["No clear difference"] * 3
    assert "within the scatter" in comparison.sentence
