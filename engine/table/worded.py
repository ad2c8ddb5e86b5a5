"""The words that stand in a column of numbers, and what each was taken to mean."""

from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Ints
from engine.table.cells import numbers, words
from engine.table.cells.words import Meaning
from engine.table.table import Column


@dataclass(frozen=True, eq=False)
class Word:
    """A word that stands in a column in place of a number, however it is spelled."""

    column: Column
    key: str
    text: str  # as first written
    rows: Ints
    meaning: Meaning | None  # None until the user has said


def words_in(column: Column, is_counted: Bools | None = None) -> list[Word]:
    """In the order in which they first stand, in the counted rows. A bound is no word."""
    if column.odd is None or column.kind != "number":
        return []
    is_worded = column.missing & (column.odd != "")
    if is_counted is not None:
        is_worded &= is_counted
    rows_of: dict[str, list[int]] = {}
    for row in np.flatnonzero(is_worded).tolist():
        if not numbers.split_bound(column.text(row))[0]:
            rows_of.setdefault(words.key(column.text(row)), []).append(row)
    answered = dict(column.meanings)
    found = []
    for key, rows in rows_of.items():
        text = column.text(rows[0])
        meaning = answered.get(key) or words.known_meaning(text)
        found.append(Word(column, key, text, np.array(rows), meaning))
    return found
