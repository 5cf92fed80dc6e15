"""The explorer: pages, a JSON API and a SPARQL endpoint, all of which only read."""
