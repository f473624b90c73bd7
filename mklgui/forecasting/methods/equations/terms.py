"""A field's terms about the data's own zero: which are really there, and how they are written."""

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.forecasting.methods.equations.field import factors, features
from mklgui.forecasting.report import Formula, Units, latex_name, linear_formula

_SIGNIFICANT = 4.0
"""In standard errors. Of thirty absent terms, chance takes one this far about once in 500 fits."""
_NEGLIGIBLE = 1e-3
"""As a share of the velocity. With no noise, a smaller term only makes up for the integration."""
_ROUNDING = 1e-9


def shifted(zero: Floats) -> Floats:
    """The matrix A for which features(s) = A features(s − zero)."""
    left, right = factors(len(zero))
    affine = np.eye(len(zero) + 1)
    affine[1:, 0] = zero
    products = affine[left][:, :, None] * affine[right][:, None, :]
    return np.asarray((products + products.swapaxes(1, 2))[:, left, right] / (1 + (left == right)))


def pruning(coefficients: Floats, precision: Floats, states: Floats, zero: Floats) -> Floats:
    """The matrix that refits flattened coefficients without the terms that the data do not support.

    Terms go one at a time, the least significant first (backward elimination).
    """
    forth = np.kron(np.eye(len(zero)), shifted(zero).T)
    back = np.linalg.inv(forth)
    terms, precision = forth @ coefficients.ravel(), back.T @ precision @ back
    sizes = _sizes(coefficients, states, zero).ravel()
    kept = np.ones(len(terms), bool)
    while True:
        covariance = np.linalg.inv(precision[np.ix_(kept, kept)])
        refit = np.diag(kept.astype(float))
        refit[np.ix_(kept, ~kept)] = covariance @ precision[np.ix_(kept, ~kept)]
        values = np.abs(refit @ terms)[kept]
        errors = np.sqrt(np.abs(np.diag(covariance)))
        support = np.minimum(values / errors / _SIGNIFICANT, values * sizes[kept] / _NEGLIGIBLE)
        if support.min() >= 1 or kept.sum() == 1:
            return np.asarray(back @ refit @ forth)
        kept[np.flatnonzero(kept)[support.argmin()]] = False


def formulas(coefficients: Floats, states: Floats, units: Units) -> tuple[Formula, ...]:
    """In the data's units. Hidden coordinates have none, and keep a spread of about 1."""
    size, channels = len(coefficients), len(units.names)
    centre, spread = np.zeros(size), np.ones(size)
    if units.scaler is not None:
        centre[:channels], spread[:channels] = units.scaler.centre, units.scaler.spread
    terms = coefficients @ shifted(zero := -centre / spread)
    terms[np.abs(terms) * _sizes(coefficients, states, zero) < _ROUNDING] = 0
    left, right = factors(size)
    spreads = np.append(1, spread)
    terms *= spread[:, None] / (spreads[left] * spreads[right]) / units.step
    hidden = range(1, size - channels + 1)
    texts = ["", *(n if n.isidentifier() else f"[{n}]" for n in units.names), *(f"h{i}" for i in hidden)]
    latexes = ["", *map(latex_name, units.names), *(f"h_{i}" for i in hidden)]
    names = [
        Formula(f"{texts[i]}²", f"{latexes[i]}^2")
        if i == j > 0
        else Formula(f"{texts[i]} {texts[j]}".strip(), r"\,".join(filter(None, [latexes[i], latexes[j]])))
        for i, j in zip(left, right, strict=True)
    ]
    return tuple(
        linear_formula(Formula(f"d{texts[i]}/dt", rf"\frac{{d{latexes[i]}}}{{dt}}"), row, names)
        for i, row in enumerate(terms.tolist(), 1)
    )


def _sizes(coefficients: Floats, states: Floats, zero: Floats) -> Floats:
    """What a coefficient of 1 adds to each velocity, as a share of it."""
    speeds = np.sqrt(np.mean((coefficients @ features(states.T)) ** 2, axis=1))
    return np.asarray(np.sqrt(np.mean(features((states - zero).T) ** 2, axis=1)) / speeds[:, None])
