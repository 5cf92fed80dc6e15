"""Finding a known event from what a user typed."""

import polars as pl

from kbuilder.errors import NotFoundError
from kbuilder.pipeline.lookup import containing
from kbuilder.sources.list_terms import full_iri
from kbuilder.store import Store
from kbuilder.store.schema import KNOWN_EVENT
from kbuilder.system import as_text
from kbuilder.text.folding import fold, folded

_SUGGESTIONS = 5


def find_known_iri(store: Store, typed: str) -> str:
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
