// Events of a type, or of a narrower one, in a place or anywhere inside it.
// $type (type): a type's name or WordNet synset id
// $place (place): the name, id or GeoNames IRI of a place or a region
// $min_confidence (number, default 0.5): 0 for every event
MATCH (own:EventType {kbuilder: 'EventType'})-[:SUBCLASS_OF*0..]->(t:EventType)
WHERE $type IN [t.id, t.name]
WITH DISTINCT own
MATCH (own)<-[typed:HAS_TYPE]-(e:Event {kbuilder: 'Event'})<-[there:PARTICIPATED_IN]-(n:Entity)
WHERE typed.asserted AND there.asserted AND there.role = 'place'
  AND e.confidence >= $min_confidence AND NOT e.hidden
  AND ($place IN [n.id, n.name] OR $place IN n.same_as OR $place IN n.regions
       OR $place IN n.region_iris)
WITH DISTINCT e, own.name AS type
RETURN e.id AS id, e.name AS name, e.start_date AS start_date, e.end_date AS end_date,
       CASE WHEN e.planned THEN 'planned' WHEN e.date_asserted THEN e.date_precision
            WHEN e.date_basis = 'text' THEN 'doubtful' ELSE 'publication' END AS dating,
       type
ORDER BY start_date, name, id
