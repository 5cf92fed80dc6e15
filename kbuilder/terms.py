"""A model's terms in words, the same for the commands and the explorer."""

from collections.abc import Mapping


def as_sum(terms: Mapping[str, float]) -> str:
    return f"{sum(terms.values()):+.1f} bits: {listed(terms)}" if terms else ""


def listed(terms: Mapping[str, float]) -> str:
    """The strongest first, and without those that round to nothing."""
    kinds = sorted(terms, key=lambda kind: -abs(terms[kind]))
    return ", ".join(f"{kind} {terms[kind]:+.1f}" for kind in kinds if round(terms[kind], 1))
