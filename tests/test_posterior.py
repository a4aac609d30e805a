"""Conditioning against closed forms, mpmath and scikit-learn, and the identities it must obey."""

import pickle
import subprocess
import sys
import tracemalloc

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

from gplib import GP, Grid, fixed, kernels, means
from gplib.kernels import SquaredExponential as SE

pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(derandomize=True, deadline=None, max_examples=25, database=None)
seeds = st.integers(0, 2**32)
MEANS = [None, 2.0, means.Constant(), means.Linear(), means.Linear(intercept=1)]


def problem(seed, n=12):
    rng = np.random.default_rng(seed)
    kernel = kernels.Matern(rng.uniform(0.5, 2), rng.uniform(0.3, 2, 2)) + SE(0.5, 3)
    prior = GP(kernel, MEANS[seed % len(MEANS)], rng.uniform(0.05, 0.5))
    return prior, rng.normal(size=(n, 2)), rng.normal(size=n), rng.normal(size=(5, 2))


def assert_same(first, second, X, tolerance=1e-9):
    assert_allclose(first.predict(X).mean, second.predict(X).mean, atol=tolerance)
    assert_allclose(first.covariance(X), second.covariance(X), atol=tolerance)


@pytest.mark.parametrize(("n", "targets"), [(1, 3), (300, 5), (300, 2000), (1100, 5)])
def test_agrees_with_scikit_learn(n, targets):
    _, X, y, _ = problem(0, n)
    X_new = np.random.default_rng(1).normal(size=(targets, 2))
    kernel = sk.ConstantKernel(4) * sk.Matern([0.5, 2], nu=2.5) + sk.WhiteKernel(0.09)
    peer = GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(X, y)
    value, slopes = peer.log_marginal_likelihood(kernel.theta, eval_gradient=True)
    posterior = GP(kernels.Matern(2, [0.5, 2]), noise_std=0.3).condition(X, y)
    prediction = posterior.predict(X_new, observed=True)
    assert_allclose([prediction.mean, prediction.std], peer.predict(X_new, True), atol=1e-9)
    assert posterior.log_marginal_likelihood == pytest.approx(value, rel=1e-11)
    assert_allclose(list(posterior.gradient().values()), slopes * [2, 1, 1, 2], rtol=1e-8)


def test_gradient_with_many_inputs_agrees_with_scikit_learn():
    rng, lengths = np.random.default_rng(0), np.geomspace(1, 30, 12)
    X, y = rng.normal(size=(500, 12)), rng.normal(size=500)
    X[-20:] = X[:20] + 1e-4 * X[20:40]
    kernel = sk.ConstantKernel(4) * sk.Matern(lengths, nu=0.5) + sk.WhiteKernel(0.09)
    peer = GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(X, y)
    slopes = peer.log_marginal_likelihood(kernel.theta, eval_gradient=True)[1]
    gradient = GP(kernels.Exponential(2, lengths), noise_std=0.3).condition(X, y).gradient()
    assert_allclose(list(gradient.values()), slopes * [2, *[1] * 12, 2], rtol=1e-8)


def test_unknown_mean_is_the_limit_of_a_wide_prior():
    _, X, y, X_new = problem(3, n=7)
    kernel, Z = kernels.Matern(), np.vstack([X, X_new])
    posterior = GP(kernel, means.Linear(), 0.2).condition(X, y)
    with mp.workdps(60):
        H, wide = mp.matrix(np.c_[np.ones(12), Z].tolist()), mp.mpf(10) ** 20
        K = mp.matrix(kernel(Z).tolist()) + wide * H * H.T
        C = K[:7, :7] + mp.mpf("0.04") * mp.eye(7)
        alpha = C**-1 * mp.matrix(y)
        mean, covariance = K[7:, :7] * alpha, K[7:, 7:] - K[7:, :7] * C**-1 * K[:7, 7:]
        beta, spread = wide * H[:7, :].T * alpha, wide**2 * H[:7, :].T * C**-1 * H[:7, :]
        errors = [float(mp.sqrt(wide - spread[i, i])) for i in range(3)]
        volume = mp.log(mp.det(2 * mp.pi * C) / (2 * mp.pi * wide) ** 3)
        likelihood = float(-((mp.matrix(y).T * alpha)[0] + volume) / 2)
    assert_allclose(posterior.predict(X_new).mean, np.array(list(mean), float), atol=1e-12)
    assert_allclose(posterior.covariance(X_new), np.array(covariance.tolist(), float), atol=1e-12)
    assert_allclose(posterior.coefficients.mean, np.array(list(beta), float))
    assert_allclose(posterior.coefficients.std, errors)
    assert posterior.log_marginal_likelihood == pytest.approx(likelihood, abs=1e-11)


