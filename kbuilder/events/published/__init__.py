"""EVIN's graph, code length and two coarsening algorithms, as published."""

from kbuilder.events.published.coarsening import coarsen_as_published

__all__ = ["coarsen_as_published"]
