"""Which names are right, from the labelled stories' names and from judgments of candidates."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import groupby
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import polars as pl

from fitting.corpora import LABELS, Batch, Corpora
from kbuilder.core.corpus import Integers, Reals
from kbuilder.core.fitted import Features, Scorer, as_file
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.evaluation.training import fit_scorer, joined
from kbuilder.events.naming.candidates import Candidate, Candidates
from kbuilder.events.naming.namer import find_subjects
from kbuilder.events.naming.nouns import NOUN_OF
from kbuilder.events.naming.phrases import YEAR
from kbuilder.events.naming.reading import Reader
from kbuilder.events.openings import keep_openings
from kbuilder.pipeline.annotations import read_texts
from kbuilder.pipeline.build.discovery import discover
from kbuilder.settings import Settings
from kbuilder.text.folding import name_key

_FILLERS = {"the", "of", "in", "on", "at", "and", "a", "s"}
# What a name that is judged right is worth, if it has nothing in common with the true name
_MERELY_RIGHT = 0.6
# A judged candidate counts as so many others.
_JUDGED_WEIGHT = 3
# A judgment holds for an event up to this many times as large or as small.
_ALIKE = 1.7
# What is left of a name's worth if its noun is not the true one, or it lacks the true one's year
_OTHER_NOUN, _NO_YEAR = 0.3, 0.6
# A month is for telling two names apart, so the name without it comes first.
_WITH_A_MONTH = 0.85


class Sample(NamedTuple):
    features: Features
    uses: pl.DataFrame
    targets: Reals
    repeats: Integers
    groups: Integers  # the same for the candidates of one story


def fit(corpora: Corpora) -> str:
    samples = []
    for batch in corpora.batches():
        # The labelled stories are twice as many as the found ones, but never as untidy.
        for hierarchy in (batch.hierarchy, as_labelled(batch)) if batch.stories else ():
            found = discover(batch.store, batch.corpus, Settings(), [], hierarchy)
            openings = keep_openings(read_texts(batch.store, batch.corpus))
            reader = Reader(batch.corpus, hierarchy, openings)
            facts = found.events, found.types, found.enrichment.participants
            candidates = Candidates(find_subjects(batch.corpus, hierarchy, *facts, reader))
            samples.append(sample(batch, hierarchy, candidates))
    return as_file({"name": fitted(samples)})


def fitted(samples: list[Sample]) -> Scorer:
    offsets = np.cumsum([0, *(len(one.targets) for one in samples)])
    uses = pl.concat(
        one.uses.with_columns(pl.col("row") + offset)
        for one, offset in zip(samples, offsets[:-1], strict=True)
    )
    targets, repeats, groups = map(np.concatenate, list(zip(*samples, strict=True))[2:])
    rows = np.repeat(np.arange(len(targets)), repeats)
    features = {name: one[rows] for name, one in joined([s.features for s in samples]).items()}
    copies = pl.DataFrame({"row": rows, "copy": np.arange(len(rows))})
    uses = uses.join(copies, on="row").select("word", row="copy")
    return fit_scorer(features, targets[rows], uses, groups[rows], (4, 16, 3_000, 120))


def as_labelled(batch: Batch) -> Hierarchy:
    """The labels' events, in the stories that have two or more of them."""
    own = [label.get("event", label["id"]) for label in batch.labels]
    paths = {event: _stories(batch, label) for event, label in zip(own, batch.labels, strict=True)}
    sizes = Counter(story for path in paths.values() for story in path)
    parents: dict[tuple[str, str], tuple[str, str] | None] = {}
    for event, path in paths.items():
        # A story that holds nothing but one other story is left out.
        kept = [s for n, s in enumerate(path) if sizes[s] > (sizes[path[n - 1]] if n else 1)]
        chain = [("event", event), *(("story", story) for story in kept)]
        parents |= dict(zip(chain, [*chain[1:], None], strict=True))
    number = {key: n for n, key in enumerate(parents)}
    return Hierarchy(
        event_of=np.array([number["event", event] for event in own]),
        original=batch.hierarchy.original,
        centrality=np.ones(len(own)),
        parent=np.array([number[key] if key else NO_PARENT for key in parents.values()]),
        bits=np.ones(len(number)),
        confidence=np.ones(len(number)),
    )


