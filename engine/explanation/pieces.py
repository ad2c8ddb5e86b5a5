"""A structure's step in the waterfall, shared among its elements or its groups of atoms.

The model predicts each structure on the way from the neighbour's to the query's, so the shares
are its own, and add up to the step.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.base import Floats, Progress
from engine.base.phrases import listing
from engine.chemistry.notation import identity
from engine.chemistry.routes import between_formulas
from engine.chemistry.substituents import between_molecules
from engine.dataset import Dataset
from engine.numerics.inputs.structures import Structures
from engine.numerics.model import Model

PAIRS = 24  # of rows, to rank the elements by
MOST_ELEMENTS, LEADING = 4, 0.25  # named, if they move it by this share of the first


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


def leading_elements(model: Model, one: Structures, progress: Progress) -> list[str]:
    """Those that move the model's answer most from one measured formula to another."""
    x, column = model.samples.x, int(one.columns[0])
    moves = defaultdict[str, float](float)

    def predict(row: Floats, codes: Floats) -> Floats:
        rows = np.tile(row, (len(codes), 1))
        rows[:, column] = codes
        return model.mean(rows)[:, 0]

    for done, (own, other) in enumerate(np.random.default_rng(0).integers(len(x), size=(PAIRS, 2))):
        progress(done / PAIRS, "Comparing elements")
        for share in piece_shares(one, x[own, column], x[other, column], partial(predict, x[own])):
            moves[share.name] += abs(share.change)
    ranked = sorted(moves, key=lambda name: -moves[name])[:MOST_ELEMENTS]
    return [name for name in ranked if moves[name] > LEADING * moves[ranked[0]]]


def about_elements(data: Dataset, model: Model, progress: Progress) -> str:
    """A sentence for each column of formulas."""
    said = []
    for one in data.samples.structured:
        if not isinstance(one, Structures) or one.kind != "formula":
            continue
        if elements := leading_elements(model, one, progress):
            name = data.fields[one.columns[0]].name
            said.append(f"Within {name}, it is moved most by {listing(elements)}.")
    return " ".join(said)
