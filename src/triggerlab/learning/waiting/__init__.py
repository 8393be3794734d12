"""The learner that waits for unambiguous triggers. `rule.py` is its definition."""
