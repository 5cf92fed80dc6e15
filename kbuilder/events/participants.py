"""An event's participants: the entities that most of its reports dwell on.

An entity's salience in an article is the mean of how early it first appears and how often it
appears beside the article's most frequent entity. Its involvement in an event is its mean salience
over the event's reports, with 0 where it is absent. EVIN intersects the reports' entities instead,
which leaves a large event with none.
"""

from itertools import groupby

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.corpus import Corpus, Matrix
from kbuilder.entities.entity import OTHER
from kbuilder.entities.lookalikes import Name
from kbuilder.events.hierarchy import Hierarchy

MAX_PARTICIPANTS = 10
_MIN_INVOLVEMENT = 0.12
_MIN_BESIDE_FIRST = 0.2  # of the first participant's involvement
_HALF_EARLY = 300  # characters into the text
_OTHER_WEIGHT = 0.8  # products, laws and works are less often actors, and more often misread


def find_participants(corpus: Corpus, hierarchy: Hierarchy) -> pl.DataFrame:
    """Rows of event, entity and involvement (0 to 1), each event's best first."""
    salience = _salience(corpus)
    totals, naming = hierarchy.members @ salience, hierarchy.members @ salience.sign()
    totals.sort_indices()
    naming.sort_indices()
    cells = totals.tocoo()
    reports = hierarchy.members.sum(axis=1)[cells.row]
    involvement = pl.col("involvement")
    best = involvement.max().over("event")
    matters = (involvement >= _MIN_INVOLVEMENT) & (involvement >= _MIN_BESIDE_FIRST * best)
    candidates = (
        pl.DataFrame(
            {
                "event": cells.row.astype(np.int64),
                "entity": cells.col.astype(np.int64),
                "involvement": np.round(cells.data / reports, 4),
                # What only one of several reports names is often an aside, or a misreading.
                "confirmed": (naming.data > 1) | (reports < 3),
            }
        )
        .filter((matters & pl.col("confirmed")) | (involvement == best))
        .drop("confirmed")
        .sort("event", "involvement", "entity", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("event") < 2 * MAX_PARTICIPANTS)
    )
    return candidates.filter(pl.Series(_distinct(candidates, corpus.entities), dtype=pl.Boolean))


def _salience(corpus: Corpus) -> Matrix:
    mentions = corpus.mentions
    articles, entities = mentions["article"].to_numpy(), mentions["entity"].to_numpy()
    title_lengths = corpus.articles["title"].str.len_chars().to_numpy().astype(np.int64)
    offset = np.maximum(mentions["positions"].list.first().to_numpy() - title_lengths[articles], 0)
    share = mentions.select(pl.col("count") / pl.col("count").max().over("article"))["count"]
    salience = (_HALF_EARLY / (_HALF_EARLY + offset) + share.to_numpy()) / 2
    weights = np.where((corpus.entities["kind"] == OTHER).to_numpy(), _OTHER_WEIGHT, 1.0)
    shape = (len(corpus), corpus.entities.height)
    return csr_array((salience * weights[entities], (articles, entities)), shape=shape)


def _distinct(candidates: pl.DataFrame, entities: pl.DataFrame) -> list[bool]:
    """Keep each candidate that does not repeat a better one, as Senate does after US Senate."""
    names = [Name.of(*row) for row in entities["name", "kind"].iter_rows()]
    keep = []
    for _, rows in groupby(candidates["event", "entity"].iter_rows(), key=lambda row: row[0]):
        kept: list[Name] = []
        for _, entity in rows:
            name = names[entity]
            is_new = len(kept) < MAX_PARTICIPANTS and not any(map(name.may_be, kept))
            kept += [name] * is_new
            keep.append(is_new)
    return keep
