"""Listing, explaining and editing stored events."""
