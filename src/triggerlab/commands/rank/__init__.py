"""The `rank` command."""
