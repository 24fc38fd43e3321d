"""The shortcuts for a unit's own effect, against SciPy's adaptive integration."""

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.integrate import quad

from stopsum.sums.quadrature import TOLERANCE, WIDEST_POLYNOMIAL, bounded, correction


def exact_log_factor(width2, share):
    """The integral over Laplace's approximation of it, in SDs from the integrand's mode."""
    width, rate = np.sqrt(width2), share / width2

    def height(x):
        return np.exp(rate * (width * x - np.expm1(width * x)) - (1 - share) * x**2 / 2)

    return np.log(quad(height, -200, 12, points=[-12, 0])[0] / np.sqrt(2 * np.pi))


@given(st.floats(0.001, 1.5), st.floats(0.001, 1), st.floats(0.001, 0.999))
def test_the_polynomial_keeps_to_the_tolerance_up_to_its_widest(widest, along, share):
    polynomial, width2 = correction(widest), along * widest
    assume(polynomial is not None)
    x = bounded(width2)
    found = np.polyval([np.polyval(row, share) for row in polynomial], x) * share * x
    assert abs(found - exact_log_factor(width2, share)) < TOLERANCE


def test_no_polynomial_is_offered_past_its_reach():
    assert correction(0.5) is not None and correction(1.01 * WIDEST_POLYNOMIAL) is None
