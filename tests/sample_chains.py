"""Chains whose answers are known."""

import numpy as np
from scipy import sparse

from triggerlab.markov import MarkovChain


def with_stays(moves):
    moves = sparse.csr_array(moves)
    return MarkovChain.from_moves(moves.indptr.astype(np.int64), moves.indices.astype(np.int32), moves.data)


def line(up, down):
    return sparse.diags_array([np.asarray(up)[:-1], np.asarray(down)[1:]], offsets=[1, -1])


def ruin(size, up, down):
    inner = np.arange(size) % (size - 1) > 0
    return with_stays(line(up * inner, down * inner))


def reflecting(size, up, down):
    return with_stays(line(np.full(size, up), np.full(size, down)))
