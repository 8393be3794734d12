"""A folder a command: its function and result, its words, its figure and its help."""
