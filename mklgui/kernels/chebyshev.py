"""The Chebyshev kernels of Zhao, Feng and Yan's review, of the first kind (T) and the second (U)."""

from typing import ClassVar, Literal

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.spec import setting
from mklgui.kernels.base import Kernel, decay
from mklgui.kernels.distances import squared_lengths
from mklgui.kernels.pairs import PointPairs


class ChebyshevKernel(Kernel):
    abbreviation: ClassVar[str]
    bounded_domain = True

    order: int = setting(
        3, "Order", "The highest order, n. Raise it for a more winding fit.", ge=0, le=20, usual=(1, 6)
    )
    kind: Literal[1, 2] = setting(
        1,
        "Kind",
        "Which Chebyshev polynomials P to use. Compare the kinds to see which suits your data.",
        labels=("First (T)", "Second (U)"),
    )

    def describe(self) -> str:
        """As the review abbreviates it, such as "OCK n=3", or "OCK-U n=3" for the second kind."""
        return f"{self.abbreviation}{'-U' if self.kind == 2 else ''} n={self.order}"

    def polynomials(self, X: Floats) -> Floats:
        """P₀(x) to Pₙ(x) side by side. For a vector x, even orders are scalars and odd ones vectors."""
        terms = [np.ones((len(X), 1)), self.kind * X]
        for order in range(2, self.order + 1):
            product = X * terms[-1] if order % 2 else np.einsum("ik,ik->i", X, terms[-1])[:, None]
            terms.append(2 * product - terms[-2])
        return np.concatenate(terms[: self.order + 1], axis=1)

    def weighted_sum(self, pairs: PointPairs) -> Floats:
        """Σ Pᵢ(x) Pᵢ(z)ᵀ / √(m − ⟨x, z⟩), with the second kind's taper."""
        values = pairs.dot(self.polynomials if self.kind == 1 else self._tapered)
        root = pairs.dimension - pairs.inner
        values /= np.sqrt(root, out=root)
        return values

    def _tapered(self, X: Floats) -> Floats:
        # Where x = z the weight becomes √(m − ‖x‖²), under which the U polynomials are orthogonal.
        # Multiplying by √(m − ⟨x, z⟩) would do the same, but breaks the Mercer condition.
        tapered: Floats = self.polynomials(X) * np.sqrt(X.shape[1] - squared_lengths(X))[:, None]
        return tapered


class OrthogonalChebyshev(ChebyshevKernel):
    label = "Orthogonal Chebyshev"
    abbreviation = "OCK"
    formula = "∏ⱼ Σᵢ Pᵢ(xⱼ) Pᵢ(zⱼ) / √(1 − xⱼzⱼ); the second kind times ∏ⱼ √((1 − xⱼ²)(1 − zⱼ²))"
    type: Literal["orthogonal-chebyshev"] = "orthogonal-chebyshev"

    def of(self, pairs: PointPairs) -> Floats:
        values = self.weighted_sum(pairs.coordinate(0))
        for index in range(1, pairs.dimension):
            values *= self.weighted_sum(pairs.coordinate(index))
        return values


class GeneralizedChebyshev(ChebyshevKernel):
    label = "Generalised Chebyshev"
    abbreviation = "GCK"
    formula = "Σᵢ Pᵢ(x) Pᵢ(z)ᵀ / √(m − ⟨x, z⟩); the second kind times √((m − ‖x‖²)(m − ‖z‖²))"
    type: Literal["generalized-chebyshev"] = "generalized-chebyshev"

    def of(self, pairs: PointPairs) -> Floats:
        return self.weighted_sum(pairs)


class ModifiedChebyshev(ChebyshevKernel):
    label = "Modified Chebyshev"
    abbreviation = "MCK"
    formula = "Σᵢ Pᵢ(x) Pᵢ(z)ᵀ · exp(−γ ‖x − z‖²)"
    type: Literal["modified-chebyshev"] = "modified-chebyshev"
    gamma: float = setting(
        1.0,
        "γ",
        "How fast a point's influence fades. Raise it for fine detail; lower it for a smoother fit.",
        gt=0,
        usual=(1e-3, 100),
        log=True,
    )

    def of(self, pairs: PointPairs) -> Floats:
        values = pairs.dot(self.polynomials)
        values *= decay(pairs.squared_distance, self.gamma)
        return values

    def describe(self) -> str:
        return f"{super().describe()} γ={self.gamma:.3g}"

    def on(self, pairs: PointPairs) -> Floats:
        """The formula has a value everywhere. Only a fit keeps to the domain, past which it would soar."""
        return self.of(pairs)
