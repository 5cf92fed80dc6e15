"""The terms in which each target knowledge base states the same facts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from urllib.parse import quote

from kbuilder.export.terms import Term, term


@dataclass(frozen=True)
class Profile:
    """A property that starts with `^` points to the event instead of from it."""

    event_class: str
    entity_classes: Mapping[str, str]  # by kind of entity
    roles: Mapping[str, str]  # by role: from an event to the entity
    whole: str  # from a part to its whole
    next: str  # from an event to one that follows
    type_property: str
    type_class: str
    subtype: str
    type_iri: Callable[[str, str], Term]  # from a synset's id and first lemma
    start: str
    end: str
    single_day: str | None = None  # for an event that starts and ends on one day
    latest_start: str | None = None  # for an event that is dated by its first report alone


def _synset(synset: str, lemma: str) -> Term:
    return term(f"wn30:{synset}")


def _yago3_class(synset: str, lemma: str) -> Term:
    name = quote(lemma.replace(" ", "_"), safe="'/")
    return term(f"yago:wordnet_{name}_1{synset.removesuffix('-n')}")


def _by_kind(person: str, organisation: str, place: str, other: str) -> dict[str, str]:
    return {"person": person, "organisation": organisation, "place": place, "other": other}


def _by_role(actor: str, place: str, subject: str) -> dict[str, str]:
    return {"actor": actor, "place": place, "subject": subject}


YAGO45 = Profile(
    event_class="schema:Event",
    entity_classes=_by_kind("schema:Person", "schema:Organization", "schema:Place", "schema:Thing"),
    roles=_by_role("yago:participant", "schema:location", "schema:about"),
    whole="schema:superEvent",
    next="^yago:follows",
    type_property="rdf:type",
    type_class="rdfs:Class",
    subtype="rdfs:subClassOf",
    type_iri=_synset,
    start="schema:startDate",
    end="schema:endDate",
)

# YAGO 2 and 3 have no terms for parts, chains or topics, so those are borrowed.
YAGO3 = Profile(
    event_class="yago:wordnet_event_100029378",
    entity_classes=_by_kind(
        "yago:wordnet_person_100007846",
        "yago:wordnet_organization_108008335",
        "yago:yagoGeoEntity",
        "owl:Thing",
    ),
    roles=_by_role("^yago:participatedIn", "yago:happenedIn", "schema:about"),
    whole="schema:superEvent",
    next="dbo:nextEvent",
    type_property="rdf:type",
    type_class="rdfs:Class",
    subtype="rdfs:subClassOf",
    type_iri=_yago3_class,
    start="yago:startedOnDate",
    end="yago:endedOnDate",
    single_day="yago:happenedOnDate",
)

SEM = Profile(
    event_class="sem:Event",
    entity_classes=_by_kind("sem:Actor", "sem:Actor", "sem:Place", "sem:Core"),
    roles=_by_role("sem:hasActor", "sem:hasPlace", "schema:about"),
    whole="^sem:hasSubEvent",
    next="dbo:nextEvent",
    type_property="sem:eventType",
    type_class="sem:EventType",
    subtype="sem:subTypeOf",
    type_iri=_synset,
    start="sem:hasBeginTimeStamp",
    end="sem:hasEndTimeStamp",
    latest_start="sem:hasLatestBeginTimeStamp",
)

PROFILES = {"yago45": YAGO45, "yago3": YAGO3, "yago2": YAGO3, "sem": SEM}
