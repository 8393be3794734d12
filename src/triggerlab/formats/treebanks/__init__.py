"""From the trees of Universal Dependencies to the forms of a word-order space."""
