// What kbuilder creates in Neo4j before its first write. Only nodes with the label KBuilder or the
// property `kbuilder` are affected, so other tools may keep their own Article, Entity or Event.
CREATE CONSTRAINT kbuilder_key IF NOT EXISTS FOR (n:KBuilder) REQUIRE (n.kbuilder, n.id) IS UNIQUE;

// For queries that also run on the embedded store, where a node has one label only.
CREATE INDEX kbuilder_article IF NOT EXISTS FOR (n:Article) ON (n.kbuilder, n.id);
CREATE INDEX kbuilder_entity IF NOT EXISTS FOR (n:Entity) ON (n.kbuilder, n.id);
CREATE INDEX kbuilder_event IF NOT EXISTS FOR (n:Event) ON (n.kbuilder, n.id);
