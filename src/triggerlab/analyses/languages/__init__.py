"""How a space's languages relate, whatever the learner: overlap, triggers, equivalence and smoothness."""
