import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import planted_faults
import pytest
from planted_faults import FAULTS, RIGHT

from gplib import GP, diagnose, fit, kernels, means
from gplib.diagnostics import Diagnosis


def kinds(posterior):
    return [finding.kind for finding in Diagnosis(posterior).findings]


def over_seeds(problem):
    return [kinds(problem(np.random.default_rng(seed))) for seed in range(10)]


@pytest.mark.parametrize("problem", RIGHT)
def test_right_models_are_mostly_left_in_peace(problem):
    assert sum(map(bool, over_seeds(problem))) <= 1


@pytest.mark.parametrize("problem", FAULTS)
def test_planted_faults_are_named(problem):
    assert sum(FAULTS[problem] in found for found in over_seeds(problem)) >= 9


def test_findings_say_where():
    slip = Diagnosis(planted_faults.one_slip(np.random.default_rng(0)))
    pattern = Diagnosis(planted_faults.input_left_out(np.random.default_rng(0)))
    assert "row 17 " in slip.findings[0].symptom
    assert "along input 1." in pattern.findings[0].symptom


@pytest.mark.parametrize("problem", [planted_faults.growing_noise, planted_faults.input_left_out])
def test_units_change_nothing(problem):
    given = problem(np.random.default_rng(0))
    model = GP(kernels.Matern(dims=0))
    scaled = fit(1e6 * given.X + 1e9, 1e-7 * given.y, model)
    assert kinds(scaled) == kinds(fit(given.X, given.y, model)) == [FAULTS[problem]]


@pytest.mark.parametrize("y", [np.sin(np.arange(4.0)), np.full(30, 7.0)])
def test_too_little_data_is_not_passed_as_fine(y):
    posterior = GP(kernels.Matern(), means.Constant(), 0.1).condition(np.arange(len(y)), y)
    assert kinds(posterior) == ["too little data"]


def test_a_prior_is_refused():
    with pytest.raises(TypeError, match="posterior must come from fit or condition"):
        diagnose(GP(kernels.Matern()))


def test_column_names_stay_text():
    name = r"<b>cost</b> $\x$"
    given = planted_faults.input_left_out(np.random.default_rng(0))
    frame = pd.DataFrame(given.X, columns=["a", name])
    frame["day"] = pd.date_range("2020-01-01", periods=len(frame))
    diagnosis = diagnose(given.prior.condition(frame, given.y))
    html = diagnosis._repr_mimebundle_()["text/html"]
    assert "&lt;b&gt;cost" in html and "<b>cost" not in html
    fig = diagnosis.figure()
    assert [ax.get_xlabel() for ax in fig.axes[3:]] == ["a", name, "day"]
    np.testing.assert_array_equal(fig.axes[4].lines[0].get_ydata(), diagnosis.residuals)
    plt.close(fig)


def test_importing_diagnose_loads_nothing_heavy():
    heavy = "{'matplotlib', 'pandas', 'scipy.stats'}"
    code = f"import sys; from gplib import diagnose; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_script_needs_only_matplotlib():
    code = """
import sys
sys.modules.update(dict.fromkeys(["IPython", "ipywidgets", "pandas", "pygments", "sklearn"]))
import gplib
diagnosis = gplib.diagnose(gplib.fit(range(9), [0, 2, 1, 4, 3, 3, 6, 5, 8]))
assert "9 observations" in str(diagnosis) and diagnosis.figure().axes
"""
    subprocess.run([sys.executable, "-c", code], check=True)
