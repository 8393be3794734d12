"""What the finite learners share: parts of their exact chains, and simulation by jumps along those."""
