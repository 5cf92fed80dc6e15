"""The named-entity tagger."""
