// Events in a place, or in any place inside it.
// $place (place): the name, id or GeoNames IRI of a place or a region
// $min_confidence (number, default 0.5): 0 for every event
MATCH (n:Entity {kbuilder: 'Entity'})-[there:PARTICIPATED_IN]->(e:Event {kbuilder: 'Event'})
WHERE there.asserted AND there.role = 'place' AND e.confidence >= $min_confidence AND NOT e.hidden
  AND ($place IN [n.id, n.name] OR $place IN n.same_as OR $place IN n.regions
       OR $place IN n.region_iris)
RETURN e.id AS id, e.name AS name, e.start_date AS start_date, e.end_date AS end_date,
       CASE WHEN e.planned THEN 'planned' WHEN e.date_asserted THEN e.date_precision
            WHEN e.date_basis = 'text' THEN 'doubtful' ELSE 'publication' END AS dating,
       n.name AS place
ORDER BY start_date, name, id, place
