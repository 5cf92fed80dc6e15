"""Which found event a known one is, from the labelled stories."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from fitting.corpora import REAL, SHORTENED, WRITTEN, Batch, Corpora
from fitting.known_lists import known_list, reports_of
from kbuilder.core.corpus import Reals
from kbuilder.core.fitted import Scorer, as_file
from kbuilder.evaluation.training import Examples, fit_network
from kbuilder.events.dating import date_events
from kbuilder.events.known import Found, event_pairs, report_chances
from kbuilder.events.known_facts import KnownEvent
from kbuilder.events.known_likeness import Likeness
from kbuilder.events.known_reports import Candidates, KnownReports
from kbuilder.events.naming.namer import name_events
from kbuilder.events.naming.reading import Reader
from kbuilder.events.openings import keep_openings
from kbuilder.events.participants import find_participants
from kbuilder.events.roles import find_roles
from kbuilder.pipeline.annotations import read_texts
from kbuilder.types.event_types import type_events

_LISTS = 6  # for each batch
_FOLDS = 3
_LEAST_TARGET = 0.6  # of a match
_OF_REPORTS, _OF_EVENTS = (3, 16, 4_000, 20.0), (6, 12, 3_000, 80.0)


class Case(NamedTuple):
    batch: Batch
    found: Found
    known: list[KnownEvent]
    reports: KnownReports


def fit(corpora: Corpora) -> str:
    batches = [batch for batch in corpora.batches((*REAL, *WRITTEN, *SHORTENED)) if batch.stories]
    return as_file(fit_cases([case_of(batch, found_in(batch), batches) for batch in batches]))


def fit_cases(cases: Sequence[Case]) -> dict[str, Scorer]:
    by_name, chances = _fit_reports(cases, [list(case.reports.candidates()) for case in cases])
    alike = [
        list(Likeness(case.reports, case.found.hierarchy).candidates(own))
        for case, own in zip(cases, chances, strict=True)
    ]
    by_likeness, chances = _fit_reports(cases, alike)
    examples = []
    for case, own in zip(cases, chances, strict=True):
        pairs, features = event_pairs(case.found, case.known, case.reports, own)
        examples.append(Examples.of(features, event_targets(case, pairs)))
    of_events = Scorer({}, fit_network(Examples.joined(examples), *_OF_EVENTS))
    return {"name": by_name, "report": by_likeness, "event": of_events}


def _fit_reports(
    cases: Sequence[Case], candidates: Sequence[list[Candidates]]
) -> tuple[Scorer, list[pl.DataFrame]]:
    """A scorer, and for the next one each case's chances from a scorer that has not seen it."""
    examples = list(map(_report_examples, cases, candidates))
    names = sorted({case.batch.name for case in cases})
    folds = [names.index(case.batch.name) % _FOLDS for case in cases]

    def fitted(without: int | None) -> Scorer:
        own = [one for one, fold in zip(examples, folds, strict=True) if fold != without]
        return Scorer({}, fit_network(Examples.joined(own), *_OF_REPORTS))

    unseen = list(map(fitted, range(_FOLDS)))
    return fitted(None), list(map(report_chances, candidates, (unseen[fold] for fold in folds)))


def found_in(batch: Batch) -> Found:
    corpus, hierarchy = batch.corpus, batch.hierarchy
    texts = keep_openings(read_texts(batch.store, corpus))
    dates, types = date_events(corpus, hierarchy), type_events(batch.types, corpus, hierarchy)
    participants = find_participants(corpus, hierarchy, find_roles(corpus, hierarchy, texts))
    names = name_events(
        corpus, hierarchy, dates, types, participants, Reader(corpus, hierarchy, texts)
    )
    return Found(corpus, hierarchy, dates, types, names)


def case_of(batch: Batch, found: Found, batches: Sequence[Batch]) -> Case:
    others = {n: one for b in batches if b.name != batch.name for n, one in b.stories.items()}
    stories = list(others.values())
    known = [one for n in range(_LISTS) for one in known_list(batch, stories[n % 2 :: 2], str(n))]
    return Case(batch, found, known, KnownReports(batch.corpus, known))


def event_targets(case: Case, pairs: pl.DataFrame) -> Reals:
    """A match is mostly the story, and holds a third of it or some of its largest happening.

    Where a story and its part both do, the one with more of the story's reports counts more.
    """
    labels, stories = case.batch.labels, reports_of(case.batch)
    fits = []
    for number, event in pairs.iter_rows():
        story = stories.get(case.known[number].iri, set())
        reports = {n for n in case.found.hierarchy.articles_of(event) if labels[n].get("event")}
        shared, sizes = story & reports, Counter(labels[n]["event"] for n in story)
        has_core = any(sizes[labels[n]["event"]] == max(sizes.values()) > 1 for n in shared)
        is_match = 2 * len(shared) > len(reports) and (has_core or 3 * len(shared) >= len(story))
        fits.append(len(shared) / (len(reports) + len(story)) if is_match else 0.0)
    fit = pl.col("fit")
    graded = _LEAST_TARGET + (1 - _LEAST_TARGET) * fit / fit.max().over("known")
    target = pl.when(fit > 0).then(graded).otherwise(0.0)
    return pairs.with_columns(fit=pl.Series(fits)).select(target).to_series().to_numpy()


def _report_examples(case: Case, candidates: list[Candidates]) -> Examples:
    """A long story's reports weigh less, so that it does not drown out the short ones."""
    stories, parts = reports_of(case.batch), []
    for known, articles, features in candidates:
        own = [stories.get(case.known[number].iri, ()) for number in known.tolist()]
        targets = [article in story for article, story in zip(articles.tolist(), own, strict=True)]
        weights = np.minimum(1, (10 / np.bincount(known)[known]) ** 0.5)
        parts.append(Examples.of(features, np.array(targets, float), weights))
    return Examples.joined(parts)
