"""Which found events are events of a user's list.

Three fitted scorers judge in turn:

- `name`: whether an article reports a known event, by its name, date, places and participants.
- `report`: the same, also by the article's likeness to those found, so it need not have the name.
- `event`: whether most of a found event's reports are about the known one, and it holds enough of
  them, beside its rivals. So a story, one of its parts, or neither may be the match.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import expit

from kbuilder.core.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.core.fitted import Features, Scorer, shipped
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.events.known_facts import KnownEvent
from kbuilder.events.known_likeness import Likeness
from kbuilder.events.known_reports import Candidates, KnownReports, NameUses
from kbuilder.events.known_terms import Sort, terms_of
from kbuilder.types.head_words import synset_of
from kbuilder.types.wordnet import ROOT, taxonomy

SURE = 0.8  # the probability from which a match is asserted

_LEAST_CHANCE = 0.03  # of an article that counts
_LEAST_FIT = 0.04  # of a pair that is judged


class Found(NamedTuple):
    """The events of a build."""

    corpus: Corpus
    hierarchy: Hierarchy
    dates: pl.DataFrame  # as `date_events` gives them
    types: pl.DataFrame  # event, type, score
    names: Sequence[str]


class Match(NamedTuple):
    event: int
    known: KnownEvent
    probability: float


def likely_matches(
    found: Found, known: Sequence[KnownEvent], scorers: Mapping[str, Scorer] | None = None
) -> list[Match]:
    """Each known event's likeliest match if that is sure, the likeliest of all first."""
    scorers, reports = scorers or shipped("known"), KnownReports(found.corpus, known)
    chances = report_chances(reports.candidates(), scorers["name"])
    alike = Likeness(reports, found.hierarchy).candidates(chances)
    chances = report_chances(alike, scorers["report"])
    pairs, features = event_pairs(found, known, reports, chances)
    if pairs.is_empty():
        return []
    members = found.hierarchy.members
    judged = pairs.with_columns(probability=expit(scorers["event"](features)))
    matches = [
        Match(event, known[number], probability)
        for event, number, probability in judged["event", "known", "probability"].iter_rows()
        if probability >= SURE
    ]

    def order(match: Match) -> tuple[float, str, int, str]:
        first_report = members.indices[members.indptr[match.event]]
        return -match.probability, match.known.name, first_report, match.known.iri

    best: dict[tuple[str, str], Match] = {}
    for match in sorted(matches, key=order):
        best.setdefault((match.known.list, match.known.iri), match)
    return list(best.values())


def share_out(
    wanted: Iterable[tuple[int, KnownEvent]], taken: Collection[str] = ()
) -> dict[int, list[KnownEvent]]:
    """By event. An IRI goes to the first that wants it, and an event gets one from each list."""
    given: dict[int, list[KnownEvent]] = {}
    gone = set(taken)
    for event, known in wanted:
        if known.iri not in gone and all(one.list != known.list for one in given.get(event, ())):
            given.setdefault(event, []).append(known)
            gone.add(known.iri)
    return given


def report_chances(candidates: Iterable[Candidates], scorer: Scorer) -> pl.DataFrame:
    """Frame[known, article, chance], by the name that gives the highest."""
    rows = [pl.DataFrame(schema={"known": pl.Int64, "article": pl.Int64, "chance": pl.Float64})]
    for known, article, features in candidates:
        batch = pl.DataFrame(
            [known, article, expit(scorer(features))], rows[0].schema, orient="col"
        )
        rows.append(batch.filter(pl.col("chance") >= _LEAST_CHANCE))
    return pl.concat(rows).group_by("known", "article").max().sort("known", "article")


def event_pairs(
    found: Found, known: Sequence[KnownEvent], reports: KnownReports, chances: pl.DataFrame
) -> tuple[pl.DataFrame, Features]:
    """Frame[known, event] of the pairs worth judging, and their features."""
    hierarchy, dates = found.hierarchy, found.dates
    lists = pl.Series([one.list for one in known], dtype=pl.String)
    pairs = _fits(hierarchy, chances).with_columns(list=pl.lit(lists).gather("known"))
    if pairs.is_empty():
        return pairs, {}
    number, event = pairs["known"].to_numpy(), pairs["event"].to_numpy()
    first, last, start = (
        dates[column].to_physical().to_numpy()[event]
        for column in ("first_report", "last_report", "start_date")
    )
    times, fit = reports.times, pl.col("fit")
    of_chances: dict[str, pl.Expr | str] = {
        "reports: mean chance": pl.col("mass") / pl.col("size"),
        "reports: best chance": "best",
        "reports: share with a chance": pl.col("count") / pl.col("size"),
        "reports: mean chance by part": pl.col("spread") / pl.col("size"),
        "level: share of all its reports": pl.col("mass") / pl.col("total"),
        "level: all its reports": pl.col("total").log(),
        "level: fit": fit,
        "level: fit of the best event": fit.max().over("known"),
        "level: lead over other events": _lead(fit, "known"),
        "level: fit of the story above": "above",
        "level: fit of the best part": "below",
        "rivals: lead over other known events": _lead(fit, "event", "list"),
        "rivals: best chance elsewhere": pl.col("best").max().over("known") - pl.col("best"),
        "event: reports": pl.col("size").log(),
        "event: one report": pl.col("size") == 1,
    }
    return pairs["known", "event"], {
        **{column.name: column.to_numpy() for column in pairs.select(**of_chances)},
        "event: has parts": hierarchy.is_whole[event],
        "event: is a part": hierarchy.parent[event] != NO_PARENT,
        "event: confidence": hierarchy.confidence[event],
        "event: days reported": np.log1p(last - first),
        **times.features(number, first, "first reported"),
        **times.features(number, start, "begun"),
        "date: last reported before it": np.log1p(np.fmax(times.first[number] - last, 0)),
        "date: asserted": dates["date_asserted"].to_numpy()[event],
        "date: none": np.isnan(times.first[number]),
        "date: vagueness": np.log1p(np.nan_to_num(times.begun - times.first))[number],
        **_name_features(found, known, reports, number, event),
        **_type_features(found.types, known, number, event),
    }


