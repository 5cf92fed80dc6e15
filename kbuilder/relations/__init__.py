"""Dynamic relationships between entities and their temporal clusters (DROP)."""
