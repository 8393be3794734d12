"""What commands have in common: their options, and their results."""
