"""Everything that defines a kernel machine before it is fitted."""

from collections.abc import Sequence
from typing import Literal, Self

from mklgui.core.spec import Spec, setting
from mklgui.kernels import AnyKernel, Gaussian, Linear, Normalization
from mklgui.models.scaling import Scaling
from mklgui.solvers import Loss, Solver

Weighting = Literal["sparse", "lp", "equal"]


class MachineSettings(Spec):
    kernels: tuple[AnyKernel, ...] = (Linear(), Gaussian(sigma=1.0), Gaussian(sigma=2.5))
    loss: Loss = setting(
        "epsilon",
        "Loss",
        "ε-insensitive keeps few support vectors and resists outliers. "
        "Squared is more precise on clean data.",
        labels=("ε-insensitive", "Squared"),
    )
    C: float = setting(
        1000.0,
        "C",
        "The price of a training error. Raise it to fit clean data closely; lower it for noisy data.",
        gt=0,
        usual=(1e-2, 1e6),
        log=True,
    )
    epsilon: float = setting(
        0.01,
        "ε",
        "Errors below this, in scaled units, are free. "
        "Lower it for precision; raise it for fewer support vectors.",
        ge=0,
        usual=(1e-5, 0.5),
        log=True,
    )
    weighting: Weighting = setting(
        "sparse",
        "Weights",
        "Sparse weights pick a few kernels, ℓp weights blend them, and equal weights average them all.",
        labels=("Sparse", "ℓp norm", "Equal"),
    )
    p: float = setting(
        2.0, "p", "The norm of ℓp weights. Near 1 they are sparse; raise it to even them out.", gt=1, le=100
    )
    normalization: Normalization = setting(
        "trace",
        "Normalisation",
        "Puts kernels on one scale. Trace suits most work; cosine is the first paper's equation 8.",
        labels=("Trace", "Cosine", "None"),
    )
    scaling: Scaling = setting(
        "symmetric",
        "Scaling",
        "How inputs and target are scaled, from training rows only. Chebyshev kernels need a bounded range.",
        labels=("−1 to 1", "0 to 1", "Mean 0, deviation 1"),
    )
    solver: Solver = setting(
        "auto",
        "Solver",
        "Automatic picks the quickest route. Clarabel is the general solver, far slower, for cross-checks.",
        labels=("Automatic", "Interior point", "Working set", "Low rank", "cvxpy + Clarabel"),
    )

    def placed_among(self, sources: Sequence[str]) -> Self:
        """For inputs that come from these variables, one for each."""
        return self.replace(kernels=tuple(kernel.placed_among(sources) for kernel in self.kernels))

    @property
    def active_kernels(self) -> tuple[AnyKernel, ...]:
        return tuple(kernel for kernel in self.kernels if kernel.enabled)
