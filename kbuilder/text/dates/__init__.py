"""The times that one article names."""
