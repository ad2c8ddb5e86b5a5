"""A DataFrame's columns of text as categories, molecules or formulas."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from engine.base import Floats, InputError
from engine.chemistry.notation import Notation, notation_of
from engine.chemistry.salts import are_compounds
from engine.dataset import Field
from engine.dataset.mixtures import Parts, check_parts, find_mixture
from engine.dataset.substances import as_structures, whole_of, with_redrawn


@dataclass(frozen=True)
class Chemistry:
    """What the caller has said of the molecules. None leaves it to the data."""

    parents: bool | None = None
    mixture: Parts | None = None


AS_GUESSED = Chemistry()


def with_labels(
    fields: Sequence[Field], labels: Mapping[int, list[str]], x: Floats, chemistry: Chemistry
) -> list[Field]:
    """`labels` holds the texts of some columns, and `x` the numbers of the others."""
    notations = {
        column: notation_of(texts, fields[column].name) for column, texts in labels.items()
    }
    molecules = [column for column in labels if notations[column] == "molecule"]
    share_of = _mixture(fields, labels, molecules, x, chemistry)
    found = list(fields)
    for column, texts in labels.items():
        if column in share_of:
            continue
        if notation := notations[column]:
            (found[column],) = _as_structures([fields[column]], [texts], notation, chemistry)
        else:
            found[column] = replace(
                fields[column], levels=tuple(sorted(set(texts) - {""})) or ("",)
            )
    if not share_of:
        return found
    parts = _as_structures(
        [fields[column] for column in share_of],
        [labels[column] for column in share_of],
        "molecule",
        chemistry,
    )
    for number, ((column, share), part) in enumerate(zip(share_of.items(), parts, strict=True), 1):
        found[column] = replace(part, part=number)
        if share is not None:
            found[share] = replace(found[share], part=number, rest_of=whole_of(x[:, share]))
    return found


def _mixture(
    fields: Sequence[Field],
    labels: Mapping[int, list[str]],
    molecules: list[int],
    x: Floats,
    chemistry: Chemistry,
) -> dict[int, int | None]:
    """For each column that is a part of a mixture, the column of its share, if it has one."""
    names = [field.name for field in fields]
    held = {names[column]: labels[column] for column in molecules}
    numbers = {name: x[:, column] for column, name in enumerate(names) if column not in labels}
    parts = find_mixture(held, numbers) if chemistry.mixture is None else chemistry.mixture
    if lacking := [name for name in parts if name not in held]:
        raise InputError(f"X has no column of molecules named “{lacking[0]}”.")
    check_parts(parts, numbers)
    return {
        names.index(name): names.index(share) if share else None for name, share in parts.items()
    }


def _as_structures(
    fields: list[Field], columns: list[list[str]], notation: Notation, chemistry: Chemistry
) -> list[Field]:
    """Fields that share one list of levels, made from the texts of all these columns."""
    as_parent = notation == "molecule" and _as_parents(columns, chemistry)
    marked = as_structures(fields, notation, as_parent, list(chain.from_iterable(columns)))
    return [
        with_redrawn(field, texts, np.arange(len(texts)))
        for field, texts in zip(marked, columns, strict=True)
    ]


def _as_parents(columns: Sequence[list[str]], chemistry: Chemistry) -> bool:
    return all(map(are_compounds, columns)) if chemistry.parents is None else chemistry.parents
