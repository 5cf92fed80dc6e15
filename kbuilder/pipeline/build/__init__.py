"""The stages of a build. Start at `run.py`."""
