"""Columns of units and of signs are read into the column of numbers that they belong to."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from string import digits

import numpy as np

from engine.storage.reading.companions import sign_column, unit_column
from engine.storage.reading.companions.companion import Companion, words_of
from engine.storage.reading.companions.sign_column import SIDES, SignColumn
from engine.storage.reading.companions.unit_column import ERROR_WORDS, UnitColumn
from engine.table.cells import units
from engine.table.cells.columns import Hints, parse_column
from engine.table.table import Column, Table

MOST_LEVELS = 60  # different cells in a companion
MOST_FOLLOWERS = 4  # errors and limits between a column and its companion
_FOLLOWER_WORDS = ERROR_WORDS | {"lod", "loq", "lloq", "uloq", "mdl", "pql", "rl", "limit"}
_FILLERS = frozenset({"of", "dev", "err", "error", "detection", "reporting", "quantitation"})


@dataclass(frozen=True)
class _Link:
    """Ties a companion to its owner, the column of numbers that it describes."""

    owner: str
    followers: tuple[str, ...]
    hint: str  # how to name the other owner, if nothing but custom chose this one


class Companions:
    """Finds the columns of units and signs in one file, and folds them into their owners.

    The file may come in batches. `ours` is the table that it is read for, if any.
    """

    def __init__(self, ours: Table | None) -> None:
        self._ours = ours
        self._found: dict[str, Companion] = {}  # in the present batch
        self._links: dict[str, _Link] = {}
        self._dropped: set[str] | None = None  # by the first batch: all must have its columns

    def notice(self, column: Column, cells: Sequence[str]) -> None:
        """Remembers the column if it may be a companion.

        `cells` are as they were written, since reading them as a category takes mPa for MPa.
        """
        if column.is_numeric and not column.missing.all():
            return
        found = _companion(column.name, cells)
        if found and (column.name in self._links or self._may_fold(found)):
            self._found[column.name] = found

    def fold(self, columns: list[Column], notes: list[str]) -> tuple[list[Column], list[str]]:
        """The columns with the companions read into them, and the notes brought up to date."""
        table, said, emptied = {column.name: column for column in columns}, [], set[str]()
        # Units go first: limits can be told from values only once they are in one unit.
        for companion in sorted(self._found.values(), key=lambda c: isinstance(c, SignColumn)):
            if companion.name not in self._links and (note := self._link(companion, table)):
                said.append(note)
            if link := self._links.get(companion.name):
                owner, followers = table[link.owner], [table[name] for name in link.followers]
                folded = companion.folded(owner, followers, self._in_our_table(owner))
                table |= {column.name: column for column in folded.columns}
                said.append(folded.note + link.hint)
                if folded.rest:
                    table[companion.name] = folded.rest
                else:
                    emptied.add(companion.name)
        self._found = {}
        self._dropped = emptied if self._dropped is None else self._dropped
        about_dropped = tuple(f"{name}: " for name in self._dropped)
        kept = [column for name, column in table.items() if name not in self._dropped]
        return kept, [*said, *(note for note in notes if not note.startswith(about_dropped))]

    def _in_our_table(self, column: Column) -> Column | None:
        return None if self._ours is None else self._ours.names.find(column.name, column.unit)

    def _may_fold(self, companion: Companion) -> bool:
        """Not if our table keeps such cells as a column: a file for it must then do so too."""
        own = None if self._ours is None else self._ours.names.find(companion.name)
        if own is None or not companion.is_likely:
            return companion.is_likely
        kept = _companion(own.name, [own.text(row) for row in range(len(own.values))])
        return type(kept) is not type(companion)

    def _link(self, companion: Companion, table: dict[str, Column]) -> str:
        """Links the companion to its owner. Returns a note if there is a reason not to."""
        columns = [c for c in table.values() if c.name == companion.name or self._is_data(c)]
        candidates = self._candidates(companion, columns)
        if not candidates:
            return ""
        evidence = [self._evidence(companion, column) for column in candidates]
        owner = candidates.pop(evidence.index(max(evidence)))
        if self._is_orphan(companion, owner, table):
            return ""
        if (objection := companion.objection(owner, self._in_our_table(owner))) is not None:
            return objection
        hint = ""
        if evidence.count(max(evidence)) > 1 and not companion.goes_with_value(owner):
            other = candidates[0].name
            hint = f" If it belongs to {other}, name it “{other} {companion.NOUN}” in the file."
        followers = _followers(owner, [c for c in columns if c.name != companion.name])
        self._links[companion.name] = _Link(owner.name, followers, hint)
        return ""

    def _is_data(self, column: Column) -> bool:
        """False for companions and flags, so in “Result, Qualifier, Units” the ends adjoin."""
        has_numbers = column.is_numeric and not column.missing.all()
        is_flags = not has_numbers and not SignColumn.HEADINGS.isdisjoint(words_of(column.name))
        return not (is_flags or column.name in self._found)

    def _candidates(self, companion: Companion, columns: list[Column]) -> list[Column]:
        taken = {
            link.owner
            for name, link in self._links.items()
            if type(self._found.get(name)) is type(companion)
        }
        free = [c for c in columns if c.kind == "number" and c.name not in {*taken, companion.name}]
        if named := [column for column in free if companion.is_named_after(column)]:
            return named
        place = [column.name for column in columns].index(companion.name)
        left, right = (
            _nearest(side, free) for side in (columns[:place][::-1], columns[place + 1 :])
        )
        values = [column for column in free if companion.goes_with_value(column)]
        return list(dict.fromkeys(companion.candidates(left, right, values)))

    def _evidence(self, companion: Companion, column: Column) -> tuple[bool, ...]:
        """The signs that the column is the owner, strongest first, to compare as a tuple."""
        is_counter = len(column.values) > 2 and bool((np.diff(column.values) == 1).all())
        return self._suits(companion, column), companion.shows_in(column), not is_counter

    def _suits(self, companion: Companion, column: Column) -> bool:
        own = self._in_our_table(column)
        return own is not None and companion.suits(own)

    def _is_orphan(self, companion: Companion, owner: Column, table: dict[str, Column]) -> bool:
        """A file to predict may have lost its result, and kept that result's units and signs."""
        if self._ours is None or self._suits(companion, owner) or companion.is_named_after(owner):
            return False
        given = set(map(self._in_our_table, table.values()))
        return any(companion.suits(own) for own in self._ours.columns if own not in given)


