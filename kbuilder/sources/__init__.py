"""Readers that turn files and feeds into article records."""
