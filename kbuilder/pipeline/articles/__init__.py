"""Stages that add and retract articles."""
