"""The Triggering Learning Algorithm. `rule.py` is its definition."""
