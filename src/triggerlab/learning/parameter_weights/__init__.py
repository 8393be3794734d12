"""What the learners that hold a weight for each value of each parameter have in common."""
