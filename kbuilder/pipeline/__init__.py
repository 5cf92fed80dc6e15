"""The stages: each reads tables from a store, runs algorithms and stages changes."""
