"""Stages that find, list and score dynamic relations."""
