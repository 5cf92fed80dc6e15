"""Precision, recall and their harmonic mean."""

Scores = dict[str, float]


def share(part: float, whole: float) -> float:
    """Nothing out of nothing counts as 0, so that no method gains by claiming nothing."""
    return float(part / whole) if whole else 0.0


def with_f1(name: str, precision: float, recall: float) -> Scores:
    f1 = share(2 * precision * recall, precision + recall)
    return {f"{name}.precision": precision, f"{name}.recall": recall, f"{name}.f1": f1}