def _companion(name: str, cells: Sequence[str]) -> Companion | None:
    """The column as a companion, if any of its cells is a sign or a unit."""
    levels = set(cells)
    if len(levels) > MOST_LEVELS:
        return None
    has_signs = any(sign_column.spelled(level) in SIDES for level in levels)
    is_headed = not UnitColumn.HEADINGS.isdisjoint(words_of(name))
    is_unit = units.is_unit if is_headed else unit_column.is_unmistakable
    has_units = any(is_unit(unit_column.spelled(level)) for level in levels)
    if not (has_signs or has_units):
        return None
    texts = parse_column(name, "", cells, Hints(), "text").column.values.tolist()
    spell = sign_column.spelled if has_signs else unit_column.spelled
    spelling = {text: spell(text) for text in set(texts)}
    spelled = np.array([spelling[text] for text in texts], object)
    return SignColumn(name, spelled) if has_signs else UnitColumn(name, spelled)


def _follows(column: Column, owner: Column) -> bool:
    """“SD”, “Ki SD” and “Detection limit” follow Ki. “Time limit” and selenium do not."""
    words = words_of(column.name) - words_of(owner.name) - _FILLERS
    is_named = bool(words) and words <= _FOLLOWER_WORDS and column.name != "Se"
    return is_named and column.kind == owner.kind == "number"


def _nearest(side: list[Column], free: list[Column]) -> Column | None:
    """The neighbour, or the column whose error or limit that is, if it can be an owner."""
    nearest = side[0] if side else None
    for place in range(1, min(len(side), MOST_FOLLOWERS + 1)):
        if all(_follows(passed, side[place]) for passed in side[:place]):
            nearest = side[place]
    return nearest if nearest in free else None


def _followers(owner: Column, columns: list[Column]) -> tuple[str, ...]:
    """The repeats before it, and the errors and limits after it, that name no unit of their own."""
    place, stem = columns.index(owner), owner.name.rstrip(digits)

    def is_repeat(column: Column) -> bool:
        return column.kind == "number" and owner.name != stem == column.name.rstrip(digits)

    repeats = takewhile(is_repeat, reversed(columns[:place]))
    errors = takewhile(lambda column: _follows(column, owner), columns[place + 1 :])
    return tuple(column.name for column in (*repeats, *errors) if not column.unit)
