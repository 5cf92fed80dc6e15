"""Reports into events, and events into stories, by coarsening a graph (EVIN)."""
