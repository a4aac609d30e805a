"""The best common factor of signal and noise, which costs no further factorisation to find."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import wrightomega

from gplib import kernels
from gplib.arrays import Array
from gplib.fitting.scales import scalable, scaling_direction
from gplib.kernels.distance import DistanceKernel
from gplib.parameters import Parameter
from gplib.prior import GP
from gplib.rules import LogNormal

_PROPORTIONAL = DistanceKernel, kernels.Linear, kernels.Constant


class Amplitude:
    """log p(y | c²C) = log p(y | C) − ½ rᵀC⁻¹r (c⁻² − 1) − (n − q) log c.

    Adding log c to the coordinates listed in `moved` multiplies C by c². If the model holds its
    signal or its noise fixed, none are listed. `exact` is false if a user's own kernel or
    hyperprior is involved, since the factor found is then only a good guess.
    """

    def __init__(
        self, prior: GP, indices: Sequence[int], free: Sequence[Parameter], limits: Array
    ) -> None:
        noise_scales = any(p.unit == "noise" for p in free) or not np.any(prior.noise_std)
        possible = noise_scales and scalable(prior.kernel)
        self.direction = np.array([*scaling_direction(prior.kernel), True])[indices] & possible
        self.moved = np.flatnonzero(self.direction).tolist()
        self._limits = limits.tolist()
        beliefs = {i: belief for i in self.moved if (belief := free[i].rule.hyperprior)}
        self._normal = {i: b for i, b in beliefs.items() if isinstance(b, LogNormal)}
        known = all(isinstance(leaf, _PROPORTIONAL) for leaf in prior.kernel.leaves)
        self.exact = known and len(self._normal) == len(beliefs)

    def best(self, point: Array, misfit: float, freedom: int) -> tuple[float, int | None]:
        """log c, and the coordinate whose bound holds it back, if one does."""
        if not self.moved or misfit <= 0:
            return 0.0, None
        at = point.tolist()
        log_c, held = self._summit(at, misfit, freedom), None
        for index in self.moved:
            lowest, highest = (limit - at[index] for limit in self._limits[index])
            if not lowest <= log_c <= highest:
                log_c, held = min(max(log_c, lowest), highest), index
        return log_c, held

    def _summit(self, at: list[float], misfit: float, freedom: int) -> float:
        """The root of misfit/c² = a + b log c, which is c² = misfit/(n − q) with no hyperpriors."""
        a = freedom - sum(belief(at[index])[1] for index, belief in self._normal.items())
        if not (b := sum(belief.log_std**-2 for belief in self._normal.values())):
            return 0.5 * math.log(misfit / a)
        # With t = 2(a + b log c)/b this is t + log t = z, whose root is Wright's ω(z).
        log_ratio = math.log(2 * misfit) - math.log(b)
        t = float(wrightomega(log_ratio + 2 * a / b))
        return 0.5 * (log_ratio - math.log(t)) if t > 1 else t / 2 - a / b
