// When two entities were connected, and through which events.
// $first (entity): an entity's name or id
// $second (entity): the other entity
// $min_confidence (number, default 0.5): 0 for every event
MATCH (a:Entity {kbuilder: 'Entity'})
WHERE $first IN [a.id, a.name]
WITH a
MATCH (b:Entity {kbuilder: 'Entity'})
WHERE $second IN [b.id, b.name] AND b.id <> a.id
// One timeline of two kinds of row. The engines have no common way to sort a UNION.
UNWIND ['relation', 'event'] AS link
OPTIONAL MATCH (a)-[r:DYNAMIC_RELATION]-(b)
WHERE link = 'relation'
OPTIONAL MATCH (a)-[:PARTICIPATED_IN]->(e:Event {kbuilder: 'Event'})<-[:PARTICIPATED_IN]-(b)
WHERE link = 'event' AND e.confidence >= $min_confidence AND NOT e.hidden
WITH link, r, e
WHERE r.start_date IS NOT NULL OR e.id IS NOT NULL
RETURN DISTINCT link, coalesce(r.start_date, e.start_date) AS start_date,
       coalesce(r.end_date, e.end_date) AS end_date,
       CASE WHEN e.planned THEN 'planned' WHEN e.date_asserted THEN e.date_precision
            WHEN e.date_basis = 'text' THEN 'doubtful' ELSE 'publication' END AS dating,
       r.strength AS strength, e.id AS id, e.name AS name
ORDER BY start_date, link DESC, name, id, end_date
