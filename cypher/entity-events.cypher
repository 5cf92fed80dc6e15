// What an entity took part in.
// $entity (entity): an entity's name or id
// $min_confidence (number, default 0.5): 0 for every event
MATCH (n:Entity {kbuilder: 'Entity'})
WHERE $entity IN [n.id, n.name]
MATCH (n)-[took_part:PARTICIPATED_IN]->(e:Event {kbuilder: 'Event'})
WHERE e.confidence >= $min_confidence AND NOT e.hidden
RETURN e.id AS id, e.name AS name, e.start_date AS start_date, e.end_date AS end_date,
       CASE WHEN e.planned THEN 'planned' WHEN e.date_asserted THEN e.date_precision
            WHEN e.date_basis = 'text' THEN 'doubtful' ELSE 'publication' END AS dating,
       n.name AS entity, took_part.involvement AS involvement,
       took_part.role AS role, took_part.asserted AS asserted
ORDER BY start_date, name, id, entity
