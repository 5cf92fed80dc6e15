"""The queries that the query page offers. Each suits any knowledge base."""

EXAMPLES = {
    "Most reported events": """\
SELECT ?event ?name ?start ?dated_by ?reports WHERE {
  ?event kb:reportCount ?reports ; a kb:Event ; kb:confidence ?confidence ;
         rdfs:label ?name ; kb:start ?start ; kb:dateBasis ?dated_by .
  FILTER(?confidence >= 0.5)
}
ORDER BY DESC(?reports)
LIMIT 20""",
    "Events by type": """\
SELECT ?type (COUNT(?event) AS ?events) WHERE {
  ?event a kb:Event, ?class ; kb:confidence ?confidence .
  ?class rdfs:label ?type .
  FILTER(?confidence >= 0.5)
}
GROUP BY ?type
ORDER BY DESC(?events)
LIMIT 20""",
    "Busiest participants": """\
SELECT ?entity ?name (COUNT(?event) AS ?events) WHERE {
  ?event yago:participant ?entity .
  ?entity rdfs:label ?name .
}
GROUP BY ?entity ?name
ORDER BY DESC(?events)
LIMIT 20""",
    "What followed what": """\
SELECT ?earlier ?earlier_name ?later ?later_name WHERE {
  ?later yago:follows ?earlier ; rdfs:label ?later_name .
  ?earlier rdfs:label ?earlier_name .
}
LIMIT 20""",
}
