"""A structure's step in the waterfall, shared among its elements or its groups of atoms.

The model predicts each structure on the way from the neighbour's to the query's, so the shares
are its own, and add up to the step.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.base import Floats
from engine.chemistry.notation import identity
from engine.chemistry.routes import between_formulas
from engine.chemistry.substituents import between_molecules
from engine.numerics.inputs.structures import Structures


@dataclass(frozen=True)
class PieceShare:
    name: str  # of the element, or the formula of the group
    text: str
    change: float
    old_atoms: tuple[int, ...]  # in the neighbour's molecule
    new_atoms: tuple[int, ...]


def piece_shares(
    one: Structures, old: float, new: float, predict: Callable[[Floats], Floats]
) -> tuple[PieceShare, ...]:
    """The largest first. `old` and `new` are codes, and `predict` gives a value for each code."""
    ends = one.modelled(old), one.modelled(new)
    if not all(identity(one.kind, label) for label in ends):
        return ()
    found = between_molecules(*ends) if one.kind == "molecule" else between_formulas(*ends)
    labels = list(dict.fromkeys(label for route in found.routes for _, label in route if label))
    start, end, *values = predict(np.append([old, new], one.codes(labels))).tolist()
    value_of = dict(zip(labels, values, strict=True))
    changes = np.zeros(len(found.pieces))
    for route in found.routes:
        before = start
        for turn, (piece, label) in enumerate(route, 1):
            # Where a change leaves no real structure, the next one counts for both.
            after = end if turn == len(route) else value_of.get(label, before)
            changes[piece] += (after - before) / len(found.routes)
            before = after
    shares = (
        PieceShare(piece.name, piece.text, change, piece.old_atoms, piece.new_atoms)
        for piece, change in zip(found.pieces, changes.tolist(), strict=True)
    )
    return tuple(sorted(shares, key=lambda share: -abs(share.change)))
