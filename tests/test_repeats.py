"""Vecchia's solver pools repeated points, and must lose nothing by it."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from test_solvers import assert_same_posterior, assert_same_prediction

from gplib import GP, fit, kernels, means
from gplib.solvers import Vecchia

RNG = np.random.default_rng(0)
POINTS = np.unique(RNG.uniform(0, 4, (9, 2)), axis=0)
PLACE = RNG.permutation(np.repeat(np.arange(9), [1, 1, 2, 2, 3, 5, 8, 13, 25]))
X, F = POINTS[PLACE], np.sin(POINTS).sum(axis=1)[PLACE]
ERRORS = RNG.standard_normal(len(X))
NEW = RNG.uniform(-1, 5, (7, 2))
FIRST = np.unique(PLACE, return_index=True)[1]
ONE_EXACT_AT_EACH = np.where(np.isin(np.arange(len(X)), FIRST), 0, 0.3)
KERNEL = kernels.Matern(1.3, [1.0, 2.0]) + kernels.Linear(0.3)
ENOUGH = Vecchia(len(POINTS) - 1)


@pytest.mark.parametrize("mean", [0.5, means.Linear()], ids=["known", "plane"])
@pytest.mark.parametrize(
    "noise_std",
    [0.2, np.geomspace(0.01, 3, len(X)), ONE_EXACT_AT_EACH],
    ids=["shared", "own", "some exact"],
)
def test_one_neighbour_for_each_distinct_point_is_exact(mean, noise_std):
    prior, y = GP(KERNEL, mean, noise_std), F + noise_std * ERRORS
    exact = prior.condition(X, y)
    got = pickle.loads(pickle.dumps(prior.condition(X, y, solver=ENOUGH)))
    assert_same_posterior(got, exact, NEW, slopes_within=1e-7)


def test_repeats_act_as_their_average_with_less_noise():
    y, counts = F + 0.2 * ERRORS, np.bincount(PLACE)
    got = GP(KERNEL, noise_std=0.2).condition(X, y, solver=Vecchia(2))
    prior, averages = GP(KERNEL, noise_std=0.2 / np.sqrt(counts)), np.bincount(PLACE, y) / counts
    pooled = prior.condition(POINTS, averages, solver=Vecchia(2))
    assert_same_prediction(got.predict(NEW), pooled.predict(NEW))
    assert_allclose(got.sample(NEW, 3, rng=0), pooled.sample(NEW, 3, rng=0), atol=1e-7)


@pytest.mark.parametrize("unit", [1e-100, 1, 1e100])
def test_exact_copies_add_nothing(unit):
    prior = GP(kernels.Matern(unit, 2.0), means.Constant())
    got = prior.condition(X, unit * F, solver=ENOUGH)
    once = prior.condition(X[FIRST], unit * F[FIRST])
    p, q = got.predict(NEW), once.predict(NEW)
    assert_allclose([p.mean, p.std], [q.mean, q.std], rtol=1e-9)
    assert_allclose(got.leave_one_out().mean[PLACE > 1], unit * F[PLACE > 1], rtol=1e-9)
    assert_allclose(got.leave_one_out().std[FIRST[:2]], once.leave_one_out().std[:2], rtol=1e-9)


@pytest.mark.parametrize("noise_std", [0.2, 2e-8])
def test_gradient_matches_differences_even_when_noise_is_as_small_as_rounding(noise_std):
    def posterior(log_signal, log_noise):
        prior = GP(kernels.Matern(np.exp(log_signal)), noise_std=noise_std * np.exp(log_noise))
        return prior.condition(X, F + noise_std * ERRORS, solver=Vecchia(3))

    slopes = posterior(0, 0).gradient()
    for name, step in {"signal_std": np.r_[1e-3, 0], "noise_std": np.r_[0, 1e-3]}.items():
        up, down = (posterior(*at).log_marginal_likelihood for at in (step, -step))
        assert slopes[name] == pytest.approx((up - down) / 2e-3, abs=1e-3)


def test_the_order_keeps_repeats_together():
    kernel = kernels.Matern()
    places = PLACE[Vecchia.order(kernel, X)]
    order = Vecchia.order(kernel, POINTS)
    assert places.tolist() == np.repeat(order, np.bincount(PLACE)[order]).tolist()


def test_default_fit_is_as_good_as_the_exact_one_with_more_repeats_than_neighbours():
    x = np.repeat(np.linspace(0, 6, 15), 40)
    y = np.sin(x) + 0.3 * np.random.default_rng(1).standard_normal(len(x))
    got, exact = (fit(x, y, solver=solver).predict([0.2, 2.2, 4.5]) for solver in (Vecchia(), None))
    assert_allclose([got.mean, got.std], [exact.mean, exact.std], atol=1e-3)
