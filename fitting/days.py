"""The days of reports and of events, from the fact sheets, and the starts of labelled stories."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from fitting.corpora import LABELS, Batch, Corpora
from kbuilder.core.corpus import Reals
from kbuilder.core.fitted import Scorer, as_file
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.evaluation.training import Size, fit_scorer, joined
from kbuilder.events.dating.candidates import Candidates
from kbuilder.events.dating.happenings import event_candidates, event_starts, own_reports
from kbuilder.events.dating.reports import read_cues, report_candidates
from kbuilder.events.dating.stories import story_candidates, story_members, story_starts
from kbuilder.events.dating.wording import STAGES, wording

_FOLDS = 3
_MOST_ALIKE = 4  # reports of one event, or of one stage of a story
_REPORT, _STAGE, _EVENT = (4, 12, 2_500, 20.0), (1, 3, 500, 5.0), (3, 6, 1_500, 10.0)
_STORY, _TRUST = (8, 10, 1_200, 25.0), (4, 4, 600, 8.0)
_NO_DAY = str(date.min)  # for an essay, say, where every candidate is wrong
_EPOCH = date(1970, 1, 1)

Test = Callable[[date, str], float]  # of a day against a labelled start; NaN if it cannot tell


class Labelled(NamedTuple):
    candidates: Candidates
    targets: Reals


class Dated(NamedTuple):
    candidates: Candidates
    starts: Mapping[int, str]  # by event, where labelled: a day, a month or a year

    def by(self, is_right: Test) -> Labelled:
        days = self.candidates.rows.select("event", pl.col("day").cast(pl.Date)).rows()
        targets = [is_right(day, self.starts[n]) if n in self.starts else np.nan for n, day in days]
        return Labelled(self.candidates, np.array(targets, float))


class Crossed(NamedTuple):
    whole: Scorer
    parts: list[Scorer]

    def without(self, batch: int) -> Scorer:
        return self.parts[batch % _FOLDS]


def fit(corpora: Corpora) -> str:
    return as_file(fit_batches(list(corpora.batches())))


def fit_batches(batches: Sequence[Batch]) -> dict[str, Scorer]:
    """A later scorer has to see scores of batches that the earlier ones were not fitted on."""
    cues = [read_cues(batch.corpus) for batch in batches]
    days = [report_candidates(b.corpus, own) for b, own in zip(batches, cues, strict=True)]
    reports = _crossed([[_of_reports(*own)] for own in zip(batches, days, strict=True)], _REPORT)
    stages = {name: _crossed([[_of_stage(b, name)] for b in batches], _STAGE) for name in STAGES}
    scorers = {"report": reports.whole} | {name: own.whole for name, own in stages.items()}

    def events(n: int, hierarchy: Hierarchy) -> Candidates:
        own = own_reports(batches[n].corpus, hierarchy, cues[n])
        return event_candidates(own, days[n].rows, days[n].chances(reports.without(n)))

    def stories(n: int) -> Iterator[Dated]:
        unseen = {name: own.without(n) for name, own in stages.items()}
        for hierarchy in (batches[n].hierarchy, _as_labelled(batches[n])):
            if hierarchy.is_whole.any():
                parts = event_starts(events(n, hierarchy), hierarchy, scorers)
                members = story_members(hierarchy)
                own = story_candidates(batches[n].corpus, members, cues[n], parts, unseen)
                yield Dated(own, _starts(batches[n], hierarchy))

    dated = [Dated(events(n, b.hierarchy), _days(b)) for n, b in enumerate(batches)]
    scorers["day of an event"] = _fitted([own.by(_is_the_day) for own in dated], _EVENT)
    scorers["month of an event"] = _fitted([own.by(_is_the_month) for own in dated], _EVENT)

    by_batch = [list(stories(n)) for n in range(len(batches))]
    choosers = _crossed([[own.by(_merit) for own in batch] for batch in by_batch], _STORY)
    dated = [
        Dated(story_starts(own.candidates, choosers.without(n)), own.starts)
        for n, batch in enumerate(by_batch)
        for own in batch
    ]
    return scorers | {
        "story": choosers.whole,
        "day of a story": _fitted([own.by(_is_near) for own in dated], _TRUST),
        "month of a story": _fitted([own.by(_is_the_month) for own in dated], _TRUST),
    }


def _crossed(by_batch: Sequence[Sequence[Labelled]], size: Size) -> Crossed:
    whole, *parts = (
        _fitted([one for n, own in enumerate(by_batch) if n % _FOLDS != fold for one in own], size)
        for fold in range(-1, _FOLDS)
    )
    return Crossed(whole, parts)


def _fitted(examples: Sequence[Labelled], size: Size) -> Scorer:
    candidates = [one.candidates for one in examples]
    targets = np.concatenate([one.targets for one in examples])
    features = joined([one.features for one in candidates])
    counts = [one.rows.height for one in candidates]
    uses = [
        one.uses.with_columns(pl.col("row") + sum(counts[:n]))
        for n, one in enumerate(candidates)
        if one.uses is not None
    ]
    batches = np.repeat(np.arange(len(counts)), counts)
    return fit_scorer(features, targets, pl.concat(uses) if uses else None, batches, size)


def _number(day: str) -> int:
    return (date.fromisoformat(day) - _EPOCH).days


def _of_reports(batch: Batch, days: Candidates) -> Labelled:
    """The first reports of an event share the day on its sheet."""
    sheets = {one["event"]: one["day"] for one in batch.labels if one.get("day") and "event" in one}
    truth, seen = np.full(len(batch.labels), np.nan), Counter[str]()
    for article, label in enumerate(batch.labels):
        event = label.get("event", "")
        seen[event] += 1
        if (
            day := label.get("day")
            or _late_days().get(label["id"])
            or (seen[event] <= _MOST_ALIKE and sheets.get(event))
        ):
            truth[article] = _number(day)
    truth = truth[days.rows["article"].to_numpy()]
    return Labelled(days, np.where(np.isnan(truth), np.nan, days.rows["day"].to_numpy() == truth))


def _days(batch: Batch) -> dict[int, str]:
    """By event: the day of its first report's news."""
    events, firsts = np.unique(batch.hierarchy.event_of, return_index=True)
    late = (_late_days().get(batch.labels[article]["id"]) for article in firsts)
    days = {event: day for event, day in zip(events.tolist(), late, strict=True) if day}
    return days | {event: sheet["day"] for event, sheet in batch.sheets().items() if sheet["day"]}


