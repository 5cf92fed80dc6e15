"""Events, super-events and chains against `event` and `story` labels."""

import numpy as np
import polars as pl

from kbuilder.corpus import Integers
from kbuilder.evaluation.chaining import score_chaining
from kbuilder.evaluation.found import Found
from kbuilder.evaluation.grouping import score_grouping
from kbuilder.evaluation.ratios import Scores


def score_structure(found: Found, labels: pl.DataFrame) -> Scores:
    """`labels` has a row for each article of `found`: published, and event and story or null."""
    scores: Scores = {}
    articles, events = labelled(labels["event"])
    if len(articles):
        scores |= score_grouping("event", found.event_of[articles], events)
    articles, stories = labelled(labels["story"])
    if len(articles):
        days = labels["published"].to_physical().to_numpy().astype(np.int64)
        scores |= score_grouping("story", found.root_of[articles], stories)
        scores |= score_chaining(found, articles, stories, days[articles])
    return scores


def labelled(names: pl.Series) -> tuple[Integers, Integers]:
    """The articles that have a label, and their labels as numbers."""
    numbers = names.drop_nulls().rank("dense").to_numpy().astype(np.int64) - 1
    return np.flatnonzero(names.is_not_null().to_numpy()), numbers
