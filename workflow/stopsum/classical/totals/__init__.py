"""The distribution of a sum of a random number of independent magnitudes.

>>> total = total_distribution(Count.poisson(1000), Magnitude.gamma(shape=2, scale=500))
>>> round(total.quantile(0.995), -3)
1102000.0
"""

from stopsum.classical.totals.distribution import Total
from stopsum.classical.totals.lattice import FourierTotal, PanjerTotal
from stopsum.classical.totals.methods import (
    NormalPowerTotal,
    NormalTotal,
    SeriesTotal,
    SimulatedTotal,
)
from stopsum.classical.totals.parts import Count, Magnitude
from stopsum.errors import StopsumError, did_you_mean

__all__ = ["METHODS", "Count", "Magnitude", "Total", "total_distribution"]

METHODS: dict[str, type[Total]] = {
    "fft": FourierTotal,
    "panjer": PanjerTotal,
    "series": SeriesTotal,
    "normal": NormalTotal,
    "normal_power": NormalPowerTotal,
    "simulation": SimulatedTotal,
}


def total_distribution(
    count: Count, magnitude: Magnitude, method: str = "fft", **options: float
) -> Total:
    """The options are `tolerance` for fft and panjer, and `runs` and `seed` for simulation."""
    if method not in METHODS:
        hint = did_you_mean(method, METHODS) or f" There are: {', '.join(METHODS)}."
        raise StopsumError(f"There is no method '{method}'.{hint}")
    return METHODS[method](count, magnitude, **options)
