"""The part of a knowledge base that is exported, and the formats that are not RDF."""
