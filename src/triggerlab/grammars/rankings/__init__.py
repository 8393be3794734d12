"""Optimality Theory: spaces whose grammars are rankings of constraints. Start with `space.py`."""
