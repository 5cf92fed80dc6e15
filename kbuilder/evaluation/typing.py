"""How well ranked types agree with labelled ones (Kuzey, Vreeken and Weikum, 2014, section 7.2.1).

For each article and its event's first k types: a hit if any is right; precision, the right ones
over k; recall, the share of its labels that one of them meets. Each is averaged over articles.
"""

from collections.abc import Sequence, Set
from statistics import fmean

from kbuilder.evaluation.ratios import Scores, with_f1

DEPTHS = (1, 3, 5)


def score_typing(ranked: Sequence[Sequence[Set[str]]], labels: Sequence[Set[str]]) -> Scores:
    """By article: its types, best first, each as the labels that it meets; and its labels."""
    scores: Scores = {}
    for depth in DEPTHS:
        met = [
            [kind & wanted for kind in kinds[:depth]]
            for kinds, wanted in zip(ranked, labels, strict=True)
        ]
        scores |= with_f1(
            f"type.at{depth}",
            fmean(sum(map(bool, kinds)) / depth for kinds in met),
            fmean(
                len(set().union(*kinds)) / len(wanted)
                for kinds, wanted in zip(met, labels, strict=True)
            ),
        )
        scores[f"type.at{depth}.hit"] = fmean(map(any, met))
    return scores