@cache
def _late_days() -> dict[str, str]:
    """By id, for reports that open with a day well in the past: the sheets have few of them."""
    labels = map(json.loads, (LABELS / "days.jsonl").read_bytes().splitlines())
    return {label["id"]: label["day"] or _NO_DAY for label in labels}


def _of_stage(batch: Batch, stage: str) -> Labelled:
    """Whether a report came before its story began, just then, or afterwards."""
    articles, stages, seen = [], [], Counter[tuple[str, str]]()
    for article, label in enumerate(batch.labels):
        story = label.get("story")
        if story and (start := batch.stories.get(story, {}).get("start")):
            delay = batch.corpus.days[article] - _number(f"{start}-01-01"[:10])
            if len(start) < 10 and delay < (31 if len(start) == 7 else 366):
                continue
            own = "preview" if delay < 0 else "onset" if delay <= 2 else "sequel"
            seen[story, own] += 1
            if seen[story, own] <= _MOST_ALIKE:
                articles.append(article)
                stages.append(own == stage)
    return Labelled(wording(batch.corpus, np.array(articles, np.int64)), np.array(stages, float))


def _as_labelled(batch: Batch) -> Hierarchy:
    """The labelled events and stories, which include many that grouping misses."""
    names = [label.get("event") or label["id"] for label in batch.labels]
    number = {name: n for n, name in enumerate(dict.fromkeys(names))}
    parts = defaultdict(set)
    for name, label in zip(names, batch.labels, strict=True):
        if "story" in label:
            parts[label["story"]].add(number[name])
    stories = [list(own) for own in parts.values() if len(own) > 1]
    parent = np.full(len(number) + len(stories), NO_PARENT)
    for story, own in enumerate(stories, len(number)):
        parent[own] = story
    ones, event_of = np.ones(len(parent)), np.array([number[name] for name in names])
    return Hierarchy(event_of, batch.hierarchy.original, np.ones(len(names)), parent, ones, ones)


def _starts(batch: Batch, hierarchy: Hierarchy) -> dict[int, str]:
    """By super-event: the start of the story with which it shares over half of their reports."""
    above = [set(_stories_of(batch, label)) for label in batch.labels]
    sizes = Counter(name for names in above for name in names)
    starts = {}
    for event in np.flatnonzero(hierarchy.is_whole).tolist():
        own = [n for n in hierarchy.articles_of(event) if "event" in batch.labels[n]]
        shared = Counter(name for article in own for name in above[article])
        overlaps = ((n / (len(own) + sizes[name] - n), name) for name, n in shared.items())
        overlap, name = max(overlaps, default=(0, ""))
        if overlap > 0.5 and (start := batch.stories[name].get("start")):
            starts[event] = start
    return starts


def _stories_of(batch: Batch, label: Mapping[str, str]) -> Iterator[str]:
    name, seen = label.get("story") or label.get("wider"), set()
    while name in batch.stories and name not in seen:
        yield name
        seen.add(name)
        name = batch.stories[name].get("within")


def _is_near(day: date, start: str, days: int = 1) -> float:
    """Sources differ by a day on when a story began, as time zones do."""
    if len(start) < 10:
        return np.nan if str(day).startswith(start) else 0
    return abs((day - date.fromisoformat(start)).days) <= days


def _is_the_day(day: date, start: str) -> float:
    return _is_near(day, start, days=0)


def _is_the_month(day: date, start: str) -> float:
    return str(day).startswith(start[:7])


def _merit(day: date, start: str) -> float:
    return (_is_the_day(day, start) + _is_near(day, start)) / 2
