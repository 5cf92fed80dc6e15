"""Grouping and chaining quality of kbuilder and of its baselines. See docs/evaluation.md."""
