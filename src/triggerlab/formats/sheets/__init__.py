"""From a text or xlsx file to a grid of cells, before any meaning is given to its columns."""
