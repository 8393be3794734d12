"""One module a command: its help, its examples and the options that it alone has."""
