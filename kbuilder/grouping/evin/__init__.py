"""EVIN's graph, code length and two coarsening algorithms, as published."""
