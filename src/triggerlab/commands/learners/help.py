"""The built-in learners, with their settings and sources."""

EXAMPLES = ("learners", "learners --format json")
