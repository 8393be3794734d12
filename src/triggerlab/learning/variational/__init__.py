"""Yang's variational learner: its rule is in `learner.py`, and the rest makes it fast."""
