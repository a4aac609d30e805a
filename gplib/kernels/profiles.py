"""Correlation as a function of squared distance, with its slope."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.polynomial import Polynomial
from scipy.special import gammaln, kv

from gplib.arrays import Array

Profile = tuple[Array, Callable[[], Array]]
"""The correlation ρ at each r², and a function that gives a fresh array of dρ/d(r²) there."""

_LARGE_NU = 30
_COINCIDENT = 1e-9


def squared_exponential(r2: Array) -> Profile:
    """ρ = exp(−r²/2)."""
    correlation = _exp(-0.5 * r2)
    return correlation, lambda: -0.5 * correlation


def spherical(r2: Array) -> Profile:
    """ρ = 1 − 3r/2 + r³/2 = (1 − r)²(1 + r/2) for r < 1, and 0 beyond."""
    r = np.minimum(np.sqrt(r2), 1.0)
    return (1 - r) ** 2 * (1 + 0.5 * r), lambda: _over(0.75 * (r * r - 1), r)


def matern(r2: Array, nu: float) -> Profile:
    """ρ = (2¹⁻ᵛ/Γ(ν)) aᵛ Kᵥ(a), where a = √(2ν) r."""
    r = np.sqrt(r2)
    if nu not in (0.5, 1.5, 2.5):
        a = math.sqrt(2 * nu) * r
        return _bessel_form(a, nu), lambda: _bessel_slope(a, nu)
    if nu == 0.5:
        decay = _exp(-r)
        return decay, lambda: _over(-0.5 * decay, r)
    # Working in place keeps a tile's few arrays in cache.
    minus_a = np.multiply(r, -math.sqrt(2 * nu), out=r)
    decay = np.exp(minus_a)
    once_smooth = np.subtract(1, minus_a, out=minus_a)
    once_smooth *= decay
    if nu == 1.5:
        return once_smooth, lambda: -1.5 * decay
    decay *= r2
    decay *= 5 / 3
    return np.add(once_smooth, decay, out=decay), lambda: -5 / 6 * once_smooth


def _exp(exponent: Array) -> Array:
    """exp, written over its argument."""
    return np.exp(exponent, out=exponent)


def _over(numerator: Array, r: Array) -> Array:
    """numerator/r in place, or 0 where two points coincide: no parameter can move them apart."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        numerator /= r
    numerator[r <= _COINCIDENT] = 0.0
    return numerator


def _bessel_form(a: Array, nu: float) -> Array:
    if nu > _LARGE_NU:
        return _debye_form(a, nu)
    bessel = kv(nu, a)
    with np.errstate(invalid="ignore"):
        product = _normaliser(nu) * np.minimum(a, 1e3) ** nu * bessel
    # Kᵥ overflows only so near a = 0 that the correlation rounds to 1.
    return np.where(np.isinf(bessel), 1.0, np.minimum(product, 1.0))


def _bessel_slope(a: Array, nu: float) -> Array:
    """By d(aᵛKᵥ)/da = −aᵛKᵥ₋₁."""
    if nu > 1:
        return -nu / (2 * (nu - 1)) * _bessel_form(a, nu - 1)
    apart = np.maximum(a, _COINCIDENT)
    return _over(-nu * _normaliser(nu) * apart**nu * kv(nu - 1, apart), a)


def _normaliser(nu: float) -> float:
    return math.exp((1 - nu) * math.log(2) - gammaln(nu))


def _debye_form(a: Array, nu: float) -> Array:
    """Debye's expansion of Kᵥ in 1/ν, in which the factors that would overflow cancel."""
    squared = (a / nu) ** 2
    root = np.sqrt(1 + squared)
    excess = squared / (1 + root)
    series = _debye_series(nu)
    leading = np.exp(nu * (np.log1p(excess / 2) - excess)) / np.sqrt(root)
    return np.asarray(leading * series(1 / root) / series(1.0))


@lru_cache
def _debye_series(nu: float) -> Polynomial:
    """Σ uₖ(p)/(−ν)ᵏ, where uₖ₊₁ = p²(1 − p²)uₖ′/2 + ∫(1 − 5p²)uₖ dp/8."""
    p = Polynomial([0.0, 1.0])
    term = total = Polynomial([1.0])
    for _ in range(10):
        term = (p**2 * (1 - p**2) * term.deriv() / 2 + ((1 - 5 * p**2) * term).integ() / 8) / -nu
        total = total + term
    return total
