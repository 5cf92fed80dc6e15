"""Model-written articles for the entity tests, and short ways to link them."""

from functools import cache

import polars as pl

from kbuilder.entities.entity import as_entities
from kbuilder.entities.linking import Linker
from kbuilder.entities.overrides import Overrides
from kbuilder.entities.spotting import spot_names
from kbuilder.entities.tagger.model import Tagger
from kbuilder.store.schema import ENTITY, MENTIONS

ARTICLES = [
    (
        "Obama hosts talks on Haiti",
        "Barack Obama's envoy met Haitian officials in Miami on Monday. Later, Obama said the "
        "U.S. would lend through the Caribbean Relief Agency (CRA).",
    ),
    (
        "Aid Plan Pleases Obama And The CRA",
        "President Obama praised the plan in a speech. The CRA said that the United States "
        "had promised ships, which Acme Freight will load in Miami.",
    ),
    (
        "Surgeon honoured",
        "The surgeon Maria Quill was honoured in Paris on Friday. Ms Quill said that the "
        "cholera ward needs beds, and thanked Acme Freight.",
    ),
    (
        "Farmer fined",
        "A court fined the farmer Peter Quill in Dublin. Mr Quill said he would appeal. His "
        "lawyer, Anna Berg, blamed the firm Northwind Shipping.",
    ),
]


def rows(articles=ARTICLES, first=1):
    return [
        {"id": f"a{n}", "title": title, "text": text, "published": f"2010-01-{n:02}", "source": "X"}
        for n, (title, text) in enumerate(articles, first)
    ]


@cache
def tagger():
    return Tagger("dslim/distilbert-NER")


def link(*articles, source=""):
    """For each text, or pair of title and text, its entities by name."""
    pairs = [("", article) if isinstance(article, str) else article for article in articles]
    spotted = [(str(n), source, spot_names(*pair, source), "") for n, pair in enumerate(pairs)]
    names = pl.DataFrame(spotted, ["id", "source", "names", "phrases"], orient="row")
    linker = Linker(tagger().common_words, tagger().tag, Overrides())
    outcome = linker.link([names], len(names), len(names)).outcome
    found = [{} for _ in pairs]
    meant = {entity.identity: entity for entity in as_entities(outcome.entities)}
    for article, identity, _ in outcome.mentions[0].rows():
        found[int(article)][meant[identity].name] = meant[identity]
    return found


def entities(kb):
    return {row["name"]: row for row in kb.store.read(ENTITY).to_dicts()}


def mentioned(kb, article):
    ids = kb.store.read(MENTIONS, where={"article": [article]})["entity"].to_list()
    return set(kb.store.read(ENTITY, where={"id": ids})["name"])
