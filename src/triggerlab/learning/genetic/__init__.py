"""The genetic learner. `rule.py` is its definition."""
