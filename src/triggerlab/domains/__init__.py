"""Linguistic theories, each turned into a space."""
