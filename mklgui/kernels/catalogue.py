"""Every kernel, and the ready-made sets. Naming a new class in the union is all it takes to add it."""

from typing import TYPE_CHECKING, Annotated, Union, get_args

from pydantic import Field

from mklgui.kernels.base import Kernel, RadialKernel
from mklgui.kernels.chebyshev import GeneralizedChebyshev, ModifiedChebyshev, OrthogonalChebyshev
from mklgui.kernels.classic import Cauchy, Gaussian, Linear, Matern, Polynomial, Sigmoid, Wavelet

AnyKernel = Annotated[
    Linear
    | Gaussian
    | Polynomial
    | Matern
    | Cauchy
    | OrthogonalChebyshev
    | GeneralizedChebyshev
    | ModifiedChebyshev
    | Wavelet
    | Sigmoid,
    Field(discriminator="type"),
]
KERNELS: tuple[type[Kernel], ...] = get_args(get_args(AnyKernel)[0])
RADIAL_KERNELS = tuple(kernel for kernel in KERNELS if issubclass(kernel, RadialKernel))
if TYPE_CHECKING:
    AnyRadialKernel = RadialKernel
else:
    AnyRadialKernel = Annotated[Union[RADIAL_KERNELS], Field(discriminator="type")]  # noqa: UP007

_CHEBYSHEV = (OrthogonalChebyshev(), GeneralizedChebyshev(), ModifiedChebyshev())
MKL_PAPER_SET: tuple[AnyKernel, ...] = (Linear(), Gaussian(sigma=1.0), Gaussian(sigma=2.5))
CHEBYSHEV_PAPER_SET: tuple[AnyKernel, ...] = (
    Gaussian(),
    Linear(),
    Polynomial(),
    Sigmoid(),
    Wavelet(),
    *_CHEBYSHEV,
)

PRESETS: dict[str, tuple[AnyKernel, ...]] = {
    "MKL paper (Zhang and Hu)": MKL_PAPER_SET,
    "Chebyshev paper (Zhao, Feng and Yan)": CHEBYSHEV_PAPER_SET,
    "Gaussian ladder": tuple(Gaussian(sigma=sigma) for sigma in (0.25, 0.5, 1.0, 2.0, 4.0)),
    "Chebyshev family": tuple(kernel.replace(kind=kind) for kernel in _CHEBYSHEV for kind in (1, 2)),
}
