"""The `typology` command."""
