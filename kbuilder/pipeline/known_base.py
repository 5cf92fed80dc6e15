"""What users' lists have of an export's events and entities."""

from collections import defaultdict
from itertools import chain

from kbuilder.events.known_facts import as_known_events
from kbuilder.export.additions import Base
from kbuilder.pipeline.extract import Extract
from kbuilder.store.schema import EVENT, KNOWN_EVENT, LISTED


def base_of(extract: Extract) -> Base:
    store = extract.store
    links = store.read(EVENT, ("id", "same_as"), {"id": extract.event_ids})
    events = {id: iris for id, iris in links.iter_rows() if iris}
    facts = defaultdict(list)
    for one in as_known_events(
        store.read(KNOWN_EVENT, where={"iri": set(chain(*events.values()))})
    ):
        facts[one.iri].append(one.facts)
    iris = {one["id"]: one["same_as"] for one in extract.entities() if one["listed"]}
    # An entry's own IRI, and not one that it or the gazetteer says it is the same as
    own = set(
        store.read(LISTED, ["identity"], {"identity": set(chain(*iris.values()))})["identity"]
    )
    entities = {id: min(listed) for id in iris if (listed := own.intersection(iris[id]))}
    return Base(events, entities, facts)
