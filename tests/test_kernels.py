"""Every kernel against mpmath, and one contract that they all keep."""

import dataclasses
import pickle

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gplib import GP, Grid, bounded, fixed, kernels, log_normal
from gplib.kernels import (
    Constant,
    Exponential,
    Linear,
    Matern,
    Periodic,
    RationalQuadratic,
    Spherical,
    SquaredExponential,
)

pytestmark = pytest.mark.filterwarnings("error")


def matern(nu):
    def correlation(r):
        a = mp.sqrt(2 * mp.mpf(nu)) * r
        return 2 ** (1 - mp.mpf(nu)) / mp.gamma(nu) * a**nu * mp.besselk(nu, a) if r else 1

    return Matern(nu=nu), correlation


FORMULAS = [
    (SquaredExponential(), lambda r: mp.exp(-(r**2) / 2)),
    (Exponential(), lambda r: mp.exp(-r)),
    (RationalQuadratic(alpha=0.3), lambda r: (1 + r**2 / 0.6) ** -0.3),
    (RationalQuadratic(alpha=1e9), lambda r: (1 + r**2 / 2e9) ** -1e9),
    (Spherical(), lambda r: 1 - 1.5 * r + r**3 / 2 if r < 1 else 0),
    (Periodic(1, 0.7, 1.3), lambda r: mp.exp(-2 * (mp.sin(mp.pi * r / 1.3) / 0.7) ** 2)),
    *map(matern, [0.05, 0.5, 1, 1.5, 2.5, 3.7, 20, 25, 30, 30.5, 200.5]),
]


@pytest.mark.parametrize(("kernel", "formula"), FORMULAS, ids=lambda k: getattr(k, "name", ""))
def test_values_match_mpmath(kernel, formula):
    r = np.r_[np.linspace(0, 6, 14), np.logspace(-14, 1.3, 14)]
    with mp.workdps(40):
        expected = [float(formula(mp.mpf(distance))) for distance in r]
    assert_allclose(kernel([0.0], r)[0], expected, rtol=1e-12)


@pytest.mark.parametrize("nu", [0.02, 1, 7.3, 29.9])
def test_tabulated_matern_matches_mpmath_in_every_piece(nu):
    (kernel, formula), r = matern(nu), np.exp(np.arange(-26, 3.5, 0.12))
    with mp.workdps(25):
        expected = [float(formula(mp.mpf(distance))) for distance in r]
    assert_allclose(kernel([0.0], r)[0], expected, rtol=1e-13)
    assert kernel([0.0], [0, 1e200]).tolist() == [[1, 0]]


def bump(a, b, signal_std, width):
    return signal_std**2 / (1 + np.sum((a - b) ** 2) / width)


def every_kernel(d):
    ell = np.linspace(0.6, 1.4, d)
    yield from (kind(1.3, ell) for kind in (SquaredExponential, Exponential, Spherical))
    yield from (Matern(0.8, ell, nu) for nu in (0.3, 1, 1.5, 2.5, 4.2, 50))
    yield from (RationalQuadratic(1.2, 0.8, 0.7), Periodic(0.9, ell, 1.7), Periodic(1, 0.8, 0.6))
    yield from (Linear(0.7), Constant(2), kernels.from_function(bump, signal_std=1.1, width=2))
    yield Matern(dims=d - 1) * (Linear(dims=[0]) + Periodic(period=2)) * Constant(3) + Exponential()
    if d > 1:
        yield RationalQuadratic(1.1, ell, 2, angle=25)


CASES = [pytest.param(k, d, id=f"{k.outline}-{d}") for d in (1, 2, 3) for k in every_kernel(d)]


def scattered(n, d, seed=0):
    """Random points, the last of which repeats the first."""
    X = np.random.default_rng(seed).uniform(-1, 1, (n, d))
    return np.vstack([X, X[0]])


@pytest.mark.parametrize(("kernel", "d"), CASES)
def test_matrix_is_a_covariance(kernel, d):
    X = scattered(20, d)
    K = kernel(X)
    assert_allclose(K, K.T, atol=1e-14)
    assert np.linalg.eigvalsh(K).min() > -1e-13 * np.trace(K)
    assert_allclose(kernel.diagonal(X), K.diagonal(), rtol=1e-14)
    assert_allclose(kernel(X[:4], X[2:]), K[:4, 2:], atol=1e-13)
    assert np.array_equal(pickle.loads(pickle.dumps(kernel))(X), K)
    assert kernel.stationary == np.allclose(kernel(X + 0.3), K) or kernel.name == "bump"


