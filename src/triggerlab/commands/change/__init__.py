"""The `change` command."""
