"""A researcher's own finite learner, written in plain Python."""
