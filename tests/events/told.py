"""Small corpora and hierarchies, from model-written reports."""

import hashlib
from datetime import date

import numpy as np
import polars as pl

from kbuilder.core.corpus import make_corpus
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.store.schema import ENTITY, MENTIONS
from kbuilder.text.dates.cues import read_dates
from kbuilder.text.lead import read_lead
from kbuilder.text.words import read_words


def report(event, published, text, title="", source="", centrality=1.0, copy_of=None):
    return {
        "event": event,
        "published": date.fromisoformat(published),
        "text": text,
        "title": title,
        "source": source,
        "centrality": centrality,
        "copy_of": copy_of,  # a place in the list of reports
    }


def told(reports, wholes=None, kinds=None):
    """A corpus, its hierarchy, and each event's number.

    `wholes` maps a super-event to its parts, and `kinds` maps an entity's name to its kind.
    """
    wholes, kinds = wholes or {}, kinds or {}
    articles, annotations, mentions = [], [], []
    for place, row in enumerate(reports):
        key, title, text = str(place), row["title"], row["text"]
        digest = hashlib.sha256(f"{title}{text}".encode()).hexdigest()
        articles.append((key, title, row["published"], row["source"], digest))
        dates = read_dates(title, text, row["published"])
        annotations.append((key, read_lead(text), read_words(title, text), dates))
        for name in kinds:
            if (at := f"{title}\n{text}".find(name)) >= 0:
                mentions.append({"article": key, "entity": name, "count": 1, "positions": [at]})
    entities = [{"id": name, "name": name, "kind": kind} for name, kind in kinds.items()]
    corpus = make_corpus(
        pl.DataFrame(articles, ["id", "title", "published", "source", "digest"], orient="row"),
        [pl.DataFrame(annotations, ["id", "lead", "words", "dates"], orient="row")],
        pl.DataFrame(entities, ENTITY.frame().schema),
        pl.DataFrame(mentions, MENTIONS.frame().schema),
    )

    places = [int(key) for key in corpus.articles["id"]]
    rows = [reports[place] for place in places]
    events = dict.fromkeys([*(row["event"] for row in rows), *wholes])
    number = {event: place for place, event in enumerate(events)}
    parent = np.full(len(number), NO_PARENT)
    for whole, parts in wholes.items():
        parent[[number[part] for part in parts]] = number[whole]
    original = [
        own if row["copy_of"] is None else places.index(row["copy_of"])
        for own, row in enumerate(rows)
    ]
    hierarchy = Hierarchy(
        event_of=np.array([number[row["event"]] for row in rows]),
        original=np.array(original),
        centrality=np.array([row["centrality"] for row in rows]),
        parent=parent,
        bits=np.ones(len(number)),
        confidence=np.ones(len(number)),
    )
    return corpus, hierarchy, number
