"""Tables as LaTeX that fits the page."""
