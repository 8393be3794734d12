"""The learners, one module a family."""
