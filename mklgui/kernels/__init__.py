"""Kernel formulas, their normalisation and their validity."""

from mklgui.kernels.base import Kernel, RadialKernel
from mklgui.kernels.catalogue import (
    CHEBYSHEV_PAPER_SET,
    KERNELS,
    MKL_PAPER_SET,
    PRESETS,
    RADIAL_KERNELS,
    AnyKernel,
    AnyRadialKernel,
)
from mklgui.kernels.chebyshev import (
    ChebyshevKernel,
    GeneralizedChebyshev,
    ModifiedChebyshev,
    OrthogonalChebyshev,
)
from mklgui.kernels.classic import Cauchy, Gaussian, Linear, Matern, Polynomial, Sigmoid, Wavelet
from mklgui.kernels.distances import squared_distances
from mklgui.kernels.fitted import FittedKernel, Normalization, fit_kernel, gram_matrices, gram_products
from mklgui.kernels.inspection import Definiteness, definiteness, shape_curve
from mklgui.kernels.pairs import PointPairs

__all__ = [
    "CHEBYSHEV_PAPER_SET",
    "KERNELS",
    "MKL_PAPER_SET",
    "PRESETS",
    "RADIAL_KERNELS",
    "AnyKernel",
    "AnyRadialKernel",
    "Cauchy",
    "ChebyshevKernel",
    "Definiteness",
    "FittedKernel",
    "Gaussian",
    "GeneralizedChebyshev",
    "Kernel",
    "Linear",
    "Matern",
    "ModifiedChebyshev",
    "Normalization",
    "OrthogonalChebyshev",
    "PointPairs",
    "Polynomial",
    "RadialKernel",
    "Sigmoid",
    "Wavelet",
    "definiteness",
    "fit_kernel",
    "gram_matrices",
    "gram_products",
    "shape_curve",
    "squared_distances",
]
