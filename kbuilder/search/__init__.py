"""Full-text search: reading a query, the index, and ranking events."""
