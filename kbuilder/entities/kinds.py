"""Whether each name is a person, an organisation, a place, something else, or no name at all.

A fitted network judges each name by its wording and its use. The tagger is by far the costliest
step, so it sees only the names that matter and that the network doubts; the network then judges
those again, with the tagger's verdicts. fitting/name_kinds.py fits it.
"""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

from kbuilder.core.corpus import Integers
from kbuilder.core.fitted import Features, Network
from kbuilder.core.frames import among, beside, mapped
from kbuilder.core.workers import distributed, in_threads
from kbuilder.entities.census import CONTEXTS, CONTEXTS_OF_A_SETTING, Census
from kbuilder.entities.dictionary import classes_of
from kbuilder.entities.entity import KINDS, ORGANISATION, PERSON, PLACE
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.kind_features import (
    NO_NAME,
    OUTCOMES,
    Table,
    among_other_names,
    name_features,
    verdict_features,
    wording_features,
)
from kbuilder.entities.known_names import known_names
from kbuilder.entities.spelling import first_word, has_word, is_initials, is_phrase, last_word
from kbuilder.entities.spotting import PLACED, SPORTING
from kbuilder.entities.tagger.model import Context, Verdict
from kbuilder.entities.wording import log_chances, terms_of
from kbuilder.resources import WEIGHTS
from kbuilder.text.english import GENERIC, HEADS, PLACE_HEADS

Tag = Callable[[Sequence[Context]], Iterable[Verdict]]

NETWORKS = WEIGHTS / "name_kinds.json"

# The tagger all but never overturns a kind whose chance of a mistake is below this.
_NO_DOUBT = 0.2
# The samples that the tagger has seen after each round, if a name's articles times its doubt beyond
# that are above the limit
_ROUNDS = ((1, 1.4), (3, 3.0), (CONTEXTS, 7.0))
_CARE = {1: 60, 2: 4, 5: 0.85}  # by `Census.enough`: a small store has time for smaller doubts
_BELIEVED = 0.6  # the probability that a kind needs if the tagger has not seen the name
_SECOND_KIND = 65  # percent
_HOPELESS = 20  # percent in its first context, below which a second kind is not asked about again
_KEY, _KIND, _ARTICLES = pl.col("key"), pl.col("kind"), pl.col("articles")


class _Judged(NamedTuple):
    """Names, before the tagger has seen any."""

    names: pl.DataFrame
    samples: pl.DataFrame  # each with the `row` of its name
    features: dict[str, Table]
    chances: Table


def find_kinds(census: Census, given: pl.DataFrame, common: Collection[str], tag: Tag) -> pl.Series:
    """By name of the census, or null. Those of a frame[key, kind] are not judged again."""
    names = census.names.hstack(among_other_names(census))
    kinds = beside(names["key"], given)["kind"].fill_null(evident_kinds(names))
    # Whole names go first: their surnames and acronyms then need no verdict.
    kinds = _with_judged(names.with_columns(kind=kinds), is_phrase(_KEY), census, common, tag)
    names = names.with_columns(kind=kinds)
    return _with_judged(names, ~is_phrase(_KEY) & _stands_alone(names, census), census, common, tag)


def evident_kinds(names: pl.DataFrame) -> pl.Series:
    fixed = {key: known.kind for key, known in known_names().items()}
    fixed |= dict.fromkeys(gazetteer().regions, PLACE)
    first, titled = first_word(_KEY), pl.col("titled")
    is_numbered = among(first, GENERIC) & (_KEY.str.len_chars() == first.str.len_chars() + 2)
    # Essex County, even where it hires and sues
    is_an_area = (_KEY.str.count_matches(" ", literal=True) == 1) & among(
        last_word(_KEY), PLACE_HEADS
    )
    is_place = among(_KEY, gazetteer().famous) & (titled * 4 < _ARTICLES)
    is_place |= is_an_area & (pl.col("sure") > 2 * (pl.col("sporting") + titled))
    kind = pl.coalesce(
        _KEY.replace_strict(fixed, default=None),
        pl.when(among(_KEY, GENERIC) | is_numbered).then(pl.lit(NO_NAME)),  # Group H
        pl.when(is_place).then(pl.lit(PLACE)),
    )
    return names.select(kind=kind).to_series()


def _stands_alone(names: pl.DataFrame, census: Census) -> pl.Expr:
    """Whether a word has uses that no longer name in the same article accounts for."""
    longer = census.longer.hstack(beside(census.longer["longer"], names["key", "kind"]))
    accounts = (_KIND == PERSON) | ((_KIND != NO_NAME) & ~has_word(pl.col("longer"), _KEY))
    accounted = longer.filter(accounts).group_by("key").agg(pl.col("uses").sum())
    return pl.col("wanted") | (beside(names["key"], accounted)["uses"].fill_null(0) < _ARTICLES)


def _with_judged(
    names: pl.DataFrame, is_due: pl.Expr, census: Census, common: Collection[str], tag: Tag
) -> pl.Series:
    due = names.select("part", at=pl.int_range(pl.len()), is_due=is_due & _KIND.is_null())
    tasks = (
        (names[own["at"]].with_columns(own["at"]), census.samples[own["part"][0]], common)
        for own in due.filter("is_due").partition_by("part")
    )
    found = [pl.DataFrame(schema={"at": pl.Int64, "kind": pl.String})]
    for judged in distributed(_judged, tasks, in_threads):
        found.append(judged.names.select("at", kind=_decided(judged, census.enough, tag)))
    return names["kind"].fill_null(beside(due["at"], pl.concat(found))["kind"])


