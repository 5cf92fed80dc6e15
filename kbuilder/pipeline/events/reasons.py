"""What ties each report to the event that it is listed under."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl

from kbuilder.records import (
    EventDetails,
    Listing,
    Named,
    Original,
    ReasonedReport,
    Reasons,
    Report,
)
from kbuilder.store import Store
from kbuilder.store.schema import ARTICLE, ENTITY, EVENT, MENTIONS
from kbuilder.text.words import read_words

_SHOWN = 5


def with_reasons(
    store: Store, event: EventDetails, articles: Sequence[Report]
) -> Listing[ReasonedReport]:
    """These reports of the event, each with what it shares with the others."""
    ids = [article["id"] for article in articles]
    names = _shared_entities(store, event, ids)
    words = {one["id"]: read_words(one["title"], "").split() for one in event["articles"]}
    # The event's words are its keywords, and those in more than one headline.
    uses = Counter(word for title in words.values() for word in set(title))
    uses.update(keyword.lower() for keyword in event["keywords"] if len(words) > 1)
    parts = store.read(EVENT, ("id", "name"), {"id": {one["event"] for one in articles}})
    part_of = {part["id"]: part for part in Listing.of(Named, parts) if part["id"] != event["id"]}
    copied = {"id": {article["copy_of"] for article in articles}}
    originals = {
        one["id"]: one
        for one in Listing.of(Original, store.read(ARTICLE, ("id", "source"), copied))
    }

    def reasons(article: Report) -> Reasons:
        entities = names[article["id"]][:_SHOWN]
        named = read_words(" ".join(entity["name"] for entity in entities), "").split()
        shared = {word for word in words[article["id"]] if uses[word] > 1}.difference(named)
        return {
            "sub_event": part_of.get(article["event"]),
            "original": originals.get(article["copy_of"] or ""),
            "entities": entities,
            "words": sorted(shared, key=lambda word: (-uses[word], word))[:_SHOWN],
            "days_after_start": (article["published"] - event["start"]).days,
        }

    return Listing(ReasonedReport, ({**article, "why": reasons(article)} for article in articles))


def _shared_entities(store: Store, event: EventDetails, ids: list[str]) -> dict[str, list[Named]]:
    """By article, the entities that other reports mention too, the most widely shared first."""
    reports = {"article": [article["id"] for article in event["articles"]]}
    mentions = (
        store.read(MENTIONS, ("article", "entity"), reports)
        .with_columns(uses=pl.len().over("entity"))
        .filter(pl.col("uses") > 1, pl.col("article").is_in(ids))
    )
    entities = store.read(ENTITY, ("id", "name"), {"id": set(mentions["entity"])})
    mentions = mentions.join(entities, left_on="entity", right_on="id")
    mentions = mentions.sort("uses", "name", "entity", descending=[True, False, False])
    shared: dict[str, list[Named]] = defaultdict(list)
    for article, id, _, name in mentions.rows():
        shared[article].append({"id": id, "name": name})
    return shared