def _fits(hierarchy: Hierarchy, chances: pl.DataFrame) -> pl.DataFrame:
    """By pair: sums of the chances, and `fit`, the F1 of the event's reports that they expect."""
    events, articles = hierarchy.members.tocoo().coords
    members = pl.DataFrame({"event": events, "article": articles}).cast(pl.Int64)
    # In whole thousandths, which add up to the same in any order
    chance, leaf = (pl.col("chance") * 1000).cast(pl.Int64), pl.col("leaf")
    own_reports = pl.Series(np.bincount(hierarchy.event_of))
    rows = chances.with_columns(chance, leaf=pl.lit(hierarchy.event_of).gather("article"))
    rows = rows.with_columns(
        total=pl.col("chance").sum().over("known") / 1000,
        spread=pl.col("chance").max().over("known", "leaf")
        * pl.lit(own_reports).gather(leaf)
        * pl.struct("known", "leaf").is_first_distinct(),
    )
    pairs = (
        rows.join(members, on="article")
        .group_by("known", "event")
        .agg(
            pl.col("total").first(),
            pl.col("spread").sum() / 1000,
            mass=pl.col("chance").sum() / 1000,
            best=pl.col("chance").max() / 1000,
            count=pl.len(),
        )
        .with_columns(
            size=pl.lit(np.diff(hierarchy.members.indptr)).gather("event"),
            parent=pl.lit(hierarchy.parent).gather("event"),
        )
        .with_columns(fit=2 * pl.col("mass") / (pl.col("size") + pl.col("total")))
    )
    above = pairs.select("known", parent="event", above="fit")
    below = pairs.group_by("known", event="parent").agg(below=pl.col("fit").max())
    return (
        pairs.filter(pl.col("fit") >= _LEAST_FIT)
        .join(above, on=["known", "parent"], how="left")
        .join(below, on=["known", "event"], how="left")
        .fill_null(0)
        .sort("known", "event")
    )


def _lead(value: pl.Expr, *among: str) -> pl.Expr:
    """How far each value is above the best of the others."""
    best, second = value.max(), pl.when(pl.len() > 1).then(value.top_k(2).min()).otherwise(0)
    return value - pl.when(value < best.over(among)).then(best.over(among)).otherwise(
        second.over(among)
    )


def _name_features(
    found: Found,
    known: Sequence[KnownEvent],
    reports: KnownReports,
    number: Integers,
    event: Integers,
) -> Features:
    """Of the known event's main name, or where that has no term, its first that has."""
    terms, members = reports.terms, found.hierarchy.members
    usable = reports.named["name"].unique().sort().to_numpy()
    uses = NameUses(reports.named, usable[np.searchsorted(reports.owner[usable], number)])
    events, row = np.unique(event, return_inverse=True)
    means = csr_array(members[events] / members[events].sum(axis=1)[:, None])

    def shares(matrix: Matrix) -> Reals:
        return uses.look_up(csr_array(means @ matrix).sorted_indices(), row)

    anywhere, in_titles = shares(terms.counts.sign()), shares(terms.title)
    own = {one: {term for term, _ in terms_of(found.names[one])} for one in events.tolist()}
    names = [(known[one].name, *known[one].variants) for one in number]
    lacking = {
        f"name: {sort.name.lower()} words lacking": uses.total(
            uses.weight * (uses.sort == sort) * (anywhere == 0)
        )
        for sort in Sort
    }
    return {
        **lacking,
        "name: in the reports": uses.share(anywhere),
        "name: in the titles": uses.share(in_titles),
        "name: in some title": uses.share(np.sign(in_titles)),
        "name: its least reported word": -uses.most(-anywhere),
        "name: like the event's own": np.array(
            [
                max(_dice(own[one], {term for term, _ in terms_of(name)}) for name in theirs)
                for one, theirs in zip(event.tolist(), names, strict=True)
            ]
        ),
    }


def _dice(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / max(len(first) + len(second), 1)


def _type_features(
    types: pl.DataFrame, known: Sequence[KnownEvent], number: Integers, event: Integers
) -> Features:
    scores: dict[int, list[tuple[str, float]]] = {}
    for one, type, score in types.filter(pl.col("type") != ROOT)["event", "type", "score"].rows():
        scores.setdefault(one, []).append((type, score))
    rows = []
    for one, own in zip((known[n] for n in number), event.tolist(), strict=True):
        kin = [_kin(name) for name in (one.name, *one.facts.types)]
        shared, other = [0.0], [0.0]
        for type, score in scores.get(own, ()) if any(kin) else ():
            (shared if any(type in types for types in kin) else other).append(score)
        rows.append((max(shared), max(other)))
    return dict(zip(("type: shared", "type: another"), np.array(rows).T, strict=True))


@lru_cache(maxsize=1 << 12)
def _kin(name: str) -> set[str]:
    """The type that a name's head word gives, with its parents and all that are narrower."""
    type = synset_of(name)
    return taxonomy().below([type]) | set(taxonomy().synsets[type].parents) if type else set()
