"""A DataFrame's columns of text as categories, molecules or formulas."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.base import Floats, InputError
from engine.chemistry.notation import notation_of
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
    found, names = list(fields), [field.name for field in fields]
    kinds = {column: notation_of(texts, names[column]) for column, texts in labels.items()}
    held = {names[column]: labels[column] for column in labels if kinds[column] == "molecule"}
    numbers = {name: x[:, column] for column, name in enumerate(names) if column not in labels}
    parts = find_mixture(held, numbers) if chemistry.mixture is None else chemistry.mixture
    if lacking := [name for name in parts if name not in held]:
        raise InputError(f"X has no column of molecules named “{lacking[0]}”.")
    check_parts(parts, numbers)
    mixed = [names.index(name) for name in parts]
    for columns in filter(None, [mixed, *([column] for column in labels if column not in mixed)]):
        texts = [text for column in columns for text in labels[column]]
        if not (kind := kinds[columns[0]]):
            levels = tuple(sorted(set(texts) - {""})) or ("",)
            found[columns[0]] = replace(fields[columns[0]], levels=levels)
            continue
        as_parent = kind == "molecule" and _as_parents([labels[c] for c in columns], chemistry)
        marked = as_structures([fields[column] for column in columns], kind, as_parent, texts)
        for column, field in zip(columns, marked, strict=True):
            found[column] = with_redrawn(field, labels[column], np.arange(len(x)))
    for number, (column, share) in enumerate(zip(mixed, parts.values(), strict=True), 1):
        found[column] = replace(found[column], part=number)
        if share:
            own = names.index(share)
            found[own] = replace(found[own], part=number, rest_of=whole_of(numbers[share]))
    return found


def _as_parents(columns: Sequence[list[str]], chemistry: Chemistry) -> bool:
    return all(map(are_compounds, columns)) if chemistry.parents is None else chemistry.parents
