"""What is said of each event: its dates, types, participants, name, links and predecessors."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from kbuilder.core.corpus import Corpus
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.edits import BY_USER
from kbuilder.events.chains import chain_events
from kbuilder.events.dating import date_events
from kbuilder.events.known import Found
from kbuilder.events.naming.namer import name_events
from kbuilder.events.naming.reading import Reader
from kbuilder.events.openings import keep_openings
from kbuilder.events.participants import find_participants
from kbuilder.events.replay import Overrides
from kbuilder.events.roles import find_roles, with_sentences
from kbuilder.pipeline.annotations import read_texts
from kbuilder.pipeline.build.known_links import link_events
from kbuilder.relations.drop import Relations
from kbuilder.relations.support import Enrichment, enrich_events
from kbuilder.store import Store
from kbuilder.store.schema import EVENT
from kbuilder.store.table import frame_of
from kbuilder.system import release_freed_memory
from kbuilder.types.article_types import ArticleTypes
from kbuilder.types.categories import type_name
from kbuilder.types.event_types import type_events


class Description(NamedTuple):
    """Events and articles are numbers."""

    enrichment: Enrichment
    events: pl.DataFrame  # by event: the columns of EVENT but id and build
    types: pl.DataFrame  # the columns of HAS_TYPE, and name
    chains: pl.DataFrame  # earlier, later


def describe_events(
    store: Store,
    corpus: Corpus,
    hierarchy: Hierarchy,
    article_types: ArticleTypes,
    relations: Relations,
    overrides: Overrides,
    taken: Collection[str] = (),
) -> Description:
    """`taken` are the IRIs of known events that are linked outside this corpus."""
    openings = keep_openings(read_texts(store, corpus))
    release_freed_memory()
    # Work on arrays runs beside that in Python. More threads would need much more memory.
    with ThreadPoolExecutor(1) as aside:
        typing = aside.submit(type_events, article_types, corpus, hierarchy)
        dating = aside.submit(date_events, corpus, hierarchy)
        participants = find_participants(corpus, hierarchy, find_roles(corpus, hierarchy, openings))
        enriching = aside.submit(enrich_events, relations, corpus, hierarchy, participants)
        reader = Reader(corpus, hierarchy, openings)
        types, dates = _retyped(typing.result(), overrides.types), dating.result()
        chaining = aside.submit(chain_events, corpus, hierarchy, dates)
        enrichment = enriching.result()
        release_freed_memory()
        names = name_events(corpus, hierarchy, dates, types, enrichment.participants, reader)
        participants = with_sentences(enrichment.participants, openings)
    enrichment = replace(enrichment, participants=participants)
    found = Found(corpus, hierarchy, dates, types, names)
    names, same_as = link_events(store, found, overrides, taken)
    events = dates.with_columns(
        name=pl.Series([overrides.names.get(n, name) for n, name in enumerate(names)]),
        reports=np.diff(hierarchy.members.indptr),
        sources=_count_sources(corpus, hierarchy),
        confidence=hierarchy.confidence,
        grounds=pl.Series(list(map(hierarchy.grounds.get, range(len(names)))), dtype=pl.String),
        bits=hierarchy.bits,
        popularity=enrichment.popularity,
        keywords=enrichment.keywords,
        same_as=frame_of({"same_as": same_as}, EVENT.columns).to_series(),
        hidden=overrides.hidden,
    )
    return Description(enrichment, events, types, chaining.result())


def _retyped(types: pl.DataFrame, chosen: dict[int, str]) -> pl.DataFrame:
    rows = [{"event": n, "type": id, "name": type_name(id), **BY_USER} for n, id in chosen.items()]
    given = pl.DataFrame(rows, schema=types.schema)
    found = types.filter(~pl.col("event").is_in(list(chosen)))
    return pl.concat([found, given]).sort("event", maintain_order=True)


def _count_sources(corpus: Corpus, hierarchy: Hierarchy) -> pl.Series:
    """Distinct outlets by event. A syndicated copy counts as the outlet of its original."""
    events, articles = hierarchy.members.tocoo().coords
    outlets = corpus.articles["source"].str.to_lowercase().gather(hierarchy.original[articles])
    counted = pl.DataFrame({"event": events, "source": outlets}).group_by("event").n_unique()
    return counted.sort("event")["source"]
