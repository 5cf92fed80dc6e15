"""WordNet event types and the language models that assign them."""
