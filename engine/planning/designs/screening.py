"""Definitive screening designs (Jones and Nachtsheim), from conference matrices.

Each run comes with its mirror image, so no main effect is aliased with any second-order term.
"""

import math
from functools import cache

import numpy as np

from engine.base import Bools, Floats

LARGEST_ORDER = 50
SIGN_TRIALS = 200


def orders() -> list[int]:
    """Those for which a conference matrix can be built here."""
    return [order for order in range(4, LARGEST_ORDER + 1, 2) if _conference(order) is not None]


def definitive(has_middle: Bools, order: int) -> Floats:
    """(2 order + 1, factors), or one run more if some factor has only two levels.

    Such a factor takes a sign in place of each zero, chosen to keep the main effects most precise.
    """
    matrix = _conference(order)
    assert matrix is not None
    half = np.vstack([matrix[:, : len(has_middle)], np.zeros(len(has_middle))])
    if has_middle.all():
        return np.vstack([half, -half[:-1]])
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (SIGN_TRIALS, *half.shape))
    trials = np.where((half == 0) & ~has_middle, signs, half)
    half = trials[np.linalg.slogdet(trials.transpose(0, 2, 1) @ trials)[1].round(9).argmax()]
    return np.vstack([half, -half])


@cache
def _conference(order: int) -> Floats | None:
    """Orthogonal columns of ±1, with a zero diagonal: Paley's, or a skew one doubled."""
    if (core := _jacobsthal(order - 1)) is not None:
        edge = np.ones((1, order - 1))
        sign = 1 if order % 4 == 2 else -1
        return np.block([[np.zeros((1, 1)), edge], [sign * edge.T, core]])
    if order % 8 == 0 and (half := _conference(order // 2)) is not None:
        identity = np.eye(order // 2)
        return np.block([[half, half + identity], [half - identity, -half]])
    return None


def _jacobsthal(size: int) -> Floats | None:
    """Whether each difference is a square, in a field of a prime's or a prime square's elements."""
    prime = size if _is_prime(size) else math.isqrt(size)
    if not _is_prime(prime) or size not in (prime, prime**2):
        return None
    character = -np.ones(prime)
    character[np.arange(prime) ** 2 % prime] = 1
    character[0] = 0
    differences = np.subtract.outer(np.arange(prime), np.arange(prime))
    if size == prime:
        return np.asarray(character[differences % prime])
    # With n no square, a + b√n is a square exactly when its norm, a² − n b², is one.
    ones, non_square = np.ones_like(differences), int(character.argmin())
    norms = np.kron(differences**2, ones) - non_square * np.kron(ones, differences**2)
    return np.asarray(character[norms % prime])


def _is_prime(number: int) -> bool:
    return number > 1 and all(number % divisor for divisor in range(2, math.isqrt(number) + 1))