def test_known_means_are_subtracted_and_added_back():
    x, y, x_new = np.arange(4.0), np.array([1.0, 3, 2, 5]), np.array([0.5, 9])
    expected = GP(SE()).condition(x, y - 1 - 2 * x).predict(x_new).mean + 1 + 2 * x_new
    basis = means.Basis(lambda x: np.c_[x**0, x], [1, 2])
    for mean in (lambda x: 1 + 2 * x, means.Linear(1, 2), basis):
        assert_allclose(GP(SE(), mean).condition(x, y).predict(x_new).mean, expected)


@seeded
@given(seeds)
def test_gradient_matches_central_differences(seed):
    prior, X, y, _ = problem(seed)
    values, steps = np.array([p.value for p in prior.parameters]), 1e-5 * np.eye(6)

    def at(step):
        return prior.with_values(values * np.exp(step)).condition(X, y).log_marginal_likelihood

    expected = [(at(step) - at(-step)) / 2e-5 for step in steps]
    assert_allclose(list(prior.condition(X, y).gradient().values()), expected, rtol=1e-6, atol=1e-6)


def test_gradient_names_what_is_free():
    posterior = GP(kernels.Exponential(fixed(1)), noise_std=0.1).condition([0, 1, 1], [0, 1, 2])
    assert list(posterior.gradient()) == ["length_scale", "noise_std"]
    assert np.isfinite(list(posterior.gradient().values())).all()


@seeded
@given(seeds)
def test_order_of_rows_does_not_matter(seed):
    prior, X, y, X_new = problem(seed)
    assert_same(prior.condition(X, y), prior.condition(X[::-1], y[::-1]), X_new)


@seeded
@given(seeds)
def test_two_updates_equal_one(seed):
    prior, X, y, X_new = problem(seed)
    first = prior.condition(X[:7], y[:7])
    gain = np.linalg.solve(
        first.covariance(X[7:]) + prior.noise_std**2 * np.eye(5), first.covariance(X[7:], X_new)
    )
    by_hand = first.predict(X_new).mean + (y[7:] - first.predict(X[7:]).mean) @ gain
    assert_allclose(prior.condition(X, y).predict(X_new).mean, by_hand, atol=1e-9)
    assert_same(first.condition(X[7:], y[7:]), prior.condition(X, y), X_new)


@seeded
@given(seeds)
def test_leave_one_out_equals_refitting(seed):
    prior, X, y, _ = problem(seed)
    closed, i = prior.condition(X, y).leave_one_out(), seed % 12
    refit = prior.condition(np.delete(X, i, 0), np.delete(y, i)).predict(X[[i]], observed=True)
    assert_allclose([closed.mean[i], closed.std[i]], np.r_[refit.mean, refit.std], atol=1e-9)


@seeded
@given(seeds, st.integers(-9, 9), st.integers(-9, 9))
def test_units_change_only_the_units(seed, x_power, y_power):
    _, X, y, X_new = problem(seed)

    def predicted(a, b, shift):
        prior = GP(kernels.Matern(b, a), means.Linear(), 0.1 * b)
        p = prior.condition(a * (X + shift), b * (y + shift)).predict(a * (X_new + shift))
        return [p.mean / b - shift, p.std / b]

    assert_allclose(predicted(10.0**x_power, 10.0**y_power, 1e5), predicted(1, 1, 0), atol=1e-8)


