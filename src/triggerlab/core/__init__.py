"""Spaces, environments, scenarios and what a learner is."""
