"""Stages that discover, compare, edit and list events."""