@pytest.mark.parametrize(("kernel", "d"), CASES)
def test_pullback_matches_central_differences(kernel, d):
    X, W = scattered(8, d), np.random.default_rng(1).normal(size=(5, 9))

    def moved(index, step):
        values = [p.to_value(p.coordinate + step * (i == index)) for i, p in parameters]
        return np.sum(W * GP(kernel).with_values(values).kernel(X[:5], X))

    parameters = list(enumerate(kernel.parameters))
    expected = [(moved(i, 1e-6) - moved(i, -1e-6)) / 2e-6 for i, _ in parameters]
    assert_allclose(kernel.evaluate(X[:5], X)[1](W), expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(("kernel", "d"), CASES)
def test_batches_equal_their_members(kernel, d):
    rng = np.random.default_rng(2)
    A, B, W = rng.normal(size=(3, 4, d)), rng.normal(size=(3, 2, d)), rng.normal(size=(3, 4, 2))
    K, pullback = kernel.evaluate(A, B)
    members = [kernel.evaluate(a, b) for a, b in zip(A, B, strict=True)]
    assert_allclose(K, [matrix for matrix, _ in members], atol=1e-13)
    slopes = [pull(w) for (_, pull), w in zip(members, W, strict=True)]
    assert_allclose(pullback(W), np.sum(slopes, axis=0), atol=1e-9)


@pytest.mark.parametrize("d", [1, 2, 4, 30])
@pytest.mark.parametrize("spread", [1e-3, 1, 1e3])
def test_close_pairs_keep_their_digits_in_a_large_matrix(d, spread):
    rng = np.random.default_rng(d)
    A = 1e6 + spread * rng.random((300, d))
    B = A + np.geomspace(1e-9, spread, 300)[:, None] * rng.normal(size=A.shape)
    B[::50] = A[::50]
    exact = np.exp(-np.linalg.norm(A[:, None] - B, axis=-1))
    for K in (Exponential()(A, B), Exponential().evaluate(A, B)[0]):
        assert_allclose(K, exact, rtol=0, atol=5e-14)


def test_a_tight_cluster_far_from_the_origin_keeps_its_digits():
    rng = np.random.default_rng(0)
    A, B = 30 + 1e-6 * rng.random((2, 300, 5))
    B[0] = 0.0
    exact = np.exp(-np.linalg.norm(A[:, None] - B, axis=-1))
    assert_allclose(Exponential()(A, B), exact, rtol=0, atol=1e-15)


@pytest.mark.parametrize(
    ("kernel", "formula"),
    [
        (SquaredExponential(length_scale=20), lambda r: mp.exp(-((r / 20) ** 2) / 2)),
        (Exponential(), lambda r: mp.exp(-r)),
        (Matern(length_scale=3**0.5, nu=1.5), lambda r: (1 + r) * mp.exp(-r)),
    ],
)
def test_values_are_right_all_the_way_down_to_underflow(kernel, formula):
    r = np.arange(1500.0)
    values = kernel([0], r)[0]
    assert_allclose(values, [float(formula(mp.mpf(x))) for x in r], rtol=1e-12, atol=1e-300)
    assert not values[1000:].any()


@pytest.mark.parametrize("kernel", [Matern(1.3, 0.9), Matern(1.3, 0.9) * Periodic() + Constant()])
@pytest.mark.parametrize("d", [1, 6])
def test_large_matrices_are_symmetric_and_agree_with_their_rows(kernel, d):
    X = scattered(700, d)
    K = kernel(X)
    assert np.array_equal(K, K.T)
    assert np.array_equal(K.diagonal(), kernel.diagonal(X))
    rows = np.vstack([kernel(x[None], X) for x in X])
    assert_allclose(K, rows, rtol=0, atol=1e-13)
    assert_allclose(kernel(X[:600], X), rows[:600], rtol=0, atol=1e-13)


@pytest.mark.parametrize("kernel", [SquaredExponential(1, [1, 2]), Exponential(1, [1, 2], angle=9)])
@pytest.mark.parametrize("apart", [64, 2.0**12, 2.0**24])
def test_slopes_of_distant_clusters_add_up(kernel, apart):
    X, W = scattered(9, 2).round(3), np.random.default_rng(1).normal(size=(20, 20))
    both = np.vstack([X, X + apart])
    alone = kernel.evaluate(X, X)[1](W[:10, :10] + W[10:, 10:])
    assert_allclose(kernel.evaluate(both, both)[1](W), alone, rtol=1e-7)


def test_large_offsets_cost_no_digits():
    value = SquaredExponential(1, 3)([1.7e12], [1.7e12 + 1]).item()
    assert value == pytest.approx(0.9459594689, abs=1e-10)


def test_small_integers_do_not_wrap_round():
    assert Linear()(np.array([100, 200], np.uint8)).tolist() == [[1e4, 2e4], [2e4, 4e4]]


def test_periodic_repeats_along_each_input():
    assert_allclose(Periodic(period=1)([[0, 0], [1, 0], [0, 1]]), 1)


def test_matern_with_large_nu():
    assert Matern(nu=200)([0], [1]).item() == pytest.approx(0.60539324079029, abs=1e-13)
    assert_allclose(Matern(nu=1e12)([0], [0, 1, 1e9]), SquaredExponential()([0], [0, 1, 1e9]))
    assert Matern(nu=25)([0], [1e15]).item() == 0


def test_angle_is_anticlockwise_from_the_first_input():
    along, across = [np.cos(np.pi / 6), 0.5], [-0.5, np.cos(np.pi / 6)]
    K = Exponential(1, [4, 2], angle=30)([[0, 0]], [along, across])
    assert_allclose(K, np.exp([[-1 / 4, -1 / 2]]))


def test_sums_products_and_dims():
    X, first, second = scattered(5, 2), Matern(2, dims=0), Linear(dims=1)
    expected = Matern(2)(X[:, 0]) * (Linear()(X[:, 1]) + 9)
    assert_allclose((first * sum([second, Constant(3)]))(X), expected, atol=1e-13)
    names = [p.name for p in (second + Constant() * second).parameters]
    assert names == ["Linear1.signal_std", "Constant.signal_std", "Linear2.signal_std"]


def test_grids_and_frames_are_points_too():
    grid, kernel = Grid([0, 1], [0, 2, 3]), Matern(1, [1, 2])
    frame = pd.DataFrame(grid.points, columns=["a", "b"])
    assert_allclose(kernel(grid), kernel(frame, frame[["b", "a"]]))


def test_kernels_are_immutable_and_keep_their_rules():
    given = np.array([1.0, 2.0])
    kernel = Matern(fixed(2), given)
    given[0] = 9
    assert kernel.length_scale.tolist() == [1, 2]
    with pytest.raises(dataclasses.FrozenInstanceError):
        kernel.signal_std = 3
    changed = dataclasses.replace(kernel, length_scale=[fixed(3), bounded(log_normal(2, 1), 1, 5)])
    assert [p.rule.fixed for p in changed.parameters] == [True, True, False]
    assert changed.parameters[2].rule.hyperprior and changed.parameters[2].rule.bounds == (1, 5)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Matern(length_scale=0), "length_scale must be .* positive"),
        (lambda: Matern(length_scale=[1, np.nan]), "length_scale must be .* finite"),
        (lambda: Matern(signal_std=[1, 2]), "signal_std must be one number"),
        (lambda: Matern(signal_std=None), "signal_std must be a number"),
        (lambda: Matern(length_scale="long"), "length_scale must be a number"),
        (lambda: Matern(length_scale=np.timedelta64(3, "h")), "length_scale .* days"),
        (lambda: Matern(nu=-1), "nu must be"),
        (lambda: Matern(angle=10), "angle needs"),
        (lambda: Matern(bounded(9, 1, 2)), "signal_std is 9, outside its bounds"),
        (lambda: Matern(dims=[0, 0]), "dims must list"),
        (lambda: Matern(dims=2)([[0, 0]]), "dims of Matern asks for column 2"),
        (lambda: Matern(1, [1, 2])([0, 1]), "length_scale of Matern has 2 entries"),
        (lambda: Matern()([[0, 0]], [0]), "X2 has 1 column"),
        (lambda: Matern()(np.zeros(30_000)), "7.2 GB"),
        (lambda: Spherical()(np.zeros((1, 4))), "at most three inputs"),
        (lambda: 2 * Matern(), "Set signal_std"),
        (lambda: kernels.from_function(lambda a, b: np.exp(a - b))([0, 1]), "not symmetric"),
        (lambda: kernels.from_function(lambda a, b: a * b)([[0, 1]]), "one real number"),
        (lambda: kernels.from_function(lambda a, b: np.nan)([0]), "NaN"),
        (lambda: GP(kernels.from_function(lambda a, b: abs(a - b))).sample([0, 1]), "semidefinite"),
    ],
)
def test_mistakes_are_named(action, message):
    with pytest.raises((ValueError, TypeError), match=message):
        action()
