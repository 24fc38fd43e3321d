"""Reference values of equation 1, and what section 1.2 says of the ways to compute it."""

from collections.abc import Iterator

from stopsum.classical.totals import Count, Magnitude, total_distribution
from stopsum.classical.totals.methods import SeriesTotal
from stopsum.reproduce.result import Result, claim, judged, near

GAMMA = Magnitude.gamma(shape=2, scale=500)
# By the mean of a Poisson count: the 99.5% quantile, and the mean beyond it.
REFERENCE = {1000: (1_101_629, 1_114_474), 0.05: (1984.95, 2619.87)}


def results() -> Iterator[Result]:
    for mean, expected in REFERENCE.items():
        for method in ("fft", "panjer", "series"):
            total = total_distribution(Count.poisson(mean), GAMMA, method)
            found = {"99.5% quantile": total.quantile(0.995), "tail mean": total.tail_mean(0.995)}
            for (name, ours), value in zip(found.items(), expected, strict=True):
                what, wanted = f"Mean count {mean:g}, {method}: {name}", f"{value:,} within 0.1%"
                yield judged(what, wanted, f"{ours:,.2f}", abs(ours / value - 1) <= 1e-3)
    large, small = (total_distribution(Count.poisson(mean), GAMMA) for mean in REFERENCE)
    yield near("Mean count 1000: mean", large.mean, 1_000_000, 0.005)
    yield near("Mean count 1000: SD", large.sd, 38_729.83, 0.005)
    yield near("Mean count 0.05: mean", small.mean, 50, 0.005)
    yield near("Mean count 0.05: P(0)", small.cdf(0), 0.951229, 5e-7)
    density = SeriesTotal(Count.poisson(60), Magnitude.gamma(4, 62.5)).log_density(15_000)
    yield near("Mean count 60, gamma(4, 62.5): log density at 15,000", density, -8.60102, 5e-6)

    count, levels = Count.negative_binomial(10, 10), [0.05, 0.5, 0.995]

    def gap(count: Count, magnitude: Magnitude, method: str) -> float:
        ours, exact = (total_distribution(count, magnitude, m) for m in (method, "series"))
        above = [p for p in levels if p > count.zero]
        return abs(ours.quantile(above) / exact.quantile(above) - 1).max()

    for name, magnitude in {
        "gamma": GAMMA,
        "inverse Gaussian": Magnitude.inverse_gaussian(1000, 4000),
    }.items():
        apart = gap(count, magnitude, "fft")
        yield claim(
            f"A sum of n {name} magnitudes is {name}",
            f"quantiles {apart:.4%} apart",
            apart < 1e-3,
            "The series that assumes so is within 0.1% of the FFT, which does not.",
        )
    for method in ("normal", "normal_power"):
        gaps = {mean: gap(Count.poisson(mean), GAMMA, method) for mean in (0.05, 1, 5, 1000)}
        yield claim(
            f"The {method.replace('_', '-')} approximation is inaccurate for small samples",
            "; ".join(f"{apart:.1%} at a mean count of {mean:g}" for mean, apart in gaps.items()),
            gaps[1] > 0.01 > gaps[1000],
            "The worst of three quantiles is over 1% off at one event a unit, and not at 1000.",
        )
    yield Result(
        "The recursion usually takes longer than simulation, and the FFT suits few parameters",
        "stated in words",
        "",
        "not checkable",
        "The paper names no problem, grid or accuracy for either.",
    )
