"""The labelled types of articles, events and stories."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from fitting.corpora import LABELS, Batch, Corpora
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.pipeline.annotations import load_corpus

Labels = Mapping[int, Sequence[str]]  # by article or event: names of categories, best first
# With the types of its events, and the types that they concern
Labelled = tuple[Hierarchy, Labels, Labels]

_REPORTS_OF_A_STORY = 6


def typed_stories(corpora: Corpora) -> Iterator[Batch]:
    """Further stories, of which only the types and some reports are labelled."""
    every = pl.read_ndjson(LABELS / "typed-stories.jsonl").with_row_index("number")
    every = every.with_columns(story=pl.col("number").cast(pl.String))
    for (name,), own in every.group_by("corpus", maintain_order=True):
        if (batch := f"{name}-typed") not in corpora.left_out:
            story_of = dict(own["articles", "story"].explode("articles").iter_rows())
            store = corpora.store(name)
            corpus = load_corpus(store, list(story_of))
            labels = [{"story": story_of[id]} for id in corpus.articles["id"]]
            stories = {story["story"]: story for story in own.iter_rows(named=True)}
            yield Batch(batch, store, corpus, labels, stories)


def own_labels(batch: Batch) -> Labels:
    """An empty list of types says that none is true."""
    return {n: label["types"] for n, label in enumerate(batch.labels) if "types" in label}


def story_labels(batch: Batch) -> Labels:
    """A few reports of each story, spread over its days, so that no story outweighs the others."""
    return {
        reports[place]: batch.stories[name]["types"]
        for name, reports in _reports_of_stories(batch).items()
        for place in np.linspace(0, len(reports) - 1, _REPORTS_OF_A_STORY).astype(int)
    }


def _reports_of_stories(batch: Batch) -> dict[str, list[int]]:
    reports = defaultdict(list)
    for article, label in enumerate(batch.labels):
        name = label.get("story", label.get("wider"))
        if batch.stories.get(name, {}).get("types"):
            reports[name].append(article)
    return reports


def labelled_hierarchies(batch: Batch) -> Iterator[Labelled]:
    yield _as_labelled(batch)
    if batch.stories and any("event" in label for label in batch.labels):
        yield _as_found(batch)


def _as_labelled(batch: Batch) -> Labelled:
    """The true stories. In a batch without any, each article is an event with its own types."""
    first: dict[object, int] = {}
    keys = (label.get("event", article) for article, label in enumerate(batch.labels))
    event_of = np.array([first.setdefault(key, len(first)) for key in keys])
    stories = {name: own for name, own in _reports_of_stories(batch).items() if len(own) > 1}
    parent = np.full(len(first) + len(stories), NO_PARENT)
    types = {}
    for story, (name, reports) in enumerate(stories.items(), len(first)):
        parent[event_of[reports]] = story
        types[story] = batch.stories[name]["types"]
    articles, ones = np.arange(len(event_of)), np.ones(len(parent))
    hierarchy = Hierarchy(event_of, articles, np.ones(len(articles)), parent, ones, ones)
    alone = {int(event_of[article]): own for article, own in own_labels(batch).items()}
    return hierarchy, types or alone, types


def _as_found(batch: Batch) -> Labelled:
    """What the grouping finds. A story counts as a true one if they share most of their reports."""
    found, stories = batch.hierarchy, _reports_of_stories(batch)
    events = {event: sheet["types"] for event, sheet in batch.sheets().items() if sheet["types"]}
    wholes, topics = {}, {}
    for name, reports in stories.items():
        story = batch.stories[name]
        wider = batch.stories.get(story.get("within", ""), {}).get("types", [])
        topics |= dict.fromkeys(found.event_of[reports].tolist(), story["types"] + wider)
        shared = found.members[:, reports].sum(axis=1)
        is_same = 2 * shared > np.diff(found.members.indptr) + len(reports) - shared
        wholes |= dict.fromkeys(np.flatnonzero(is_same & found.is_whole).tolist(), story["types"])
    return found, events | wholes, topics | wholes
