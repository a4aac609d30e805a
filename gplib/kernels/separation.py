"""Sums over the differences between two sets of points, without storing those differences.

The sets are stacked along the second-last axis of one array, the first above the second.
"""

import numpy as np
from scipy.linalg import blas
from scipy.spatial.distance import cdist, pdist, squareform

from gplib.arrays import TILE, Array, blocks
from gplib.linalg import inner, matmul, row_squares

_MANY_INPUTS = 4
_MANY_PAIRS = 20_000
_FAR = 100  # length scales
_CANCELLED = 2.0**-10


def origin_of(X: Array) -> Array:
    """The entry nearest to 0 in each column. Subtracting a larger one could erase the others."""
    return np.asarray(X[np.abs(X).argmin(axis=0), np.arange(X.shape[1])])


def squared_distances(Z: Array, split: int) -> Array:
    """r²ᵢⱼ = ‖Zᵢ − Zⱼ‖², with i in the first set and j in the second."""
    if Z.ndim > 2:
        return row_squares(_differences(Z, split))
    A, B = Z[:split], Z[split:]
    if Z.shape[1] < _MANY_INPUTS or len(A) * len(B) < _MANY_PAIRS:
        return cdist(A, B, "sqeuclidean")
    if np.array_equal(A, B):
        return squareform(pdist(A, "sqeuclidean"))
    # ‖a‖² + ‖b‖² − 2a·b is one matrix product. Rows in which ten bits cancel are done again.
    squares, ones = row_squares(Z)[:, None], np.ones((len(Z), 1))
    left, right = np.hstack([-2 * Z, squares, ones]), np.hstack([Z, ones, squares])
    r2, least = matmul(right[split:], left[:split].T).T, _CANCELLED * squares.max()
    if not r2.min() > least:
        close = np.flatnonzero(~(r2.min(axis=1) > least))
        for part in blocks(len(close), TILE // len(B)):
            r2[close[part]] = cdist(A[close[part]], B, "sqeuclidean")
    return r2


def moments(G: Array, P: Array, Q: Array) -> Array:
    """Σᵢⱼ Gᵢⱼ (Pᵢ − Pⱼ)(Qᵢ − Qⱼ) for each column, with i in the first set and j in the second."""
    split = G.shape[-2]
    if G.ndim > 2 or np.abs(P).max() > _FAR:
        return np.array([_moment(G, P[..., k, None], Q[..., k, None]) for k in range(P.shape[-1])])
    # Multiplied out, this is a few matrix products. It cancels as many digits as P² has.
    ones = np.ones(len(P))
    totals = blas.dgemv(1.0, G.T, ones[split:], trans=True), blas.dgemv(1.0, G.T, ones[:split])
    across = np.vecdot(P[:split].T, matmul(G, Q[split:]).T)
    across += across if P is Q else np.vecdot(Q[:split].T, matmul(G, P[split:]).T)
    return np.asarray(np.einsum("i,ik,ik->k", np.concatenate(totals), P, Q) - across)


def _moment(G: Array, p: Array, q: Array) -> float:
    split = G.shape[-2]
    return inner(G * _differences(p, split)[..., 0], _differences(q, split)[..., 0])


def _differences(Z: Array, split: int) -> Array:
    return Z[..., :split, None, :] - Z[..., None, split:, :]
