"""The events that a user's base lacks, and the facts that its events lack, in its own IRIs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from kbuilder.events.known_facts import Facts, Reference
from kbuilder.export.content import Content, ExportedEvent, Row
from kbuilder.export.rdf_profiles import Profile
from kbuilder.export.terms import Minter, Term, about, tagged, term
from kbuilder.export.triples import Describer
from kbuilder.text.folding import name_key
from kbuilder.types.head_words import synset_of
from kbuilder.types.wordnet import ROOT, taxonomy

Statement = tuple[str, Any]


class Base(NamedTuple):
    """What the user's lists have of the exported things."""

    events: Mapping[str, Sequence[str]]  # by id: its IRIs there
    entities: Mapping[str, str]  # by id: its IRI there
    facts: Mapping[str, Sequence[Facts]]  # by an event's IRI: one from each list


class Additions(Describer):
    """Asserted facts in the profile's terms, without candidates, relations or clusters."""

    def __init__(
        self, content: Content, profile: Profile, mint: Minter, base: Base, *, guessed_dates: bool
    ) -> None:
        super().__init__(content, profile, mint, guessed_dates=guessed_dates)
        self._base = base
        self._entities = {entity["id"]: entity for entity in content.entities()}
        self._used: set[str] = set()  # the nodes that some statement refers to

    def _descriptions(self) -> Iterator[str]:
        for event in self._content.events():
            statements = [one for one in self._statements(event) if one[1]]
            node = self._node(event["id"])
            self.count += bool(statements)
            for name, value in statements:
                self._used.add(value)
                yield (
                    about(value, (name[1:], node)) if name[0] == "^" else about(node, (name, value))
                )
        for entity in self._entities.values():
            if self._mint("entity", entity["id"]) in self._used:
                yield self._entity(entity)
        used = taxonomy().above(id for id, iri in self._type_iris.items() if iri in self._used)
        yield from (self._type(kind) for kind in self._content.types() if kind["id"] in used)
        for article in self._content.articles():
            if self._mint("article", article["id"]) in self._used:
                yield self._article(article | {"mentions": [], "copy_of": None})

    def _statements(self, event: ExportedEvent) -> Iterator[Statement]:
        profile, had = self._profile, self._had(event["id"])
        if event["id"] not in self._base.events:
            yield "rdf:type", term(profile.event_class)
            yield "rdfs:label", tagged(event["name"], event["language"])
            yield "dcterms:identifier", event["id"]
            yield "kb:confidence", event["confidence"]
            for article in event["articles"]:
                yield "prov:wasDerivedFrom", self._mint("article", article)
        # A base keeps one start, end and whole, so a second would contradict it.
        for name, value in self._dates(event):
            if not (had.end if name == profile.end else had.start):
                yield name, value
        if event["parent"] and not had.parents:
            yield profile.whole, self._node(event["parent"])
        for earlier in event["after"]:
            if set(had.follows).isdisjoint(self._base.events.get(earlier, ())):
                yield _reversed(profile.next), self._node(earlier)
        implied = taxonomy().above([ROOT, *filter(None, map(synset_of, had.types))])
        for kind in event["types"]:
            if kind["asserted"] and kind["wordnet"] not in implied:
                yield profile.type_property, self._type_iris[kind["wordnet"]]
        for one in event["participants"]:
            others = had.places if one["role"] == "place" else had.participants
            if one["asserted"] and not self._may_be_among(self._entities[one["id"]], others):
                listed = self._base.entities.get(one["id"])
                node = Term(f"<{listed}>") if listed else self._mint("entity", one["id"])
                yield profile.roles[one["role"]], node

    def _node(self, event: str) -> Term:
        iris = self._base.events.get(event)
        return Term(f"<{iris[0]}>") if iris else self._mint("event", event)

    def _had(self, event: str) -> Facts:
        """What all lists together say of it."""
        iris = self._base.events.get(event, ())
        said = [facts for iri in iris for facts in self._base.facts.get(iri, ())]
        return Facts._make(
            max(values) if isinstance(values[0], str) else [one for own in values for one in own]
            for values in zip(Facts(), *said, strict=True)
        )

    def _may_be_among(self, entity: Row, others: Collection[Reference]) -> bool:
        """An IRI that the list does not label might be any entity that the list does not have."""
        keys = set(map(name_key, (entity["name"], *entity["variants"])))
        is_listed = entity["id"] in self._base.entities
        return any(
            iri in entity["same_as"] or name_key(name) in keys or not (name or is_listed)
            for iri, name in others
        )


def _reversed(name: str) -> str:
    return name[1:] if name.startswith("^") else f"^{name}"
