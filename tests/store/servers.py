"""The throw-away Neo4j, as a user's own program reaches it."""

import os

from neo4j import GraphDatabase


def driver_of(uri):
    auth = (os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"])
    return GraphDatabase.driver(uri, auth=auth, notifications_min_severity="OFF")
