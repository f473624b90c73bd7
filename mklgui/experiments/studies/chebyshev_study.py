"""Reproduces the Chebyshev review's tables, with rows for the second kind and for MKL."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import mean

from mklgui.core.monitor import Monitor
from mklgui.core.parallel import parallel_list
from mklgui.experiments.experiment import Experiment
from mklgui.experiments.studies.chebyshev_paper import (
    CLASSIC,
    FIRST_KIND,
    KERNEL_SETS,
    SECOND_KIND,
    best_printed,
)
from mklgui.experiments.studies.chebyshev_protocol import SWARM, ChebyshevRow, experiment_for, run_row
from mklgui.experiments.studies.report import Study
from mklgui.experiments.studies.small_tables import SERVO_SOURCE, nist_tables, read_servo
from mklgui.models.tuning import Tuning


class ChebyshevStudy(Study):
    title = "Zhao, Feng and Yan: review of Chebyshev kernel functions"

    rows: tuple[ChebyshevRow, ...]
    tuning: Tuning = SWARM

    @property
    def nested(self) -> bool:
        return self.rows[0].nested_mse_percent is not None

    @property
    def header(self) -> tuple[str, ...]:
        errors = ("MSE %, printed", "MSE %, ours", *(["MSE %, nested"] if self.nested else []))
        return ("Data", "Kernel", *errors, "SCC %, printed", "SCC %, ours", "SV, printed", "SV, ours")

    @property
    def cells(self) -> list[tuple[str, ...]]:
        cells = []
        for row in self.rows:
            error, correlation, support = map("{:g}".format, row.printed) if row.printed else "–––"
            ours = f"{row.mse_percent:.3g} ± {100 * (row.scores.mse.deviation or 0):.1g}"
            errors = (error, ours, *([f"{row.nested_mse_percent:.3g}"] if self.nested else []))
            others = (correlation, f"{row.scc_percent:.2f}", support, f"{row.support_vectors:.1f}")
            cells.append((row.data.name, row.kernel, *errors, *others))
        return cells

    @property
    def caption(self) -> str:
        return (
            "Ours follow the paper: a particle swarm, then ten repeats of ten-fold cross-validation on the "
            "same rows, which flatters them. A nested score is from rows that the swarm never saw. Targets "
            "are scaled to [−1, 1], and SV is support vectors. RBF is Gaussian, LK linear, GPK polynomial, "
            "SK sigmoid and WLK wavelet; OCK, GCK and MCK are orthogonal, generalised and modified "
            "Chebyshev, and -U marks the second kind. MKL combines the paper's eight."
        )

    @property
    def datasets(self) -> dict[str, dict[str, ChebyshevRow]]:
        tables: dict[str, dict[str, ChebyshevRow]] = {}
        for row in self.rows:
            tables.setdefault(row.data.name, {})[row.kernel] = row
        return tables

    @property
    def findings(self) -> list[str]:
        tables = self.datasets
        reached = [
            min(row.mse_percent for row in rows.values() if row.printed) <= best_printed(name)
            for name, rows in tables.items()
        ]
        findings = [
            f"The best of the eight kernels matches or beats the best printed error on {sum(reached)} of "
            f"{len(tables)} data sets."
        ]
        for claim, left, right in (
            ("A Chebyshev kernel beats all five of the others", FIRST_KIND, CLASSIC),
            ("The best of the second kind beats the best of the first", SECOND_KIND, FIRST_KIND),
            ("MKL beats every one of its eight kernels alone", ("MKL",), CLASSIC + FIRST_KIND),
        ):
            wins = self._wins(left, right, lambda row: row.mse_percent, min)
            nested = self._wins(left, right, lambda row: row.nested_mse_percent or 0.0, min)
            findings.append(
                f"{claim} on {wins} of {len(tables)}" + (f"; nested, on {nested}." if self.nested else ".")
            )
        fewer = self._wins(FIRST_KIND, CLASSIC, lambda row: row.support_vectors, mean)
        findings.append(f"The Chebyshev kernels average fewer support vectors on {fewer} of {len(tables)}.")
        return findings

    def _wins(
        self,
        left: tuple[str, ...],
        right: tuple[str, ...],
        score: Callable[[ChebyshevRow], float],
        combine: Callable[[Iterable[float]], float],
    ) -> int:
        """On how many data sets the kernels in `left` score lower than those in `right`."""
        return sum(
            combine(score(rows[name]) for name in left) < combine(score(rows[name]) for name in right)
            for rows in self.datasets.values()
        )

    def records(self) -> list[dict[str, object]]:
        return [
            {
                "dataset": row.data.name,
                "kernel": row.kernel,
                "mse_percent": row.mse_percent,
                "mse_percent_deviation": 100 * (row.scores.mse.deviation or 0),
                "nested_mse_percent": row.nested_mse_percent,
                "scc_percent": row.scc_percent,
                "support_vectors": row.support_vectors,
                "printed": row.printed._asdict() if row.printed else None,
                "C": row.settings.C,
                "epsilon": row.settings.epsilon,
                "kernels": [kernel.describe() for kernel in row.settings.kernels],
                "weights": row.scores.fold_weights.mean(axis=0).tolist(),
            }
            for row in self.rows
        ]

    def experiments(self, row: int) -> dict[str, Experiment]:
        chosen = self.rows[row]
        return {"Tuned, with a nested score": experiment_for(chosen.data, chosen.kernel, self.tuning)}


def reproduce_chebyshev(
    monitor: Monitor | None = None,
    *,
    servo: str | Path | None = None,
    nested: bool = False,
    trials: int = SWARM.budget,
    workers: int | None = None,
    scheduler: str | None = None,
) -> ChebyshevStudy:
    """`servo` is the path of the publisher's file. Without it, the other three data sets still run."""
    tables = ([] if servo is None else [read_servo(servo)]) + nist_tables()
    tuning = SWARM.replace(budget=trials)
    jobs = [(table, kernel) for table in tables for kernel in KERNEL_SETS]
    work = partial(run_row, tuning=tuning, nested=nested)

    def so_far(done: dict[int, ChebyshevRow]) -> ChebyshevStudy:
        return ChebyshevStudy(rows=tuple(done[index] for index in sorted(done)), tuning=tuning)

    rows = parallel_list(
        work, jobs, monitor, stage="Tuning and scoring", workers=workers, scheduler=scheduler, so_far=so_far
    )
    notes = [f"{row.data.name}, {row.kernel}: {note}" for row in rows for note in row.scores.notes]
    if servo is None:
        notes.append(
            f"Servo was left out, as it does not come with mklgui. To include it, get {SERVO_SOURCE}."
        )
    return ChebyshevStudy(rows=tuple(rows), tuning=tuning, notes=tuple(notes))
