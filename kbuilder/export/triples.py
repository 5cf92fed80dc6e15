"""Records as triples: a profile's terms for the facts, and kbuilder's for scores and evidence.

They are written as N-Triples text, which pyoxigraph parses much faster than it makes its objects
one by one.
"""

from collections.abc import Iterator, Mapping
from datetime import date
from itertools import islice
from typing import Any

from pyoxigraph import Quad

from kbuilder.export.content import Content, ExportedEvent, Row
from kbuilder.export.rdf_profiles import Profile
from kbuilder.export.syntaxes import parsed
from kbuilder.export.terms import Minter, Term, about, supplied_iri, tagged, term, typed
from kbuilder.records import Candidate

_WORDNET_EVENT = "00029378-n"
_SUBJECTS_AT_ONCE = 1_000
_EVENT_COLUMNS = {
    "kb:start": "start",
    "kb:end": "end",
    "kb:dateBasis": "date_basis",
    "kb:datePrecision": "date_precision",
    "kb:dateSentence": "date_sentence",
    "kb:dateAsserted": "date_asserted",
    "kb:dateProbability": "date_probability",
    "kb:planned": "planned",
    "kb:firstReport": "first_report",
    "kb:lastReport": "last_report",
    "kb:reportCount": "reports",
    "kb:sourceCount": "sources",
    "kb:confidence": "confidence",
    "kb:gain": "bits",
    "kb:popularity": "popularity",
    "kb:keyword": "keywords",
    "kb:review": "review",
    "kb:nameReview": "name_review",
    "kb:dateReview": "date_review",
    "kb:parentReview": "parent_review",
}
_COARSE_DATES = {"year": (4, "xsd:gYear"), "month": (7, "xsd:gYearMonth")}
_PERIOD_COLUMNS = {"kb:start": "start_date", "kb:end": "end_date"}


