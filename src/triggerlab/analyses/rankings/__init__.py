"""Analyses of constraint rankings that need no list of them."""
