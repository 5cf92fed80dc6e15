import pytest

from kbuilder.rdf_queries import check_sparql
from kbuilder.sparql_mistakes import SparqlSyntaxError


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("«SELCT» * { ?a ?b ?c }", "Write SELECT"),
        ("SELECT ?a«,» ?b { ?a ?b ?c }", "comma"),
        ("SELECT * { ?é ?b '''x\ny''' # it's so\n «?d» ?e ?f }", "dot or a semicolon"),
        ("SELECT * { ?a «rdsf:label» ?c }", "undeclared prefix.*rdfs"),
        ("SELECT * { ?a ?b «http:»//example.org/a }", "angle brackets"),
        ("SELECT * «{» ?a ?b ?c LIMIT 3", "not closed"),
        ('SELECT * { ?a ?b «"»abc }', "string is not closed"),
        ("SELECT * { ?a ?b «“»abc” }", "straight quotes"),
        ("SELECT * { ?a ?b ?c FILTER(?a «==» 1) }", "write ="),
        ("SELECT * { ?a ?b ?c FILTER «?a» = 1 }", "round brackets"),
        ("SELECT ?a «COUNT»(?b) { ?a ?b ?c }", "AS"),
        ("SELECT «?a» (COUNT(?b) AS ?n) { ?a ?b ?c }", "GROUP BY"),
        ("SELECT * { ?a ?b ?c } LIMIT 2 «ORDER» BY ?a", "in turn"),
        ("SELECT * { ?a ?b ?c } «LIMIT»", "too early"),
    ],
)
def test_the_place_and_the_likely_cause(marked, cause):
    query = marked.replace("«", "").replace("»", "")
    with pytest.raises(SparqlSyntaxError, match=cause) as caught:
        check_sparql(query)
    start, stop = caught.value.start, caught.value.stop
    assert f"{query[:start]}«{query[start:stop]}»{query[stop:]}" == marked
