"""Names for events."""
