"""Searching a store: keeping its index current, and saying why an event was found."""