def sample(batch: Batch, hierarchy: Hierarchy, candidates: Candidates) -> Sample:
    paths = [_stories(batch, label) for label in batch.labels]
    sizes = Counter(story for path in paths for story in path)
    judged = _judgments(batch, hierarchy)
    targets, repeats, groups = [], [], []
    for event, own in groupby(candidates.items, lambda candidate: candidate.event):
        articles = [a for a in hierarchy.articles_of(event).tolist() if "event" in batch.labels[a]]
        counts = Counter(story for article in articles for story in paths[article])
        overlaps = {s: n / (len(articles) + sizes[s] - n) for s, n in counts.items()}
        same = [batch.stories[s] for s in counts if overlaps[s] > 0.5]
        around = [batch.stories[s] for s in counts if counts[s] > len(articles) / 2]
        verdicts = judged[event]
        for one in own:
            worth = max((_worth(one, story) for story in same), default=0)
            has_month = "month" in one.pattern.slots
            verdict = verdicts.get(one.name, verdicts.get(one.name.split(" ", has_month)[-1]))
            if verdict is not None:
                worth = verdict * (_MERELY_RIGHT + (1 - _MERELY_RIGHT) * worth)
            elif not same and (hierarchy.is_whole[event] or not around):
                # A piece of a story may bear its name or not, and a topic's name is not labelled.
                worth = np.nan if not around or any(_worth(one, story) for story in around) else 0
            targets.append(worth * (_WITH_A_MONTH if has_month else 1))
            repeats.append(1 if verdict is None else _JUDGED_WEIGHT)
            groups.append(crc32((around[0]["name"] if around else str(articles[:1])).encode()))
    columns = (np.array(column) for column in (targets, repeats, groups))
    return Sample(candidates.features(), candidates.uses(), *columns)


def _worth(candidate: Candidate, story: Mapping[str, Any]) -> float:
    """From 0 to 1: how near a name is to a true one. One with a false year is worth nothing."""
    names = [story["name"], *story.get("aliases", ())]
    years = set(re.findall(r"\d{4}", " ".join([*names, story.get("start") or ""])))
    stated = YEAR.search(candidate.name)
    if stated and years and stated[0][:4] not in years:
        return 0
    own = _stems(candidate.name)
    likeness = max(2 * len(own & one) / (len(own) + len(one)) for one in map(_stems, names))
    words = set(name_key(" ".join(names)).split())
    nouns = {NOUN_OF.get(word) for word in words | set(" ".join(story.get("types", ())).split())}
    worth = 0.6 + 0.4 * (2 * likeness - 1) if likeness >= 0.5 else 0
    if not stated and YEAR.search(story["name"]):
        worth *= _NO_YEAR
    return worth * (1 if candidate.head.is_proper or candidate.head.noun in nouns else _OTHER_NOUN)


def _stems(name: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w+", name_key(name)) if word not in _FILLERS}


def _stories(batch: Batch, label: Mapping[str, Any]) -> list[str]:
    """Those that hold an article, narrowest first."""
    path: list[str] = []
    name = label.get("story") or label.get("wider")
    while name in batch.stories and name not in path:
        path.append(name)
        name = batch.stories[name].get("within")
    return path


def _judgments(batch: Batch, hierarchy: Hierarchy) -> dict[int, dict[str, bool]]:
    """By event: whether each name is right. A line is for events like the one that was judged."""
    article = {label["id"]: number for number, label in enumerate(batch.labels)}
    sizes, judged = np.diff(hierarchy.members.indptr), defaultdict[int, dict[str, bool]](dict)
    for row in map(json.loads, (LABELS / "event-names.jsonl").read_bytes().splitlines()):
        event = hierarchy.event_of[article[row["id"]]] if row["batch"] == batch.name else NO_PARENT
        while event != NO_PARENT:
            is_alike = 1 / _ALIKE <= sizes[event] / row["reports"] <= _ALIKE
            if is_alike and hierarchy.is_whole[event] == row["story"]:
                judged[event] |= dict.fromkeys(row["wrong"], False) | dict.fromkeys(
                    row["right"], True
                )
            event = hierarchy.parent[event]
    return judged
