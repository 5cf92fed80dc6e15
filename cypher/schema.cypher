// What kbuilder creates in Neo4j before its first write. Only nodes with the label KBuilder are
// constrained, so other tools may keep their own Article, Entity or Event.
CREATE CONSTRAINT kbuilder_key IF NOT EXISTS FOR (n:KBuilder) REQUIRE (n.kbuilder, n.id) IS UNIQUE;

// For queries that also run on the embedded store, where a node has one label only.
CREATE INDEX kbuilder_article IF NOT EXISTS FOR (n:Article) ON (n.kbuilder, n.id);
CREATE INDEX kbuilder_entity IF NOT EXISTS FOR (n:Entity) ON (n.kbuilder, n.id);
CREATE INDEX kbuilder_event IF NOT EXISTS FOR (n:Event) ON (n.kbuilder, n.id);

// For your own queries, which need not name `kbuilder`. Ids and names have text indexes: unlike
// range indexes, they also serve CONTAINS, and leave you free to add a constraint of your own.
CREATE TEXT INDEX kbuilder_event_by_id IF NOT EXISTS FOR (n:Event) ON (n.id);
CREATE TEXT INDEX kbuilder_event_by_name IF NOT EXISTS FOR (n:Event) ON (n.name);
CREATE TEXT INDEX kbuilder_entity_by_id IF NOT EXISTS FOR (n:Entity) ON (n.id);
CREATE TEXT INDEX kbuilder_entity_by_name IF NOT EXISTS FOR (n:Entity) ON (n.name);
CREATE TEXT INDEX kbuilder_article_by_id IF NOT EXISTS FOR (n:Article) ON (n.id);
CREATE TEXT INDEX kbuilder_eventtype_by_id IF NOT EXISTS FOR (n:EventType) ON (n.id);
CREATE TEXT INDEX kbuilder_eventtype_by_name IF NOT EXISTS FOR (n:EventType) ON (n.name);
CREATE TEXT INDEX kbuilder_cluster_by_id IF NOT EXISTS FOR (n:Cluster) ON (n.id);
CREATE INDEX kbuilder_event_by_start_date IF NOT EXISTS FOR (n:Event) ON (n.start_date);
CREATE INDEX kbuilder_event_by_end_date IF NOT EXISTS FOR (n:Event) ON (n.end_date);
CREATE INDEX kbuilder_article_by_published IF NOT EXISTS FOR (n:Article) ON (n.published);
CREATE INDEX kbuilder_cluster_by_start_date IF NOT EXISTS FOR (n:Cluster) ON (n.start_date);
