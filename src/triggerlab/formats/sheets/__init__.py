"""From a text file, a workbook or a data frame to a grid of cells, before any meaning is given to its columns."""
