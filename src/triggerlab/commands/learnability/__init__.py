"""The `learnability` command."""
