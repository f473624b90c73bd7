"""Gaussian-process regression on (X, Y): the evidence, and exact, Nyström and Chebyshev-feature fits.

Equation numbers are those of Rasmussen and Williams, Gaussian Processes for Machine Learning (2006).
The linear algebra is its own, apart from the certified solver's: it needs determinants and inverses.
"""

from mklgui.models.gaussian_process.chebyshev import ChebyshevFit, ChebyshevRegression
from mklgui.models.gaussian_process.evidence import Optimum, maximise_evidence
from mklgui.models.gaussian_process.fits import fit_exactly, fit_nystrom
from mklgui.models.gaussian_process.posterior import Estimate, FoldFits, Posterior
from mklgui.models.gaussian_process.prior import Prior

__all__ = [
    "ChebyshevFit",
    "ChebyshevRegression",
    "Estimate",
    "FoldFits",
    "Optimum",
    "Posterior",
    "Prior",
    "fit_exactly",
    "fit_nystrom",
    "maximise_evidence",
]
