"""An event's participants: the entities that most of its reports dwell on.

An entity's salience in an article is the mean of how early it first appears and how often it
appears beside the article's most frequent entity. Its involvement in an event is its mean salience
over the event's reports, with 0 where it is absent. EVIN intersects the reports' entities instead,
which leaves a large event with none.

Across a corpus, Senate and US Senate must stay apart. Within an event they are one participant.
"""

from itertools import groupby, starmap
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.core.corpus import Corpus, Matrix
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.entities.entity import OTHER, PERSON, PLACE
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.events.roles import usual_role
from kbuilder.text.english import GENERIC, NAME_SUFFIXES, word_set
from kbuilder.text.folding import is_acronym, name_key

MAX_PARTICIPANTS = 10
_MIN_INVOLVEMENT = 0.12
_MIN_BESIDE_FIRST = 0.2  # of the first participant's involvement
_HALF_EARLY = 300  # characters into the text
_OTHER_WEIGHT = 0.8  # products, laws and works are less often actors, and more often misread

_JOINING = word_set("names", "joining")
_SAME_PLACE = GENERIC - word_set("names", "telling_in_places")


def find_participants(corpus: Corpus, hierarchy: Hierarchy, roles: pl.DataFrame) -> pl.DataFrame:
    """Rows of event, entity, involvement (0 to 1) and the columns of `roles`, asserted first."""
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
        .join(roles, on=("event", "entity"), how="left")
        .with_columns(
            pl.col("asserted").fill_null(False),
            pl.col("role").fill_null(usual_role(pl.lit(corpus.entities["kind"]).gather("entity"))),
        )
        .filter((matters & pl.col("confirmed")) | (involvement == best) | pl.col("asserted"))
        .drop("confirmed")
        .sort("event", "asserted", "involvement", "entity", descending=[False, True, True, False])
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
    used = candidates["entity"].unique()
    written = entities[used]["name", "kind"].iter_rows()
    names = dict(zip(used, starmap(Name.of, written), strict=True))
    keep = []
    for _, rows in groupby(candidates["event", "entity"].iter_rows(), key=itemgetter(0)):
        kept: list[Name] = []
        seen: set[str] = set()  # only names that share a word or their letters can be the same
        for _, entity in rows:
            name = names[entity]
            is_apart = name.letters not in seen and seen.isdisjoint(name.words)
            is_new = len(kept) < MAX_PARTICIPANTS and (is_apart or not any(map(name.may_be, kept)))
            keep.append(is_new)
            if is_new:
                kept.append(name)
                seen.update(name.words, (name.letters,))
    return keep


class Name(NamedTuple):
    key: str
    kind: str
    words: frozenset[str]
    letters: str  # an acronym's own, or a longer name's initials

    @classmethod
    def of(cls, name: str, kind: str) -> Self:
        key = name_key(name.partition(",")[0] if kind == PLACE else name)
        words = [word for word in key.split() if word not in _JOINING]
        letters = key if is_acronym(name) else "".join([word[0] for word in words])
        return cls(key, kind, frozenset(words), letters)

    @property
    def is_fixed(self) -> bool:
        """A country, a state or a well-known body, which is never short for more."""
        return self.key in known_names() or self.key in gazetteer().regions

    def may_be(self, other: "Name") -> bool:
        if self.words.isdisjoint(other.words):
            spelt = self.letters == other.letters and self.letters in (self.key, other.key)
            return spelt and len(self.letters) > 1 and PERSON not in (self.kind, other.kind)
        if self.kind == other.kind == PERSON and _is_nickname(self.key, other.key):
            return True
        short, long = sorted((self, other), key=lambda name: len(name.words))
        extra = long.words - short.words
        if not short.words <= long.words or (extra and short.is_fixed):
            return False
        if short.kind != long.kind:  # a surname or a ship taken for something else
            return long.key.endswith(f" {short.key}") and not gazetteer().is_city(short.key)
        if short.kind == PERSON:  # a son may share all of his father's name
            return len(short.words) == 1 or extra.isdisjoint(NAME_SUFFIXES)
        if short.kind == PLACE:
            return "republic" in extra or extra <= _SAME_PLACE
        return True


def _is_nickname(one: str, other: str) -> bool:
    """Ray Quill and Raymond J. Quill."""
    (short, *short_rest), (long, *long_rest) = sorted((one.split(), other.split()))
    same_surname = short_rest[-1:] == long_rest[-1:]
    return same_surname and short != long and long.startswith(short) and len(long) > len(short) + 1
