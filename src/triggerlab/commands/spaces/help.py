"""List the built-in spaces, with their settings and sources."""

EXAMPLES = ("spaces", "spaces --format markdown")
