"""The `weigh` command."""
