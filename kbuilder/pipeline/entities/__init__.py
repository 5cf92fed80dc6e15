"""Stages that link, list and edit entities."""
