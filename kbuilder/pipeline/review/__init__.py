"""Reviewing: the queue, and the decisions on it."""
