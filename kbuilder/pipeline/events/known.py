"""Linking events to known ones by hand, and unlinking them."""

import polars as pl

from kbuilder.edits import LinkEvent, UnlinkEvent
from kbuilder.errors import KBuilderError, NotFoundError
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.events.curation import apply_edits, as_it_is, editing, event_to_edit
from kbuilder.pipeline.lookup import containing
from kbuilder.sources.list_terms import full_iri
from kbuilder.store import Store
from kbuilder.store.schema import EVENT, KNOWN_EVENT
from kbuilder.system import as_text
from kbuilder.text.folding import fold, folded

_SUGGESTIONS = 5


def link_event(store: Store, event_id: str, known: str, note: str | None = None) -> int:
    """Any other event that was the same as the known one loses that link."""
    with editing(store):
        event, iri = event_to_edit(store, event_id), _find_iri(store, known)
        holders = store.read(EVENT, ["id", "same_as"]).filter(pl.col("same_as").list.contains(iri))
        graph = EventGraph.read(store, [event["id"], *holders["id"]])
        others = [one for holder in holders["id"] for one in as_it_is(graph, holder).articles]
        edit = LinkEvent(event=as_it_is(graph, event["id"]), iri=iri, taken_from=others, note=note)
        return apply_edits(store, [(edit, f"Link “{event['name']}” to {iri}")])[0]


def unlink_event(store: Store, event_id: str, known: str | None, note: str | None = None) -> int:
    """Part an event from one known event, or from all that it is linked to."""
    with editing(store):
        event = event_to_edit(store, event_id)
        iris = event["same_as"] if known is None else [_find_iri(store, known)]
        if not iris or iris[0] not in event["same_as"]:
            links = ", ".join(event["same_as"]) or "no known event"
            raise KBuilderError(f"{event['id']} is linked to {links}. Nothing was unlinked.")
        before = as_it_is(EventGraph.read(store, [event["id"]]), event["id"])
        edit = UnlinkEvent(event=before, iris=iris, note=note)
        return apply_edits(store, [(edit, f"Unlink “{event['name']}” from {', '.join(iris)}")])[0]


def _find_iri(store: Store, typed: str) -> str:
    """Any full IRI, a Wikidata id, or the name of a known event."""
    typed = as_text(typed).strip()
    try:
        return full_iri(typed)
    except ValueError:
        similar = containing(store, KNOWN_EVENT, ["name"], typed).sort("name")
    same = similar.filter(folded(pl.col("name")) == fold(typed))["id"].to_list()
    iris = sorted(set(store.read(KNOWN_EVENT, ["iri"], {"id": same})["iri"]))
    if len(iris) == 1:
        return str(iris[0])
    if iris:
        raise NotFoundError(f"{typed} may mean {', '.join(iris[:_SUGGESTIONS])}. Give the IRI.")
    near = ", ".join(similar["name"].head(_SUGGESTIONS))
    hint = f"Did you mean {near}?" if near and typed else "Give a full IRI or a Wikidata id."
    raise NotFoundError(f"No list has an event called {typed[:80]}. {hint}")
