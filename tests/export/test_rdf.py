from dataclasses import replace
from datetime import date

import pyoxigraph
import pyshacl
import pytest
import rdflib
from export.sample import AWKWARD, EARTHQUAKE, ELECTION, ODD_ID, ROOT, VOTE, YAGO
from rdflib import OWL, RDF, RDFS, Graph, Literal, Namespace

from kbuilder import KnowledgeBase
from kbuilder.export.terms import PREFIXES
from kbuilder.pipeline.events.selection import EventFilter
from kbuilder.pipeline.export import ALL_EVENTS, ExportOptions, event_triples, quads, to_rdflib
from kbuilder.resources import ONTOLOGY
from kbuilder.settings import Settings

PROFILES = ("yago45", "yago3", "sem")
EVERYTHING = replace(ALL_EVENTS, text=True, mentions=True)
KB, SCHEMA, SEM, Y, WN, PROV, DC, DBO, XSD = (
    Namespace(PREFIXES[name])
    for name in ("kb", "schema", "sem", "yago", "wn30", "prov", "dcterms", "dbo", "xsd")
)
EVENT, ENTITY, ARTICLE = (
    Namespace(f"https://example.org/kb/{kind}/") for kind in ("event", "entity", "article")
)
SYNTAXES = {
    "turtle": ("turtle", pyoxigraph.RdfFormat.TURTLE),
    "ntriples": ("nt", pyoxigraph.RdfFormat.N_TRIPLES),
    "nquads": ("nquads", pyoxigraph.RdfFormat.N_QUADS),
    "jsonld": ("json-ld", pyoxigraph.RdfFormat.JSON_LD),
    "tsv": ("turtle", pyoxigraph.RdfFormat.TURTLE),
}


@pytest.fixture
def graph(sample):
    return lambda options=ALL_EVENTS, **changed: to_rdflib(
        sample, Settings(), replace(options, **changed)
    )


def tsv_as_turtle(content):
    """Without its fact ids, YAGO's TSV is Turtle."""
    rows = [line.split("\t") for line in content.decode().removesuffix("\n").split("\n")]
    assert {len(row) for row in rows} == {4}
    assert len({row[0] for row in rows}) == len(rows)
    head = [f"@base <{YAGO}> .", *(f"@prefix {name}: <{iri}> ." for name, iri in PREFIXES.items())]
    return "\n".join([*head, *(" ".join([*row[1:], "."]) for row in rows)]).encode()


def conforms(graph):
    return pyshacl.validate(graph, shacl_graph=Graph().parse(ONTOLOGY / "shapes.ttl"))[::2]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # raised inside rdflib's own parsers
@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("format", SYNTAXES)
def test_two_parsers_read_the_same_graph_from_every_syntax(
    sample, exported, graph, profile, format
):
    options = replace(EVERYTHING, profile=profile)
    content = exported(format, options)
    content = tsv_as_turtle(content) if format == "tsv" else content
    lenient, strict = SYNTAXES[format]

    parsed = [quad.triple for quad in pyoxigraph.parse(content, strict)]
    assert set(parsed) == {quad.triple for quad in quads(sample, Settings(), options)}
    assert len(parsed) == len(set(parsed))

    dataset = rdflib.Dataset()
    dataset.parse(data=content, format=lenient)
    read = {quad[:3] for quad in dataset.quads()}
    assert read == set(graph(options))
    assert (EVENT.odd, RDFS.label, Literal(AWKWARD, lang="en")) in read
    assert {Literal(AWKWARD), Literal(ODD_ID)} <= {value for _, _, value in read}


@pytest.mark.parametrize("profile", PROFILES)
def test_exports_meet_the_shapes(graph, profile):
    passed, report = conforms(graph(EVERYTHING, profile=profile, guessed_dates=True))
    assert passed, report


@pytest.mark.parametrize(
    "options",
    [
        ExportOptions(),
        ExportOptions(EventFilter(entity="UN"), mentions=True),
        ExportOptions(EventFilter(since=date(2010, 1, 20), until=date(2010, 7, 1))),
        ExportOptions(top_tenth=True),
    ],
)
def test_a_filtered_export_describes_everything_that_it_mentions(graph, options):
    data = graph(options)
    own = ("https://example.org/kb/", str(WN), "https://sws.geonames.org/")
    minted = {node for node in data.all_nodes() if str(node).startswith(own)}
    assert minted == set(data.subjects())
    passed, report = conforms(data)
    assert passed, report


