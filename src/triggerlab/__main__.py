"""`python -m triggerlab`."""

from triggerlab.cli.main import program

program()
