"""The `noise` command."""
