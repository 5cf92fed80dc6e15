// Events of a type, or of a narrower one, in a place.
// $type (type): a type's name or WordNet synset id
// $place (entity): a place's name or id
// $min_confidence (number, default 0.5): 0 for every event
MATCH (own:EventType {kbuilder: 'EventType'})-[:SUBCLASS_OF*0..]->(t:EventType)
WHERE $type IN [t.id, t.name]
WITH DISTINCT own
MATCH (own)<-[typed:HAS_TYPE]-(e:Event {kbuilder: 'Event'})<-[:PARTICIPATED_IN]-(n:Entity)
WHERE n.kind = 'place' AND e.confidence >= $min_confidence AND NOT e.hidden
  AND $place IN [n.id, n.name]
WITH DISTINCT e, own.id AS own_id, own.name AS type, typed.score AS score
// Only an event's best type counts: the others are candidates.
MATCH (e)-[rival:HAS_TYPE]->(other:EventType)
WITH e, type, max(CASE WHEN rival.score > score OR (rival.score = score AND other.id < own_id)
                       THEN 1 ELSE 0 END) AS beaten, own_id
WHERE beaten = 0
RETURN e.id AS id, e.name AS name, e.start_date AS start_date, e.end_date AS end_date,
       CASE WHEN e.planned THEN 'planned' WHEN e.date_basis = 'text' THEN e.date_precision
            ELSE 'publication' END AS dating,
       type
ORDER BY start_date, name, id
