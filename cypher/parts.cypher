// An event's parts, at any depth.
// $event (event): an event's id
MATCH (given:Event {kbuilder: 'Event', id: $event})<-[:SUB_EVENT_OF*]-(e:Event {kbuilder: 'Event'})
WHERE NOT given.hidden AND NOT e.hidden
RETURN e.id AS id, e.name AS name, e.start_date AS start_date, e.end_date AS end_date,
       CASE WHEN e.planned THEN 'planned' WHEN e.date_asserted THEN e.date_precision
            WHEN e.date_basis = 'text' THEN 'doubtful' ELSE 'publication' END AS dating,
       e.reports AS reports
ORDER BY start_date, name, id