@pytest.mark.parametrize(
    ("removed", "added"),
    [
        ((EVENT.quake, RDFS.label, None), None),
        ((EVENT.vote, PROV.wasDerivedFrom, None), None),
        ((EVENT.quake, PROV.wasGeneratedBy, None), None),
        ((ENTITY.haiti, None, None), None),
        ((ARTICLE.q2, None, None), None),
        ((None, KB.between, ENTITY.un), None),
        ((None, KB.involvement, None), None),
        ((EVENT.quake, KB.confidence, None), (EVENT.quake, KB.confidence, Literal(1.5))),
        ((EVENT.quake, KB.end, None), (EVENT.quake, KB.end, Literal(date(2009, 1, 1)))),
        (None, (EVENT.quake, SCHEMA.startDate, Literal(date(2010, 1, 13)))),
        (None, (EVENT.vote, SCHEMA.startDate, Literal("soon"))),
        (None, (EVENT.quake, Y.follows, EVENT.nowhere)),
        (None, (EVENT.quake, SCHEMA.superEvent, EVENT.relief)),
    ],
)
def test_the_shapes_reject_broken_data(graph, removed, added):
    data = graph()
    if removed:
        data.remove(removed)
    if added:
        data.add(added)
    assert not conforms(data)[0]


def test_a_real_build_meets_the_shapes(built_example):
    with KnowledgeBase(built_example) as kb:
        data = kb.to_rdflib()
    assert (None, SCHEMA.superEvent, None) in data
    passed, report = conforms(data)
    assert passed, report


def test_an_export_of_what_is_new_meets_the_shapes(graph):
    passed, report = conforms(graph(ExportOptions(new=True, mentions=True)))
    assert passed, report


def test_the_vocabulary_documents_every_term_and_has_no_spare_property(graph):
    vocabulary, data = Graph().parse(ONTOLOGY / "kbuilder.ttl"), graph(EVERYTHING)
    used = {part for triple in data for part in triple if part.startswith(KB)}
    assert used <= set(vocabulary.subjects(RDFS.comment))
    assert set(vocabulary.subjects(RDFS.range)) <= used


FACTS = {
    "yago45": [
        (EVENT.quake, RDF.type, SCHEMA.Event),
        (EVENT.quake, RDF.type, WN[EARTHQUAKE]),
        (WN[ELECTION], RDFS.subClassOf, WN[VOTE]),
        (WN[ROOT], RDFS.subClassOf, SCHEMA.Event),
        (EVENT.quake, SCHEMA.startDate, Literal(date(2010, 1, 12))),
        (EVENT.poll, SCHEMA.startDate, Literal("2009-12", datatype=XSD.gYearMonth)),
        (EVENT.sum, SCHEMA.endDate, Literal("2011", datatype=XSD.gYear)),
        (EVENT.quake, Y.participant, ENTITY.preval),
        (EVENT.quake, SCHEMA.location, ENTITY.haiti),
        (EVENT.quake, SCHEMA.about, ENTITY.richter),
        (EVENT.quake, SCHEMA.superEvent, EVENT.story),
        (EVENT.appeal, Y.follows, EVENT.airlift),
        (EVENT.poll, RDFS.label, Literal("Chile elects", lang="es")),
        (ENTITY.un, OWL.sameAs, Y["United%20Nations"]),
        (ENTITY.un, SCHEMA.identifier, Literal("Q1065")),
        (EVENT["old-quake"], DC.isReplacedBy, EVENT.quake),
        (EVENT.gone, OWL.deprecated, Literal(True)),
        (ARTICLE.q3, KB.copyOf, ARTICLE.q1),
    ],
    "yago3": [
        (EVENT.vote, RDF.type, Y.wordnet_election_100181781),
        (EVENT.airlift, RDF.type, Y.wordnet_happening_107283608),
        (
            Y.wordnet_earthquake_107428954,
            RDFS.subClassOf,
            Y.wordnet_geological_phenomenon_111417672,
        ),
        (EVENT.quake, Y.happenedOnDate, Literal(date(2010, 1, 12))),
        (EVENT.appeal, Y.endedOnDate, Literal(date(2010, 1, 25))),
        (ENTITY.preval, Y.participatedIn, EVENT.quake),
        (EVENT.quake, Y.happenedIn, ENTITY.haiti),
    ],
    "sem": [
        (EVENT.quake, SEM.eventType, WN[EARTHQUAKE]),
        (EVENT.quake, SEM.hasActor, ENTITY.preval),
        (EVENT.quake, SEM.hasPlace, ENTITY.haiti),
        (EVENT.story, SEM.hasSubEvent, EVENT.quake),
        (EVENT.airlift, DBO.nextEvent, EVENT.appeal),
        (EVENT.appeal, SEM.hasEndTimeStamp, Literal(date(2010, 1, 25))),
        (EVENT.airlift, SEM.hasLatestBeginTimeStamp, Literal(date(2010, 1, 18))),
    ],
}


