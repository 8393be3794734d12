"""Analyses of weighted constraints: MaxEnt and Harmonic Grammar."""
