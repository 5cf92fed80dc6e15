"""Small model-written corpora with known mentions, and the relations stage run on a store."""

from datetime import date, timedelta

import numpy as np

from kbuilder.core.corpus import make_corpus
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.periods import Period
from kbuilder.pipeline.annotations import load_corpus
from kbuilder.pipeline.build.long_relations import long_relations
from kbuilder.pipeline.build.relation_rows import Beyond, RelationRows, find_relations
from kbuilder.pipeline.build.relation_staging import stage_all_relations, stage_some_relations
from kbuilder.pipeline.build.scope import Stretch
from kbuilder.pipeline.build.windows import next_windows, stage_windows
from kbuilder.relations.support import enrich_events
from kbuilder.settings import Settings
from kbuilder.store.changes import Changes
from kbuilder.store.schema import (
    ANNOTATION,
    ARTICLE,
    BUILD,
    ENTITY,
    EVENT,
    MENTIONS,
    PARTICIPATED_IN,
    REPORTS,
)
from kbuilder.text.words import read_words

MONDAY = date(2021, 1, 4)
NAMES = ("Avalon", "Brigadoon", "Camelot", "Dunwich", "Erewhon", "Freedonia")


def week(number, day=0):
    return MONDAY + timedelta(weeks=number, days=day)


def story(topic, day, text, reports=3):
    """Articles as (id, day, text). The topic, which starts the id, is their event."""
    return [(f"{topic}/{day}/{number}", day, text) for number in range(reports)]


def background(weeks=40):
    """Steady news in which Erewhon and Freedonia are always together."""
    text = "Trade between Erewhon and Freedonia goes on."
    return [item for n in range(weeks) for item in story(f"trade{n}", week(n), text, 4)]


SIEGE = story("siege", week(10, 2), "Troops of Avalon began a siege of Brigadoon.")
TREATY = story("treaty", week(30, 1), "Envoys of Avalon signed a treaty with Brigadoon.")
FLOOD = story("flood", week(20), "A flood struck Camelot, Dunwich and Avalon.", 6)


def tables(articles):
    mentions = MENTIONS.frame(
        {"article": id, "entity": name.lower(), "count": 1, "positions": [1 + text.index(name)]}
        for id, _, text in articles
        for name in NAMES
        if name in text
    )
    return {
        ARTICLE: ARTICLE.frame(
            {"id": id, "title": "", "published": day, "source": "", "digest": id, "text": text}
            for id, day, text in articles
        ),
        ANNOTATION: ANNOTATION.frame(
            {"id": id, "lead": text, "words": read_words("", text), "dates": ""}
            for id, _, text in articles
        ),
        ENTITY: ENTITY.frame(
            {"id": name.lower(), "name": name, "kind": "place", "variants": [name]}
            for name in NAMES
        ),
        MENTIONS: mentions,
    }


def corpus_of(articles):
    rows = tables(articles)
    return make_corpus(rows[ARTICLE], [rows[ANNOTATION]], rows[ENTITY], rows[MENTIONS])


def events_of(corpus):
    """The topics, a flat hierarchy of them, and their participants."""
    topics, event_of = np.unique(
        [id.split("/")[0] for id in corpus.articles["id"]], return_inverse=True
    )
    hierarchy = Hierarchy(
        event_of=event_of,
        original=np.arange(len(corpus)),
        centrality=np.ones(len(corpus)),
        parent=np.full(len(topics), NO_PARENT),
        bits=np.ones(len(topics)),
        confidence=np.ones(len(topics)),
    )
    participants = (
        corpus.mentions.select("entity", event=event_of[corpus.mentions["article"].to_numpy()])
        .unique(maintain_order=True)
        .select("event", "entity", involvement=0.5)
    )
    return topics.tolist(), hierarchy, participants


def add(store, articles):
    changes = Changes()
    for table, rows in tables(articles).items():
        changes.put(table, rows)
    with store.writing():
        store.commit(changes)


def build(store, period=None, kept=None, read=None, **settings):
    """Run the relations stage, with topics for events. Returns what the stage changed."""
    corpus = load_corpus(store, read)
    topics, hierarchy, participants = events_of(corpus)
    windows = next_windows(store, Settings(**settings))
    days = corpus.articles["published"]
    beyond = Beyond(windows)
    if read:
        beyond = Beyond(windows, ongoing=long_relations(store, days, windows))
    relations = find_relations(store, corpus, Settings(**settings), beyond)
    enrichment = enrich_events(relations, corpus, hierarchy, participants)
    ids = {topic: topic for topic in topics if kept is None or topic in kept}
    staged, rows = Changes(), RelationRows()
    rows.add(corpus, relations, enrichment.supports, topics, Period())
    rows.identify(ids)
    stage_windows(store, staged, windows)
    if period:
        stretch = Stretch(days.min(), *period, days.max())
        stage_some_relations(store, staged, rows, stretch, ids)
    else:
        stage_all_relations(store, staged, rows)
    built = _events(corpus, topics, hierarchy, participants)
    record = {"id": "1", "number": 1, "settings": Settings(**settings).model_dump_json()}
    built.put(BUILD, BUILD.frame([record]))
    with store.writing():
        store.commit(built)
        store.commit(staged)
    return staged


def _events(corpus, topics, hierarchy, participants):
    events = []
    for number, topic in enumerate(topics):
        days = corpus.articles["published"].gather(hierarchy.articles_of(number))
        events.append(
            {"id": topic, "name": f"The {topic}", "start_date": days.min(), "end_date": days.max()}
            | {"reports": len(days), "confidence": 1.0, "popularity": len(days), "hidden": False}
            | {"date_basis": "text", "date_precision": "day"}
        )
    changes = Changes()
    changes.put(EVENT, EVENT.frame(events))
    reports = [{"article": id, "event": id.split("/")[0]} for id in corpus.articles["id"]]
    changes.put(REPORTS, REPORTS.frame(reports))
    involved = [
        {"entity": corpus.entities["id"][entity], "event": topics[event], "involvement": share}
        for event, entity, share in participants.rows()
    ]
    changes.put(PARTICIPATED_IN, PARTICIPATED_IN.frame(involved))
    return changes
