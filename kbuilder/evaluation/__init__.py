"""Scores against labels. Nothing here runs during a build."""