def with_samples(names: pl.DataFrame, samples: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The names with their best `sample`'s spelling, and their samples with each name's `row`."""
    rows = names.select("key").with_row_index("row")
    own = samples.filter(pl.col("rank") < CONTEXTS).join(rows, on="key").sort("row", "rank")
    return names.with_columns(sample=own.filter(rank=0)["spelling"]), own


def _judged(names: pl.DataFrame, samples: pl.DataFrame, common: Collection[str]) -> _Judged:
    names, samples = with_samples(names, samples)
    features = name_features(names, common) | wording_features(
        log_chances(terms_of(names, samples))
    )
    unseen = np.zeros((names.height, len(KINDS)), np.int64), np.zeros(names.height, np.int64)
    return _Judged(names, samples, features, _chances(features | verdict_features(*unseen)))


def _decided(judged: _Judged, enough: int, tag: Tag) -> pl.Series:
    names, samples, chances = judged.names, judged.samples, judged.chances.copy()
    matters = (names["wanted"] | (names["weight"] >= enough)).to_numpy()
    stakes, care = matters * names["articles"].to_numpy(), _CARE.get(enough, 1)
    sums, counts = np.zeros((names.height, len(KINDS)), np.int64), np.zeros(names.height, np.int64)
    owners, ranks = samples["row"].to_numpy(), samples["rank"].to_numpy()
    for seen, doubt in _ROUNDS:
        is_doubted = stakes * (care * (1 - chances.max(axis=1)) - _NO_DOUBT) > doubt
        is_asked = is_doubted[owners] & (ranks >= counts[owners]) & (ranks < seen)
        if len(rows := np.unique(owners[is_asked])):
            np.add.at(sums, owners[is_asked], verdicts_on(samples.filter(is_asked), tag))
            np.add.at(counts, owners[is_asked], 1)
            own = {name: one[rows] for name, one in judged.features.items()}
            chances[rows] = _chances(own | verdict_features(sums[rows], counts[rows]))
    kinds = pl.Series(OUTCOMES).gather(chances.argmax(axis=1))
    # A rare name that is refused stays open, for an ingest that shows more of it.
    is_believed = (kinds != NO_NAME).to_numpy() & (chances.max(axis=1) >= _BELIEVED)
    return kinds.set(pl.Series(~(matters | is_believed)), None)


def verdicts_on(samples: pl.DataFrame, tag: Tag) -> Integers:
    """Samples × KINDS."""
    contexts = list(map(Context._make, samples["before", "spelling", "after"].rows()))
    return np.array(list(tag(contexts)) if contexts else [], np.int64).reshape(-1, len(KINDS))


def second_kinds(names: pl.DataFrame, census: Census, tag: Tag) -> pl.DataFrame:
    """The places that in reports of sport are teams, and the bodies that after "in" are places.

    `names` are some of the census's, with their `kind`. The result is a frame[key, second].
    """
    fixed = [*gazetteer().regions, *(k for k, one in known_names().items() if one.kind == PLACE)]
    names = names.filter(pl.col("weight") >= census.enough, ~among(_KEY, fixed))
    is_bare = (_KEY.str.count_matches(" ", literal=True) < 2) & ~among(last_word(_KEY), HEADS)
    is_sporting = is_bare & (pl.col("sporting") > 0)
    bodies = names.filter(
        _KIND == ORGANISATION, pl.col("placed") > 0, ~is_initials(pl.col("spelling"))
    )
    is_listed = mapped(bodies["key"], lambda key: "Place" in classes_of(key), pl.Boolean)
    doubted = pl.concat(
        some.select("key", "part", second=pl.lit(kind), setting=pl.lit(setting), least=least)
        for some, kind, setting, least in (
            (
                names.filter(_KIND == PLACE, is_sporting),
                ORGANISATION,
                SPORTING,
                min(census.enough, 2),
            ),
            (bodies.filter(is_sporting | is_listed), PLACE, PLACED, 1),
        )
    )
    found, share = [doubted.select("key", "second").clear()], pl.col("share")
    for own in doubted.partition_by("part"):
        samples = census.samples[own["part"][0]].join(own, on=["key", "setting"])
        samples = samples.filter(pl.col("rank_in_setting") < CONTEXTS_OF_A_SETTING)
        samples = samples.filter(pl.len().over("key") >= pl.col("least"))
        first = _with_shares(samples.filter(rank_in_setting=0), tag).filter(share >= _HOPELESS)
        others = samples.filter(pl.col("rank_in_setting") > 0, among(_KEY, first["key"]))
        both = pl.concat([first, _with_shares(others, tag)])
        means = both.group_by("key", "second").agg(share.mean())
        found.append(means.filter(share >= _SECOND_KIND).drop("share"))
    return pl.concat(found)


def _with_shares(samples: pl.DataFrame, tag: Tag) -> pl.DataFrame:
    """With the percentage that the tagger gives each one's `second` kind."""
    columns = np.array(list(map(KINDS.index, samples["second"])), np.int64)
    return samples.with_columns(share=verdicts_on(samples, tag)[np.arange(samples.height), columns])


def _chances(features: Features) -> Table:
    return chances_by(_networks(), features)


def chances_by(networks: Sequence[Network], features: Features) -> Table:
    """There is one network for each of OUTCOMES."""
    each = expit(np.column_stack([network(features) for network in networks]))
    return np.asarray(each / each.sum(axis=1, keepdims=True))


@cache
def _networks() -> list[Network]:
    return list(map(Network.from_json, json.loads(NETWORKS.read_bytes())))