@pytest.mark.parametrize("profile", PROFILES)
def test_each_profile_speaks_its_own_terms(graph, profile):
    data = graph(profile=profile)
    assert [fact for fact in FACTS[profile] if fact not in data] == []


def test_a_candidate_type_is_scored_but_not_asserted(graph):
    data = graph()
    assert (EVENT.airlift, RDF.type, WN[EARTHQUAKE]) not in data
    typings = data.objects(EVENT.airlift, KB.typing)
    scores = {data.value(one, KB.type): data.value(one, KB.score).value for one in typings}
    assert scores[WN[EARTHQUAKE]] == 0.3


@pytest.mark.parametrize(
    ("profile", "start"),
    [("yago45", SCHEMA.startDate), ("yago3", Y.startedOnDate), ("sem", SEM.hasBeginTimeStamp)],
)
def test_guessed_and_planned_dates_are_estimates_only(graph, profile, start):
    data = graph(profile=profile)
    assert set(data.subjects(KB.dateBasis)) - set(data.subjects(start)) == {
        EVENT.airlift,
        EVENT.vote,
    }
    assert data.value(EVENT.vote, KB.start) == Literal(date(2010, 11, 28))
    assert not {EVENT.story, EVENT.poll, EVENT.airlift} & set(data.subjects(Y.happenedOnDate))
    assert (EVENT.airlift, start, None) in graph(profile=profile, guessed_dates=True)


def test_a_story_does_not_end_with_its_latest_part(graph):
    data = graph()
    assert data.value(EVENT.story, SCHEMA.startDate) == Literal(date(2010, 1, 12))
    assert data.value(EVENT.story, SCHEMA.endDate) is None
    assert data.value(EVENT.story, KB.end) == Literal(date(2010, 1, 25))


def test_relations_keep_their_strength_and_their_exported_articles(graph):
    data = graph()
    relation = data.value(None, KB.strength, Literal(0.75))
    assert set(data.objects(relation, KB.between)) == {ENTITY.haiti, ENTITY.un}
    assert set(data.objects(relation, PROV.wasDerivedFrom)) == {ARTICLE.l1, ARTICLE.p1}
    assert data.value(relation, KB.reportCount) == Literal(3)


@pytest.mark.parametrize(
    ("wanted", "strengths"),
    [
        (EventFilter(), {0.75, 0.4, 0.5}),
        (EventFilter(since=date(2010, 6, 1)), {0.4, 0.5}),
        (EventFilter(type="election"), {0.5}),
    ],
)
def test_filters_narrow_the_relations(graph, wanted, strengths):
    assert {one.value for one in graph(events=wanted).objects(None, KB.strength)} == strengths


@pytest.mark.parametrize("base", ["https://news.example/id", "https://news.example/id/"])
def test_the_user_sets_the_base_iri(exported, base):
    content = exported("ntriples", base_iri=base).decode()
    assert "<https://news.example/id/event/quake>" in content
    assert "example.org/kb" not in content


def test_one_event_comes_with_its_links_in_both_directions(sample):
    own = event_triples(sample, Settings(), "airlift")
    assert set(own) <= {quad.triple for quad in quads(sample, Settings(), ALL_EVENTS)}
    links = {
        (one.subject.value, one.object.value)
        for one in own
        if one.predicate.value == str(Y.follows)
    }
    assert links == {
        (str(EVENT.airlift), str(EVENT.rumour)),
        (str(EVENT.appeal), str(EVENT.airlift)),
    }
    assert {one.subject.value for one in own if one.predicate.value == str(KB.dateBasis)} == {
        str(EVENT.airlift)
    }
    assert event_triples(sample, Settings(), "secret") == []


@pytest.mark.parametrize("profile", ["yago45", "yago3", "sem"])
def test_candidates_are_linked_in_no_standard_term(graph, profile):
    data = graph(profile=profile)

    def links(event, entity):
        return {*data.predicates(event, entity), *data.predicates(entity, event)}

    assert links(EVENT.quake, ENTITY.haiti)
    assert not links(EVENT.quake, ENTITY.chile)
    assert links(EVENT.poll, ENTITY.chile) == links(EVENT.quake, ENTITY.preval)  # a state that acts
    assert ENTITY.chile in set(data.objects(EVENT.quake, KB.participation / KB.entity))


def test_evidence_comes_on_request_and_without_the_full_text(graph):
    assert (None, KB.sentence, None) not in graph()
    data = graph(evidence=True)
    [fact] = data.subjects(KB.sentence, Literal("Quake hits Haiti"))
    assert data.value(data.value(fact, KB.evidence), SCHEMA.headline).value == "Report q1"
    assert (None, SCHEMA.articleBody, None) not in data
