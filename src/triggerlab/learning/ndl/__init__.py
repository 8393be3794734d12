"""The No-Defaults Learner. `rules.py` is its definition."""
