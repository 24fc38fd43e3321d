"""What the benchmarks share: the clock, repeats, and the tables that they fill."""

import resource
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from stopsum.core.wording import number

SEED = 2027  # of the simulated data; no test or bundled study uses it

Cells = dict[str, str]  # one row of a table, by heading
DISAGREE = "**they disagree**"


@dataclass(frozen=True)
class Effort:
    repeats: int
    quick: bool  # tiny sizes, to try the set-up

    def size[T](self, usual: T, tiny: T) -> T:
        return tiny if self.quick else usual


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    """The result, and the CPU seconds of this process and its children."""

    def clock() -> float:
        whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        return sum(usage.ru_utime + usage.ru_stime for usage in map(resource.getrusage, whose))

    start = clock()
    result = work()
    return result, clock() - start


def spread(values: Sequence[float] | np.ndarray) -> str:
    """The median, and the range over the repeats."""
    ends = f" ({number(min(values))} to {number(max(values))})" * (len(values) > 1)
    return number(float(np.median(values))) + ends


def verdict(target: str, is_met: bool | np.bool_) -> str:
    return target if is_met else f"{target}, **missed**"


def race(
    work: str,
    peer: str,
    ours: Sequence[float],
    theirs: Sequence[float],
    target: float,
    agreement: str,
    agrees: bool | np.bool_,
) -> Cells:
    """From each repeat's rates, of which the higher is faster."""
    ratios = np.divide(ours, theirs)
    return {
        "Work": work,
        "Peer": peer,
        "stopsum": spread(ours),
        "The peer": spread(theirs),
        "Ratio": spread(ratios),
        "Target": verdict(f"{target:g}", np.median(ratios) >= target),
        "Answers": agreement if agrees else f"{DISAGREE}: {agreement}",
    }
