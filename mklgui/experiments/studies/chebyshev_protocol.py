"""One cell of the Chebyshev review: a kernel tuned and scored on a table, in the paper's way and nested."""

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.spec import Spec
from mklgui.data import Dataset
from mklgui.experiments.experiment import Experiment, TableTask
from mklgui.experiments.studies.chebyshev_paper import KERNEL_SETS, PRINTED, Printed
from mklgui.kernels.edge import REACH
from mklgui.models.batched_scores import BatchedScorer, ScaledFold
from mklgui.models.expansion import fit_expansion
from mklgui.models.fold_scores import CrossValidation, FoldFit, summarise_folds
from mklgui.models.scaling import Scaler
from mklgui.models.search import search
from mklgui.models.settings import MachineSettings
from mklgui.models.splits import Split, Validation
from mklgui.models.tuning import Tuning
from mklgui.models.validation import cross_validate

TEN_BY_TEN = Validation(folds=10, repeats=10)
SWARM = Tuning(method="swarm", budget=400, loss=False)


class ChebyshevRow(Spec):
    data: Dataset
    kernel: str
    settings: MachineSettings
    """What the swarm chose."""
    scores: CrossValidation
    """By the paper's protocol, on targets scaled to [−1, 1]."""
    nested_mse_percent: float | None = None

    @property
    def printed(self) -> Printed | None:
        return PRINTED.get((self.data.name, self.kernel))

    @property
    def mse_percent(self) -> float:
        return 100 * float(self.scores.mse)

    @property
    def scc_percent(self) -> float:
        return 100 * float(self.scores.scc)

    @property
    def support_vectors(self) -> float:
        return float(self.scores.support_vectors)


def experiment_for(data: Dataset, kernel: str, tuning: Tuning = SWARM) -> Experiment:
    """The ordinary run whose score is the row's nested one."""
    inputs = tuple(column.name for column in data.columns[:-1])
    return Experiment(
        data=data,
        task=TableTask(inputs=inputs, target=data.preferred),
        machine=MachineSettings(kernels=KERNEL_SETS[kernel]),
        validation=TEN_BY_TEN,
        tuning=tuning,
    )


def run_row(job: tuple[Dataset, str], tuning: Tuning = SWARM, nested: bool = False) -> ChebyshevRow:
    data, kernel = job
    table = data.matrix([column.name for column in data.columns])
    start = MachineSettings(kernels=KERNEL_SETS[kernel])
    # As in the paper, the whole table is scaled first, and the same rows serve to tune and to score.
    scaled = Scaler.learn(table, "symmetric").apply(table)
    X, y = REACH * scaled[:, :-1], scaled[:, -1]
    passes = TEN_BY_TEN.passes(len(y))
    folds = [ScaledFold(X[np.concatenate(s)], y[np.concatenate(s)], len(s.training)) for s in passes[0]]
    settings = search(start, tuning, BatchedScorer(folds)).settings
    scores = summarise_folds(
        y, passes, [_fit(settings, X, y, split) for splits in passes for split in splits]
    )
    row = ChebyshevRow(data=data, kernel=kernel, settings=settings, scores=scores)
    if not nested:
        return row
    unseen = cross_validate(start, table[:, :-1], table[:, -1], TEN_BY_TEN, tuning=tuning)
    return row.replace(nested_mse_percent=100 * float(unseen.mse) / (np.ptp(table[:, -1]) / 2) ** 2)


def _fit(settings: MachineSettings, X: Floats, y: Floats, split: Split) -> FoldFit:
    fit = fit_expansion(settings, X[split.training], y[split.training], None, lambda as_given: as_given)
    return FoldFit(fit.predict(X[split.held_out]), fit.weights, len(fit.support), fit.gap)
