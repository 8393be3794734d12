"""Text that a spreadsheet would run as a formula. CSV files mark it as text with a leading apostrophe."""

# '=1+1', '@x', '+V2' or '-ed', but not '+' or '-1'. Marked text is marked again, so that reading gives it back.
FORMULA = r"('*(?:[=@].|[+-].*[^0-9.]))"
