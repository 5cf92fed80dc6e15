// Unreviewed events, each with its gravest doubt. `kbuilder review` ranks what is worth a look.
// $min_confidence (number, default 0.5): a confidence below this is a doubt
MATCH (e:Event {kbuilder: 'Event'})
WHERE NOT e.hidden AND (e.review IS NULL OR e.review = 'changed')
WITH e, CASE WHEN e.confidence < $min_confidence THEN 'low confidence'
             WHEN e.planned THEN 'only planned'
             WHEN e.sources < 2 THEN 'one source'
             WHEN e.date_basis <> 'text' THEN 'dated by publication'
             WHEN NOT e.date_asserted THEN 'doubtful date'
             ELSE '' END AS doubt
WHERE doubt <> ''
RETURN e.id AS id, e.name AS name, doubt, e.confidence AS confidence, e.reports AS reports
ORDER BY reports DESC, confidence, name, id
