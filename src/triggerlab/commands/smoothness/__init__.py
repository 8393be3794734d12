"""The `smoothness` command."""
