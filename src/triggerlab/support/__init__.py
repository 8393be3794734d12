"""Plumbing that knows nothing of language or chains."""
