// The articles that report an event or its parts, the first to be published first.
// $event (event): an event's id
MATCH (given:Event {kbuilder: 'Event', id: $event})<-[:SUB_EVENT_OF*0..]-(part:Event)
WHERE NOT given.hidden AND NOT part.hidden
MATCH (part)<-[:REPORTS]-(a:Article {kbuilder: 'Article'})
// Times count across time zones. An article with no time counts as the last of its day.
WITH a, datetime(coalesce(a.published_at, toString(a.published) + 'T23:59:59Z')) AS moment
RETURN a.id AS id, a.source AS source, coalesce(a.published_at, toString(a.published)) AS published,
       a.title AS title, a.url AS url
ORDER BY moment, id
