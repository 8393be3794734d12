"""Published figures, recomputed."""
