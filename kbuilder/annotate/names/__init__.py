"""The names in one article."""
