"""Small readers of a knowledge base, shared by these tests."""

import json
from pathlib import Path

from kbuilder.pipeline.export import ALL_EVENTS
from kbuilder.store.schema import REPORTS, TABLES

HAITI_QUAKE, DUBAI_TOWER = "news-002", "news-001"
CHILE_QUAKE = "news-013"  # its event has several reports
LONE = "news-020"  # later, and alone in its event


def rows_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def exported(kb, name="export.jsonl"):
    kb.export(name, options=ALL_EVENTS)
    return Path(name).read_text(encoding="utf-8")


def everything(kb):
    return {table: kb.store.read(table).rows() for table in TABLES}


def event_of(kb, article):
    return kb.event(kb.store.read(REPORTS, where={"article": [article]})["event"].item())


def articles_of(event):
    return {article["id"] for article in event["articles"]}


def without_ids(kb):
    """Every event, with other events named by their articles and entities by their names."""
    events = [json.loads(line) for line in exported(kb).splitlines()]
    key = {event["id"]: tuple(sorted(articles_of(kb.event(event["id"])))) for event in events}
    return sorted(
        (
            key[event["id"]],
            key.get(event["parent"], ()),
            sorted(key[later] for later in event["before"]),
            *(event[name] for name in ("name", "start", "end", "confidence")),
            [(kind["wordnet"], kind["score"]) for kind in event["types"]],
            sorted((one["name"], one["kind"], one["involvement"]) for one in event["participants"]),
        )
        for event in events
    )
