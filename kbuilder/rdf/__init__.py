"""Exports and SPARQL."""
