"""Articles grouped, nested, dated, named and chained as events (EVIN)."""
