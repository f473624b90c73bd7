"""The machines of an ensemble, before and after fitting. Each predicts the next row from a window."""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from mklgui.core.arrays import Floats, Integers, StoredFloats
from mklgui.core.errors import Refusal
from mklgui.core.memory import cached_property
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec, setting
from mklgui.forecasting.folds import Folds
from mklgui.forecasting.record import Record
from mklgui.forecasting.report import Formula, Report, Units, Widths, counted, numbers, scaling_fact
from mklgui.kernels import AnyRadialKernel, Cauchy
from mklgui.kernels.distances import farthest_points
from mklgui.models.gaussian_process import (
    ChebyshevFit,
    ChebyshevRegression,
    Estimate,
    FoldFits,
    Optimum,
    Posterior,
    Prior,
    fit_exactly,
    fit_nystrom,
    maximise_evidence,
)

Regression = Posterior | ChebyshevRegression

_FADING = 1.5
"""Before widths are learned, the oldest lag counts e^1.5 times less than the newest."""
USUAL_REACH = 1.4
_MOST_COUPLED = 2000
"""Cleaning couples the channels, so its size is rows times channels."""


def cleaned_rows(windows: int, record: Record) -> int:
    """How many of the latest rows are cleaned of noise."""
    return max(min(windows, _MOST_COUPLED // record.channels), 3)


class Member(Spec):
    lags: int
    delay: int = 1
    input_lags: int = 0
    centre: StoredFloats
    """Taken from the values, one for each channel."""
    regression: Annotated[Regression, Field(discriminator="type")]
    changes: bool = False
    """Whether the regression gives the change from the newest row, rather than the value."""

    @property
    def label(self) -> str:
        fit, lags = self.regression, counted(self.lags, "lag") + f", {self.delay} apart" * (self.delay > 1)
        if isinstance(fit, Posterior):
            return f"{fit.prior.kernel.label} + linear, {lags}"
        return f"Chebyshev{' ratio' * bool(fit.dividing)}, degree {fit.degree}, {lags}"

    @property
    def span(self) -> int:
        """The rows of the window that it reaches into."""
        return (self.lags - 1) * self.delay + 1

    @cached_property
    def columns(self) -> Integers | slice:
        """Its own part of a delay vector of consecutive rows."""
        channels = len(self.centre)
        if self.delay == 1:
            return slice(self.lags * channels)
        return (self.delay * channels * np.arange(self.lags)[:, None] + np.arange(channels)).ravel()

    @cached_property
    def _centres(self) -> Floats:
        return np.tile(self.centre, self.lags)

    def estimate(
        self, windows: Floats, inputs: Floats | None = None, with_gradient: bool = False
    ) -> Estimate:
        """From delay vectors and inputs shaped (runs, lags, inputs), newest first. Both may be longer.

        The gradient is with respect to its `columns`.
        """
        size, channels = len(self._centres), len(self.centre)
        X = windows[:, self.columns] - self._centres
        if self.input_lags and inputs is not None:
            X = np.hstack([X, inputs[:, : self.input_lags].reshape(len(X), -1)])
        value, variance, gradient = self.regression.estimate(X, with_gradient)
        if not self.changes:
            return Estimate(value + self.centre, variance, gradient[..., :size])
        gradient = gradient[..., :size] + np.eye(channels, size) if with_gradient else gradient[..., :size]
        return Estimate(value + windows[:, :channels], variance, gradient)

    def report(self, units: Units) -> Report:
        names = units.regressors(range(1, self.span + 1, self.delay), range(self.input_lags))
        fit, facts = self.regression, [("Inputs", ", ".join(names))]
        if self.centre.any():
            facts.append(("Measured from", numbers(self.centre)))
        facts.append(("One-step error", numbers(np.sqrt(fit.least_variance), 2)))
        report = _process_report(fit, names) if isinstance(fit, Posterior) else _chebyshev_report(fit)
        return replace(report, title=self.label, facts=(*facts, *report.facts))


def _process_report(fit: Posterior, names: list[str]) -> Report:
    prior, kernel = fit.prior, fit.prior.kernel
    radial = ("[k(x, z) − k(x, −z)]", "[k(x, z) - k(x, -z)]") if kernel.mirrored else ("k(x, z)",) * 2
    constant = "" if kernel.mirrored else " + 1"
    formula = Formula(
        f"K(x, z) = {radial[0]} + w (⟨x, z⟩{constant}) / {len(names)}",
        rf"K(x, z) = {radial[1]} + w\,(\langle x, z \rangle{constant}) / {len(names)}",
    )
    facts = [
        ("Kernel, k", f"{kernel.describe()}: {kernel.formula}, on the inputs over their widths"),
        ("Linear weight, w", f"{prior.linear:.4g}"),
        ("Ridge", f"{prior.ridge:.4g}"),
        ("Windows kept", f"{len(fit.points):,}"),
    ]
    if kernel.mixing is not None:
        facts.append(("Mixing", "a learned matrix, which the session and the exported script hold"))
    widths = Widths(tuple(names), kernel.widths or ())
    return Report("", "The mean of a Gaussian process.", (formula,), tuple(facts), widths=widths)


def _chebyshev_report(fit: ChebyshevRegression) -> Report:
    below = (" / (1 + Σ b T(x))", r" \big/ \left(1 + \sum b\,T(x)\right)") if fit.dividing else ("", "")
    formula = Formula(f"change = Σ a T(x){below[0]}", rf"\Delta = \sum a\,T(x){below[1]}")
    facts = (
        ("Features", f"{len(fit.orders):,}, of which {fit.dividing:,} divide"),
        scaling_fact("Inputs", fit.middle, fit.half_range),
    )
    summary = f"Least squares on products T of Chebyshev polynomials, up to total degree {fit.degree}."
    return Report("", summary, (formula,), facts)


class MemberFits(NamedTuple):
    whole: Member
    by_fold: Member
    rows: Integers
    errors: Floats


class _Machine(Spec):
    label: ClassVar[str]
    changes: ClassVar[bool] = False

    lags: int = setting(4, "Lags", "How many past rows make one input.", ge=1, le=200, usual=(1, 30))
    delay: int = setting(
        1, "Delay", "Rows between the lags. Raise it to reach further back.", ge=1, le=20, usual=(1, 10)
    )
    input_lags: int = setting(
        1, "Input lags", "How many rows of each known input it sees, from the present one back.", ge=0, le=200
    )
    windows: int = setting(
        2000,
        "Most windows",
        "The most varied windows are kept. Raise it for accuracy; lower it for speed.",
        ge=10,
        le=10_000,
    )
    centre: tuple[float, ...] | None = None
    """A point of symmetry, in deviations from the mean: reflecting a window reflects what follows."""

    @property
    def offsets(self) -> Integers:
        """How far before the predicted row each lag lies."""
        return 1 + self.delay * np.arange(self.lags)

    def size(self, record: Record) -> int:
        return self.lags * record.channels + self.input_lags * len(record.inputs.T)

    def rows(self, record: Record) -> Integers:
        span = int(self.offsets[-1])
        rows = record.rows_after(max(span, (self.input_lags - 1) * bool(record.inputs.shape[1])))
        if len(rows) < 3:
            raise Refusal(f"Too few stretches of {span + 1} values are complete. Use fewer lags.", "lags")
        return rows

    def pairs(self, record: Record, rows: Integers) -> tuple[Floats, Floats]:
        centre = self._centre(record)
        X = record.regressors(rows, self.offsets, np.arange(self.input_lags * bool(record.inputs.size)))
        X[:, : self.lags * record.channels] -= np.tile(centre, self.lags)
        return X, record.values[rows] - (record.values[rows - 1] if self.changes else centre)

    def member(self, regression: Regression, record: Record) -> Member:
        return Member(
            lags=self.lags,
            delay=self.delay,
            input_lags=self.input_lags * bool(record.inputs.size),
            centre=self._centre(record),
            regression=regression,
            changes=self.changes,
        )

    def fading_metric(self, record: Record, reach: float = USUAL_REACH) -> Floats:
        """Older lags count for less. A larger `reach` makes a narrower kernel."""
        parts = (self.lags, record.channels), (self.input_lags, record.inputs.shape[1])
        weights = np.concatenate(
            [np.repeat(np.exp(-_FADING * np.arange(n) / max(n, 1)), k) for n, k in parts]
        )
        return np.diag(reach * weights / np.linalg.norm(weights))

    @abstractmethod
    def fit(self, record: Record, folds: Folds, seed: int, jitter: Floats | None = None) -> MemberFits:
        """With `jitter`, the record has been cleaned of noise."""

    def _varied_rows(self, record: Record, metric: Floats) -> Integers:
        rows = self.rows(record)
        if len(rows) <= self.windows:
            return rows
        return rows[farthest_points(self.pairs(record, rows)[0] @ metric, self.windows)]

    def _centre(self, record: Record) -> Floats:
        if self.centre is not None and len(self.centre) != record.channels:
            raise Refusal(f"This machine was made for {counted(len(self.centre), 'column')}.", "columns")
        return np.zeros(record.channels) if self.centre is None else np.array(self.centre)

    def _fits(self, fits: FoldFits[Regression], record: Record, rows: Integers) -> MemberFits:
        return MemberFits(
            self.member(fits.whole, record), self.member(fits.by_fold, record), rows, fits.errors
        )


class GaussianMachine(_Machine):
    label = "Gaussian process"
    type: Literal["gaussian-process"] = "gaussian-process"
    kernel: AnyRadialKernel = Cauchy()
    """Without widths, older lags count for less."""
    linear: float = setting(
        0.1,
        "Linear weight",
        "The linear kernel's weight, beside the radial one's.",
        gt=0,
        usual=(1e-3, 100),
        log=True,
    )
    ridge: float = setting(
        1e-6, "Ridge", "Raise it for a smoother fit to noisy values.", gt=0, usual=(1e-14, 1), log=True
    )

    def prior(self, record: Record) -> Prior:
        kernel, size = self.kernel.replace(mirrored=self.centre is not None), self.size(record)
        if not kernel.widths:
            kernel = kernel.with_metric(self.fading_metric(record))
        elif len(kernel.widths) != size:
            # The lags have been edited. Any new ones take the oldest one's width.
            kernel = kernel.replace(widths=(*kernel.widths, *kernel.widths[-1:] * size)[:size], mixing=None)
        return Prior(kernel=kernel, linear=self.linear, ridge=self.ridge)

    def with_prior(self, prior: Prior) -> Self:
        return self.replace(kernel=prior.kernel, linear=prior.linear, ridge=prior.ridge)

    def tuned(
        self, record: Record, rows: Integers, steps: int, monitor: Monitor, *, mixing: bool = False
    ) -> tuple[Self, Optimum]:
        """With the widths, weight and ridge that raise the evidence of these rows."""
        best = maximise_evidence(self.prior(record), *self.pairs(record, rows), steps, monitor, mixing=mixing)
        return self.with_prior(best.prior), best

    def fit(self, record: Record, folds: Folds, seed: int, jitter: Floats | None = None) -> MemberFits:
        prior = self.prior(record)
        if jitter is None:
            rows = self._varied_rows(record, prior.metric)
            fits = fit_exactly(prior, *self.pairs(record, rows), folds.held_out(rows), seed)
        else:
            rows = record.latest(self.rows(record), cleaned_rows(self.windows, record))
            jitters = np.pad(np.tile(jitter, self.lags), (0, self.size(record) - self.lags * len(jitter)))
            fits = fit_nystrom(prior, *self.pairs(record, rows), jitters, folds.held_out(rows), seed)
        return self._fits(fits, record, rows)


class ChebyshevMachine(_Machine):
    label = "Chebyshev features"
    changes = True
    type: Literal["chebyshev"] = "chebyshev"
    features: int = setting(
        500,
        "Most features",
        "The degree is the best that fits in this many, by leave-one-out errors.",
        ge=2,
        le=5000,
    )
    ratio: bool = setting(False, "Ratio", "Divides one polynomial by another. It is for one column only.")

    def factorised(self, record: Record) -> tuple[ChebyshevFit, Integers]:
        def factorise() -> tuple[ChebyshevFit, Integers]:
            rows = self._varied_rows(record, self.fading_metric(record))
            ratio = self.ratio and record.channels == 1
            return ChebyshevFit(
                *self.pairs(record, rows), self.features, ratio, self.centre is not None
            ), rows

        return record.remember(self, factorise)

    def fit(self, record: Record, folds: Folds, seed: int, jitter: Floats | None = None) -> MemberFits:
        fit, rows = self.factorised(record)
        return self._fits(fit.fits(folds.held_out(rows), seed), record, rows)


AnyMachine = Annotated[GaussianMachine | ChebyshevMachine, Field(discriminator="type")]
