"""The `spaces` command."""
