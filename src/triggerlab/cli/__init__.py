"""The command line, and the `%%theory` cell of a notebook."""
