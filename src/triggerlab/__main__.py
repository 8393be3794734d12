"""`python -m triggerlab`."""

from triggerlab.cli.main import main

main()
