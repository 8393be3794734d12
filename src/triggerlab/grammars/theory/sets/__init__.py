"""The third step: sets of grammars, as decision diagrams or as the columns of a table."""
