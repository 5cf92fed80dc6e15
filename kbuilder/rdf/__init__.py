"""The knowledge base as RDF, and SPARQL over it."""
