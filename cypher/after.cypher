// What followed an event, however long the chain.
// $event (event): an event's id
//
// Chains branch and rejoin. The comment in the pattern tells the embedded store that one path to
// each event is enough, which Neo4j concludes from DISTINCT.
MATCH (given:Event {kbuilder: 'Event', id: $event})
WHERE NOT given.hidden
MATCH (given)-[:HAPPENED_BEFORE*/* any path */]->(e:Event {kbuilder: 'Event'})
WITH DISTINCT e
WHERE NOT e.hidden
RETURN e.id AS id, e.name AS name, e.start_date AS start_date, e.end_date AS end_date,
       CASE WHEN e.planned THEN 'planned' WHEN e.date_asserted THEN e.date_precision
            WHEN e.date_basis = 'text' THEN 'doubtful' ELSE 'publication' END AS dating
ORDER BY start_date, name, id
