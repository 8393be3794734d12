"""Finite Markov chains."""
