"""Fields of molecules and formulas: their levels, and the mixture that they may be parts of."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints
from engine.chemistry import molecules
from engine.chemistry.notation import Notation, one_spelling_each
from engine.dataset import Field
from engine.numerics.inputs.mixture import Mixture, Part
from engine.numerics.inputs.structures import Structures, Unlisted


def as_structures(
    fields: Sequence[Field],
    notation: Notation,
    as_parent: bool,
    measured: Sequence[str],
    listed: Sequence[str] = (),
) -> list[Field]:
    """Fields that share their levels: the measured ones, and then every other that is listed."""
    first = one_spelling_each(notation, measured, as_parent)
    every = one_spelling_each(notation, [*first, *listed], as_parent)
    levels, unlisted = tuple(dict.fromkeys(first + every)) or ("blank",), Unlisted()
    return [
        replace(field, levels=levels, notation=notation, as_parent=as_parent, unlisted=unlisted)
        for field in fields
    ]


def with_redrawn(field: Field, labels: Sequence[str], row_ids: Ints) -> Field:
    """Told which of these rows hold a molecule that is not its own parent."""
    if not field.as_parent:
        return field
    is_changed = [molecules.parent(label) != molecules.identity(label) for label in labels]
    return replace(field, redrawn=tuple(row_ids[np.array(is_changed, bool)].tolist()))


def whole_of(shares: Floats) -> float:
    """What these shares, and one that is not given, add up to: 1 or 100."""
    return 100.0 if (shares > 1).any() else 1.0


def structures_in(fields: Sequence[Field]) -> list[Structures]:
    mixture, found = mixture_in(fields), list[Structures]()
    for column, field in enumerate(fields):
        if field.notation:
            one = field.structures(column)
            found.append(Part(**vars(one), mixture=mixture) if mixture and field.part else one)
    return found


def mixture_in(fields: Sequence[Field]) -> Mixture | None:
    marked = [(column, field) for column, field in enumerate(fields) if field.part]
    held = {field.part: column for column, field in marked if field.notation}
    amounts = {field.part: column for column, field in marked if not field.notation}
    if not held:
        return None
    order = [*amounts, *(part for part in held if part not in amounts)]
    whole = max(field.rest_of for _, field in marked)
    return Mixture(tuple(held[part] for part in order), tuple(amounts.values()), whole)