def test_components_add_up():
    prior, X, y, X_new = problem(2)
    posterior = prior.condition(X, y)
    parts = [posterior.component(0, mean=True), posterior.component(1)]
    assert_allclose(sum(p.predict(X_new).mean for p in parts), posterior.predict(X_new).mean)
    assert_same(posterior.component(0, 1, mean=True), posterior, X_new)
    slow, C = prior.kernel.terms[1], prior.kernel(X) + prior.noise_std**2 * np.eye(12) + 1e6
    expected = slow(X_new) - slow(X_new, X) @ np.linalg.solve(C, slow(X, X_new))
    assert_allclose(parts[1].covariance(X_new), expected, atol=1e-6)


def test_f_or_y():
    posterior = GP(SE(), noise_std=0.5).condition([0], [1])
    f, y = posterior.predict([0]), posterior.predict([0], observed=True)
    assert_allclose([f.mean, f.variance, y.mean, y.variance], [[0.8], [0.2], [0.8], [0.45]])


def test_each_observation_may_have_its_own_noise():
    posterior = GP(SE(), noise_std=[1.0]).condition([0], [3]).condition([0], [6], noise_std=0.5)
    y = posterior.predict([0], observed=True, noise_std=2)
    assert_allclose([y.mean, y.variance], [[(3 + 4 * 6) / 6], [1 / 6 + 4]])
    with pytest.raises(ValueError, match="noise_std differs between observations"):
        posterior.predict([0], observed=True)


def test_jitter_is_relative():
    x = np.linspace(0, 1, 60)
    posterior = GP(SE(1e4)).condition(x, 1e4 * np.sin(x))
    assert posterior.predict([0.5]).mean.item() == pytest.approx(4794.255, abs=1e-3)
    assert 0 < posterior.jitter <= 1e-13


def test_repeated_inputs():
    prediction = GP(SE(1e4)).condition([0, 1, 1, 2], [0, 1e4, 1e4, 0]).predict([0.5])
    assert prediction.mean.item() == pytest.approx(6751.07, abs=0.01)
    assert prediction.variance.item() == pytest.approx(1789237, abs=1)


@pytest.mark.parametrize("x", [[0, 1, 1, 2], [0, 1, 1 + 1e-12, 2]])
def test_contradiction_names_the_rows(x):
    with pytest.raises(ValueError, match=r"rows .?1(,| and) 2.*noise_std"):
        GP(SE()).condition(x, [0, 1, 1.2, 0])


def test_points_that_the_prior_already_knows():
    assert GP(kernels.Linear()).condition([0, 1], [0, 2]).predict([3]).mean == pytest.approx(6)
    with pytest.raises(ValueError, match="cannot pass through y"):
        GP(kernels.Linear()).condition([0, 1], [1, 2])


def test_exact_trend_needs_no_kernel():
    x = np.linspace(0, 1, 40)
    prediction = GP(SE(), means.Linear()).condition(x, 0.1 + 0.3 * x).predict([2])
    assert prediction.mean == pytest.approx(0.7, abs=1e-6)


def test_variance_is_never_negative():
    x = np.arange(8.0)
    posterior = GP(SE(1e4)).condition(x, np.sin(x))
    assert (posterior.predict(x).std < 1e-3).all()
    assert np.array_equal(posterior.covariance(x).diagonal(), posterior.predict(x).std ** 2)


def test_many_targets_are_as_accurate_as_few():
    x = np.linspace(0, 6, 25)
    posterior = GP(SE()).condition(x, np.sin(x))
    assert posterior.predict(np.linspace(0, 6, 5000)).std.max() < 1e-5


