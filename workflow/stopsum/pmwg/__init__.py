"""Particle Metropolis within Gibbs (Gunawan, Hawkins, Tran, Kohn & Brown, 2020).

`sample` fits a hierarchical model from its log-likelihood alone. See docs/pmwg.md.
"""

from typing import Any

__all__ = ["sample"]


def __getattr__(name: str) -> Any:
    # Late, because reading a study file imports the settings and must not pay for the rest.
    if name != "sample":
        raise AttributeError(name)
    from stopsum.pmwg.api import sample

    return sample