class Describer:
    """With `guessed_dates`, the profile's date properties are given for every event.

    Each link between events is stated once, by its subject. An event that is described `alone`
    also states those that lead to it.
    """

    def __init__(
        self,
        content: Content,
        profile: Profile,
        mint: Minter,
        *,
        guessed_dates: bool = False,
        alone: bool = False,
    ) -> None:
        self._content = content
        self._profile = profile
        self._mint = mint
        self._guessed_dates = guessed_dates
        self._alone = alone
        self.count = 0  # of the events that it has described so far
        self._regions: set[Term] = set()
        self._type_iris = {id: profile.type_iri(id, one) for id, one in content.lemmas().items()}

    def quads(self) -> Iterator[Quad]:
        """The triples, in the default graph."""
        return parsed(self.text())

    def text(self) -> Iterator[str]:
        """N-Triples, in pieces of whole lines."""
        descriptions = self._descriptions()
        while some := list(islice(descriptions, _SUBJECTS_AT_ONCE)):
            yield "".join(some)

    def _descriptions(self) -> Iterator[str]:
        for event in self._content.events():
            self.count += 1
            yield from self._event(event)
        yield from map(self._entity, self._content.entities())
        yield from map(self._type, self._content.types())
        yield from map(self._relation, self._content.relations())
        for cluster in self._content.clusters():
            yield from self._cluster(cluster)
        yield from map(self._article, self._content.articles())
        yield from map(self._build, self._content.builds())
        for withdrawn in self._content.withdrawn():
            yield self._former(withdrawn, None)
        for former, successor in self._content.dissolutions():
            yield about(
                self._mint("event", former), ("kb:dissolvedInto", self._mint("event", successor))
            )

    def _event(self, event: ExportedEvent) -> Iterator[str]:
        mint, profile, own = self._mint, self._profile, event["id"]
        node = mint("event", own)
        types = [(self._type_iris[kind["wordnet"]], kind) for kind in event["types"]]
        entities = [(mint("entity", entity["id"]), entity) for entity in event["participants"]]
        typings = [mint("typing", own, kind["wordnet"]) for _, kind in types]
        participations = [mint("participation", own, entity["id"]) for _, entity in entities]
        # The profile's terms carry only what is asserted. Candidates follow in kbuilder's own.
        best = [iri for iri, kind in types if kind["asserted"] and iri != term(profile.event_class)]
        wholes = [event["parent"]] if event["parent"] else []
        links = [
            *((profile.roles[one["role"]], iri) for iri, one in entities if one["asserted"]),
            *self._links(profile.whole, wholes, event["parts"]),
            *self._links(profile.next, event["before"], event["after"]),
        ]
        yield about(
            node,
            ("rdf:type", [term("kb:Event"), term(profile.event_class)]),
            (profile.type_property, best),
            ("rdfs:label", tagged(event["name"], event["language"])),
            ("dcterms:identifier", event["id"]),
            ("owl:sameAs", list(map(supplied_iri, event["same_as"] or []))),
            *self._dates(event),
            *((name, iri) for name, iri in links if not name.startswith("^")),
            *_columns(event, _EVENT_COLUMNS),
            ("kb:dateEvidence", self._cited(event["date_article"])),
            ("kb:typing", typings),
            ("kb:participation", participations),
            ("prov:wasDerivedFrom", [mint("article", article) for article in event["articles"]]),
            ("prov:wasGeneratedBy", event["build"] and mint("build", event["build"])),
        )
        for name, iri in links:
            if name.startswith("^"):
                yield about(iri, (name[1:], node))
        for typing, (iri, kind) in zip(typings, types, strict=True):
            yield about(
                typing, ("kb:type", iri), ("kb:score", kind["score"]), *self._evidence(kind)
            )
        for participation, (iri, entity) in zip(participations, entities, strict=True):
            yield _involved(participation, iri, entity["involvement"])
            yield about(participation, ("kb:role", entity["role"]), *self._evidence(entity))
        for former in event["former_ids"]:
            yield self._former(former, node)

    def _evidence(self, fact: Candidate) -> Iterator[tuple[str, Any]]:
        yield "kb:asserted", fact["asserted"]
        yield "kb:probability", fact["probability"]
        yield "kb:evidence", self._cited(fact["article"])
        yield "kb:sentence", fact["sentence"]
        yield "kb:review", fact["review"]

    def _cited(self, article: str | None) -> Term | None:
        return self._mint("article", article) if article and self._content.evidence else None

    def _links(
        self, name: str, targets: list[str], sources: list[str]
    ) -> Iterator[tuple[str, Term]]:
        objects, subjects = (sources, targets) if name.startswith("^") else (targets, sources)
        name = name.removeprefix("^")
        for other in objects:
            yield name, self._mint("event", other)
        for other in subjects if self._alone else ():
            yield f"^{name}", self._mint("event", other)

    def _dates(self, event: ExportedEvent) -> Iterator[tuple[str, Any]]:
        """A standard date property is a claim, so it is left out where the date is a guess."""
        profile, precision = self._profile, event["date_precision"]
        start, end = event["start"], event["end"]
        if event["date_asserted"] or self._guessed_dates:
            yield profile.start, _at_precision(start, precision)
            if profile.single_day and precision == "day" and start == end:
                yield profile.single_day, start
        elif profile.latest_start and not event["planned"]:
            yield profile.latest_start, event["first_report"]
        if event["end_stated"] or self._guessed_dates:
            yield profile.end, _at_precision(end, precision)

    def _former(self, former: str, successor: Term | None) -> str:
        # Not owl:sameAs: after a split, the successor is only a part of what the id meant.
        return about(
            self._mint("event", former),
            ("rdf:type", term("kb:FormerEvent")),
            ("dcterms:identifier", former),
            ("owl:deprecated", True),
            ("dcterms:isReplacedBy", successor),
        )

    def _entity(self, entity: Row) -> str:
        kind = entity["kind"] or "other"
        supplied = {text: supplied_iri(text) for text in entity["same_as"] or []}
        variants = [name for name in entity["variants"] or [] if name != entity["name"]]
        regions = list(map(supplied_iri, entity["region_iris"] or []))
        labels = map(self._region, regions, entity["regions"] or [])
        return about(
            self._mint("entity", entity["id"]),
            ("rdf:type", [term("kb:Entity"), term(self._profile.entity_classes[kind])]),
            ("rdfs:label", tagged(entity["name"])),
            ("skos:altLabel", [tagged(name) for name in variants]),
            ("dcterms:identifier", entity["id"]),
            ("kb:kind", kind),
            ("owl:sameAs", [iri for iri in supplied.values() if iri]),
            ("schema:identifier", [text for text, iri in supplied.items() if not iri]),
            ("schema:description", tagged(entity["description"])),
            ("schema:latitude", entity["latitude"]),
            ("schema:longitude", entity["longitude"]),
            ("schema:containedInPlace", regions),
        ) + "".join(labels)

    def _region(self, iri: Term | None, name: str) -> str:
        """Its label, the first time. No article need name it."""
        if not iri or iri in self._regions:
            return ""
        self._regions.add(iri)
        return about(iri, ("rdfs:label", tagged(name)))

    def _type(self, kind: Row) -> str:
        profile, node = self._profile, self._type_iris[kind["id"]]
        parents = [self._type_iris[parent] for parent in kind["parents"]]
        is_class = profile.type_property == "rdf:type"
        if kind["id"] == _WORDNET_EVENT and is_class and node != term(profile.event_class):
            parents.append(term(profile.event_class))
        lemmas = [lemma for lemma in kind["lemmas"] if lemma != kind["name"]]
        return about(
            node,
            ("rdf:type", [term("kb:EventType"), term(profile.type_class)]),
            ("rdfs:label", tagged(kind["name"])),
            ("skos:altLabel", [tagged(lemma) for lemma in lemmas]),
            ("dcterms:identifier", kind["id"]),
            (profile.subtype, parents),
        )

    def _relation(self, relation: Row) -> str:
        mint, pair = self._mint, (relation["first"], relation["second"])
        return about(
            mint("relation", *pair, relation["start_date"].isoformat()),
            ("rdf:type", term("kb:DynamicRelation")),
            ("kb:between", [mint("entity", entity) for entity in pair]),
            *_columns(relation, _PERIOD_COLUMNS),
            ("kb:strength", relation["strength"]),
            ("kb:reportCount", relation["reports"]),
            ("prov:wasDerivedFrom", [mint("article", one) for one in relation["articles"]]),
        )

    def _cluster(self, cluster: Row) -> Iterator[str]:
        mint, own, members = self._mint, cluster["id"], cluster["members"]
        memberships = [mint("membership", own, member["entity"]) for member in members]
        yield about(
            mint("cluster", own),
            ("rdf:type", term("kb:Cluster")),
            ("dcterms:identifier", cluster["id"]),
            *_columns(cluster, _PERIOD_COLUMNS),
            ("kb:confidence", cluster["confidence"]),
            ("kb:popularity", cluster["popularity"]),
            ("kb:keyword", cluster["keywords"]),
            ("kb:membership", memberships),
            ("kb:supports", [mint("event", event) for event in cluster["events"]]),
        )
        for membership, member in zip(memberships, members, strict=True):
            yield _involved(membership, mint("entity", member["entity"]), member["involvement"])

    def _article(self, article: Row) -> str:
        mint = self._mint
        return about(
            mint("article", article["id"]),
            ("rdf:type", [term("schema:NewsArticle"), term("prov:Entity")]),
            ("schema:headline", tagged(article["title"], article["language"])),
            ("dcterms:identifier", article["id"]),
            ("schema:datePublished", article["published"]),
            ("kb:publishedAt", typed(article["published_at"], "xsd:dateTime")),
            ("kb:source", article["source"]),
            ("schema:url", typed(article["url"], "xsd:anyURI")),
            ("schema:inLanguage", article["language"]),
            ("kb:centrality", article["centrality"]),
            ("kb:copyOf", article["copy_of"] and mint("article", article["copy_of"])),
            ("schema:mentions", [mint("entity", entity) for entity in article["mentions"]]),
            ("schema:articleBody", tagged(article.get("text"), article["language"])),
        )

    def _build(self, build: Row) -> str:
        return about(
            self._mint("build", build["id"]),
            ("rdf:type", [term("kb:Build"), term("prov:Activity")]),
            ("dcterms:identifier", build["id"]),
            ("prov:endedAtTime", typed(build["finished_at"], "xsd:dateTime")),
            ("kb:version", build["version"]),
            ("kb:settings", build["settings"]),
            ("kb:model", build["models"]),
        )


def _columns(record: Mapping[str, Any], columns: dict[str, str]) -> list[tuple[str, Any]]:
    return [(name, record[column]) for name, column in columns.items()]


def _involved(node: Term, entity: Term, involvement: float | None) -> str:
    return about(node, ("kb:entity", entity), ("kb:involvement", involvement))


def _at_precision(day: date, precision: str) -> Term | None:
    length, datatype = _COARSE_DATES.get(precision, (10, "xsd:date"))
    return typed(day.isoformat()[:length], datatype)
