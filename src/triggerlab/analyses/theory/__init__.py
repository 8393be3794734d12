"""Exact analyses of theories too large to list, on decision diagrams."""
