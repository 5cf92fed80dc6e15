"""Stages that find, train and list event types."""
