"""The workings of the finite learners: their exact chains, their kernels and their traces."""
