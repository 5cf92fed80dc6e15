// What happened in a period, by the number of independent sources.
// $since (date, default 0001-01-01): the first day
// $until (date, default 9999-12-31): the last day
// $min_confidence (number, default 0.5): 0 for every event
MATCH (e:Event {kbuilder: 'Event'})
WHERE e.end_date >= date($since) AND e.start_date <= date($until)
  AND e.confidence >= $min_confidence AND NOT e.hidden
RETURN e.id AS id, e.name AS name, e.start_date AS start_date, e.end_date AS end_date,
       CASE WHEN e.planned THEN 'planned' WHEN e.date_asserted THEN e.date_precision
            WHEN e.date_basis = 'text' THEN 'doubtful' ELSE 'publication' END AS dating,
       e.sources AS sources
ORDER BY sources DESC, start_date, name, id
