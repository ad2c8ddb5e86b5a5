"""Regular two-level fractional factorials of minimum aberration.

A column of a design of 2^q runs is a product of base factors, written as a bit mask. Columns are
added one at a time by beam search, keeping the designs with the fewest short words.
"""

import math
from functools import cache

import numpy as np

from engine.base import Floats, Ints

BEAM = 100
LONGEST_WORD = 8  # that aberration counts


@cache
def fraction(factors: int, runs: int) -> Floats:
    """(runs, factors) of −1 and 1. `runs` is a power of two, above `factors`."""
    # With many factors an open search can miss resolution IV, which odd products always have.
    design = _by_beam_search(factors, runs, odd_first=False)
    rival = _by_beam_search(factors, runs, odd_first=True)
    return min(design, rival, key=lambda own: _word_length_pattern(own).tolist())


def _by_beam_search(factors: int, runs: int, odd_first: bool) -> Floats:
    bases = runs.bit_length() - 1
    bits = (np.arange(runs)[:, None] >> np.arange(bases)) & 1
    columns = bits @ bits.T % 2  # (masks, runs)
    designs = 2 ** np.arange(bases)[None]  # (beam, columns so far) of masks
    for count in range(bases + 1, factors + 1):
        parents, masks = np.divmod(np.arange(len(designs) * runs), runs)
        is_open = (masks > 0) & (designs[parents] != masks[:, None]).all(axis=1)
        if odd_first and count <= runs // 2:
            is_open &= bits[masks].sum(axis=1) % 2 == 1
        parents, masks = parents[is_open], masks[is_open]
        weights = columns[designs].sum(axis=1)[parents] + columns[masks]
        best = np.unique(_word_lengths(weights, count), axis=0, return_index=True)[1][:BEAM]
        designs = np.column_stack([designs[parents[best]], masks[best]])
    return np.asarray(1.0 - 2 * columns[designs[0]].T)


def _word_length_pattern(design: Floats) -> Ints:
    weights = (design != design[0]).sum(axis=1)
    return np.asarray(_word_lengths(weights[None], design.shape[1])[0])


def resolution(design: Floats) -> int | None:
    """The length of the shortest word in the defining relation, if any is short enough to count."""
    lengths = np.flatnonzero(_word_length_pattern(design))
    return int(lengths[0]) + 3 if len(lengths) else None


def _word_lengths(weights: Ints, factors: int) -> Ints:
    """(designs, lengths from 3): how many words each has, by the MacWilliams identity.

    `weights` is (designs, runs): in how many factors each run differs from the first.
    """
    lengths = range(3, LONGEST_WORD + 1)
    table = np.array([[_krawtchouk(n, w, factors) for w in range(factors + 1)] for n in lengths])
    return np.column_stack([row[weights].sum(axis=1) // weights.shape[1] for row in table])


def _krawtchouk(degree: int, weight: int, factors: int) -> int:
    terms = (
        math.comb(weight, j) * math.comb(factors - weight, degree - j) for j in range(degree + 1)
    )
    return sum(-term if j % 2 else term for j, term in enumerate(terms))