@pytest.mark.parametrize("noise_std", [1e-1, 2e-3, 1e-5])
def test_variances_keep_their_digits_at_any_noise(noise_std):
    x, targets = np.linspace(0, 1, 30), np.linspace(0, 1.2, 600)
    posterior = GP(kernels.Matern(1, 0.5), noise_std=noise_std).condition(x, np.sin(x))
    with mp.workdps(40):
        C = mp.matrix(posterior.prior.kernel(x)) + noise_std**2 * mp.eye(30)
        cross = mp.matrix(posterior.prior.kernel(x, targets[::20]))
        explained = cross.T * C**-1 * cross
        exact = [float(1 - explained[i, i]) for i in range(30)]
    assert_allclose(posterior.predict(targets).variance[::20], exact, rtol=1e-7, atol=2e-15)


def test_singular_draws_are_smooth_and_hit_the_data():
    x = np.linspace(0, 1, 200)
    assert np.abs(np.diff(GP(SE()).sample(x, 5, rng=0), 4)).max() < 1e-6
    draws = GP(SE()).condition(x[::50], np.sin(x[::50])).sample(x, 5, rng=0)
    assert np.abs(draws[:, ::50] - np.sin(x[::50])).max() < 1e-6


def test_draws_have_the_predicted_moments():
    prior, X, y, X_new = problem(3)
    posterior = prior.condition(X, y)
    draws = posterior.sample(3 * X_new, 40_000, rng=0) - posterior.predict(3 * X_new).mean
    root = np.linalg.cholesky(posterior.covariance(3 * X_new))
    assert_allclose(
        np.linalg.solve(root, np.linalg.solve(root, draws.T @ draws).T) / 4e4, np.eye(5), atol=0.03
    )


@pytest.mark.parametrize("where", [lambda grid: grid, lambda grid: grid.points])
def test_seeds(where):
    X = where(Grid(range(5), range(5)))
    draws = GP(SE()).sample(X, 3, rng=0)
    assert_allclose(GP(SE(1, 1 + 1e-13)).sample(X, 5, rng=0)[:3], draws, atol=1e-9)
    assert not np.allclose(GP(SE()).sample(X), GP(SE()).sample(X))


def test_posterior_owns_its_data_and_pickles():
    prior, X, y, X_new = problem(2)
    posterior, untouched = prior.condition(X, y), prior.condition(X.copy(), y.copy())
    X[:], y[:] = 0, 0
    revived = pickle.loads(pickle.dumps(posterior))
    assert_same(revived, untouched, X_new, tolerance=0)
    assert revived.gradient() == untouched.gradient()
    with pytest.raises(AttributeError):
        posterior.y = y


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_prediction_memory_does_not_grow_with_the_targets():
    posterior = GP(SE(), noise_std=0.1).condition(np.arange(100), np.zeros(100))
    targets = np.linspace(0, 100, 10**6)
    assert peak_bytes(lambda: posterior.predict(targets)) < 3 * targets.nbytes + 16e6


def test_gradient_memory_does_not_grow_with_the_parameters():
    X = np.random.default_rng(0).normal(size=(1200, 10))

    def peak(kernel):
        return peak_bytes(lambda: GP(kernel, noise_std=1).condition(X, X[:, 0]).gradient())

    assert peak(sum(SE(2, np.ones(10)) for _ in range(4))) < 1.5 * peak(SE())


def test_too_many_observations_are_refused():
    with pytest.raises(ValueError, match="320.0 GB.*Vecchia.*Inducing"):
        GP(SE()).condition(np.arange(200_000), np.zeros(200_000))


def test_summary_keeps_column_names_as_text():
    frame = pd.DataFrame({"<b>depth</b>": [0, 1], "age": [1, 0]})
    posterior = GP(SE(1, [2, 3])).condition(frame, [0, 1])
    assert "length_scale[0]              2  <b>depth</b>" in repr(posterior)
    assert "&lt;b&gt;depth" in posterior._repr_html_() and "<b>" not in posterior._repr_html_()


def test_import_loads_numpy_and_scipy_alone():
    heavy = {"matplotlib", "pandas", "sklearn", "ipywidgets", "IPython"}
    listing = [sys.executable, "-c", "import sys, gplib; print(*sys.modules)"]
    assert not heavy & set(subprocess.check_output(listing, text=True).split())
