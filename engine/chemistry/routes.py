"""From one structure to another, a piece at a time, through structures that a model can predict."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.chemistry import formulas

NONMETALS = ("H", "C", "N", "O", "F", "P", "S", "Cl", "Se", "Br", "I")
SHUFFLES = 4  # orders of the elements, each taken both ways

Route = list[tuple[int, str]]  # each piece in its turn, and the structure that its change leaves


@dataclass(frozen=True)
class Piece:
    """An element or a group of atoms in which two structures differ."""

    name: str
    text: str  # what happens to it
    old_atoms: tuple[int, ...] = ()
    new_atoms: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Routes:
    """Each route ends at the new structure. They differ in the order of the pieces."""

    pieces: Sequence[Piece]
    routes: Sequence[Route]


def between_formulas(old: str, new: str) -> Routes:
    """Each element in turn takes its new amount, from an alloy's base metal or else from all."""
    before, after = dict(formulas.composition(old)), dict(formulas.composition(new))
    symbols = [own for own in before | after if before.get(own, 0) != after.get(own, 0)]
    base = _base_metal(before, after)
    if base in symbols and len(symbols) > 1:
        symbols.remove(base)
    pieces = [
        Piece(own, f"{own} {percent(before.get(own, 0))} → {percent(after.get(own, 0))} at%")
        for own in symbols
    ]
    routes, random = [], np.random.default_rng(0)
    for order in (random.permutation(len(symbols)).tolist() for _ in range(SHUFFLES)):
        for way in (order, order[::-1]):
            shares, route = dict(before), Route()
            for piece in way:
                shares[symbols[piece]] = after.get(symbols[piece], 0)
                if base:
                    shares[base] += 1 - sum(shares.values())
                formula = "".join(f"{own}{share:.12f}" for own, share in shares.items() if share)
                route.append((piece, new if piece == way[-1] else formula))
            routes.append(route)
    return Routes(pieces, routes)


def _base_metal(before: dict[str, float], after: dict[str, float]) -> str:
    """The one that makes up most of both; else empty."""
    main = (own for own in before if min(before[own], after.get(own, 0)) > 0.5)
    return next((own for own in main if own not in NONMETALS), "")


def percent(share: float) -> str:
    return np.format_float_positional(100 * share, 3, fractional=False, trim="-")


def composition_text(formula: str) -> str:
    """As it was read, the largest share first; empty if it is no formula."""
    shares = sorted(formulas.composition(formula), key=lambda pair: -pair[1])
    listed = ", ".join(f"{symbol} {percent(share)}" for symbol, share in shares)
    return f"{listed} at%" if listed else ""
