"""Bring another table's columns into line with ours: by name, in our units and spellings."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from engine.base import InputError
from engine.base.phrases import listing, shorten
from engine.table import computed
from engine.table.bare_units import UnsureUnit, bare_conversion, first_unit, has_two_units
from engine.table.cells import labels, units
from engine.table.cells.columns import Hints, parse_column
from engine.table.conversion import SAME, Conversion
from engine.table.names import level_key, likeness
from engine.table.regridding import LEFT_OUT, NEW, FileSpectrum, file_spectra, in_place
from engine.table.table import INPUT_ROLES, NO_ID, Column, Kind, Table, odd_cells

LIKELY = 0.8  # likeness of two names
MOST_GUESSED = 100  # columns, or levels, on each side


@dataclass(frozen=True)
class Corrections:
    """What the user said. It overrules every rule and guess."""

    columns: Mapping[str, str | None] = field(default_factory=dict)  # their name to ours
    levels: Mapping[tuple[str, str], str] = field(default_factory=dict)  # their column and level
    # By their name: how its values become ours, whatever unit its header gives or lacks.
    conversions: Mapping[str, Conversion] = field(default_factory=dict)
    # From the name of the first channel of a spectrum of theirs to that of one of ours.
    spectra: Mapping[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class LevelMatch:
    """One of their labels that is not one of ours as it is spelled."""

    theirs: str
    ours: str  # NEW if it stays a level of its own
    is_guess: bool = False
    near: str = ""  # a level of ours that a new one may be a slip for

    @property
    def text(self) -> str:
        if self.ours:
            return f"“{shorten(self.theirs)}” as “{shorten(self.ours)}”"
        like = f" (much like “{shorten(self.near)}”)" if self.near else ""
        return f"“{shorten(self.theirs)}”{like}"


@dataclass(frozen=True, eq=False)
class Pair:
    """One of their columns, and the one of ours that it goes to, if any."""

    theirs: Column
    ours: Column | None
    is_guess: bool = False
    levels: tuple[LevelMatch, ...] = ()
    is_left_out: bool = False
    conversion: Conversion | None = None  # to our unit, where their header does not settle that
    is_unit_unsure: bool = False  # it has no unit, and may be in ours or in the one that ours had

    @property
    def is_converted(self) -> bool:
        if self.conversion or not (self.ours and self.ours.unit and self.theirs.unit):
            return self.conversion not in (None, SAME)
        return not units.same_unit(self.theirs.unit, self.ours.unit)

    @property
    def level_notes(self) -> list[str]:
        notes = []
        if self.ours and (taken := [level.text for level in self.levels if level.ours]):
            notes.append(f"{self.ours.name}: took {listing(taken)}.")
        if self.ours and (new := [level.text for level in self.levels if not level.ours]):
            notes.append(f"{self.ours.name}: new here: {listing(new)}.")
        return notes


@dataclass(frozen=True, eq=False)
class Matching:
    """How each column and level of another table goes with ours."""

    other: Table
    ours: Table
    pairs: tuple[Pair, ...]
    spectra: tuple[FileSpectrum, ...] = ()  # their channels are among the pairs too

    @cached_property
    def shared(self) -> dict[int, Column]:
        """Their columns as ours, by id: under our names, in our units and spellings."""
        return {p.ours.id: like(_in_our_unit(p), p.ours) for p in self.pairs if p.ours}

    @property
    def new(self) -> list[Column]:
        kept = (p.theirs for p in self.pairs if not (p.ours or p.is_left_out))
        return [replace(column, id=NO_ID) for column in kept]

    @property
    def new_names(self) -> list[str]:
        """Of the `new` columns, with a spectrum named once."""
        titles = {c.name: one.array.title for one in self.spectra for c in one.columns}
        return list(dict.fromkeys(titles.get(column.name, column.name) for column in self.new))

    @cached_property
    def lacking(self) -> list[Column]:
        given = {pair.ours for pair in self.pairs}
        return [c for c in self.ours.columns if c not in given and not c.formula]

    @property
    def table(self) -> Table:
        """Their table, with nothing left to guess."""
        self.check()
        new = (column for column in self.new if not self.ours.names.find(column.name, column.unit))
        return Table((*self.shared.values(), *new), self.other.row_ids)

    @property
    def has_guesses(self) -> bool:
        levels = (level for pair in self.pairs for level in pair.levels)
        is_unsure = any(pair.is_guess or pair.is_unit_unsure for pair in self.pairs)
        return is_unsure or any(level.is_guess or level.near for level in levels)

    def check(self, needed: Collection[int] | None = None) -> None:
        """Refuse a spectrum that does not fit ours, and an unsure unit in any `needed` column."""
        if problem := next((one.problem for one in self.spectra if one.problem), ""):
            raise InputError(problem)
        for pair in self.pairs:
            if pair.ours and pair.is_unit_unsure and (needed is None or pair.ours.id in needed):
                raise UnsureUnit(pair.theirs, pair.ours)

    @property
    def notes(self) -> list[str]:
        notes = []
        if renamed := self._renamings():
            notes.append(f"Took {listing(renamed, 6)}.")
        if converted := self._conversions():
            notes.append(f"Converted {listing(converted, 6)}.")
        for pair in self.pairs:
            notes += pair.level_notes
        return [*notes, *(one.note for one in self.spectra if one.note)]

    def _renamings(self) -> list[str]:
        return [
            f"“{pair.theirs.name}” as {pair.ours.name}"
            for pair in self.pairs
            if pair.ours
            and self.ours.names.find(pair.theirs.name, pair.theirs.unit) is not pair.ours
        ]

    def _conversions(self) -> list[str]:
        return [
            f"{pair.ours.name} from {pair.theirs.unit or first_unit(pair.ours)} to {pair.ours.unit}"
            for pair in self.pairs
            if pair.ours and pair.is_converted
        ]

    def aligned(self, needed: Iterable[int] = ()) -> Table:
        """Their rows with exactly our columns. Those they lack are blank, unless `needed`."""
        wanted = set(needed)
        self.check(wanted)
        if missing := next((column for column in self.lacking if column.id in wanted), None):
            guess = next((theirs for theirs, _ in _guesses(self.new, [missing])), None)
            hint = f" Is it “{guess.name}”?" if guess else ""
            raise InputError(
                f"The file has no column “{missing.name}”, which the model needs.{hint}"
            )
        columns = (
            self.shared.get(c.id) or blank_like(c, len(self.other)) for c in self.ours.columns
        )
        return computed.recompute(Table(tuple(columns), self.other.row_ids, self.ours.arrays))


def match(
    other: Table,
    ours: Table,
    told: Corrections | None = None,
    may_guess: bool = True,
    may_regrid: bool = True,
) -> Matching:
    """By what the user `told`, then by name; then, if it `may_guess`, by likeness."""
    told = told or Corrections()
    spectra = file_spectra(other.columns, ours, told.spectra, may_regrid)
    columns = in_place(other.columns, spectra)
    for one in spectra:
        told = replace(told, columns={**told.columns, **one.goes_to})
    free = [column for column in columns if column.name not in told.columns]
    found = ours.names.pair(free) | _told_pairs(columns, ours, told)  # ours to theirs
    own_of = {column: own for own, column in found.items()}
    guessed = _guesses_among_rest(free, ours, found) if may_guess else {}
    own_of |= guessed
    pairs = []
    for column in columns:
        own = own_of.get(column)
        if own is None or own.formula:
            is_left_out = own is not None or told.columns.get(column.name, NEW) is LEFT_OUT
            pairs.append(Pair(column, None, is_left_out=is_left_out))
        else:
            pairs.append(_pair(_as_kind_of(column, own), own, column in guessed, told))
    return Matching(other, ours, tuple(pairs), tuple(spectra))


def _told_pairs(theirs: Sequence[Column], ours: Table, told: Corrections) -> dict[Column, Column]:
    """From our columns to those of theirs that the user has sent to them."""
    found: dict[Column, Column] = {}
    for column in theirs:
        if name := told.columns.get(column.name):
            goal = ours.columns[ours.index(name)]
            if goal.formula:
                raise InputError(f"{name} is computed, so nothing can go into it.")
            if found.setdefault(goal, column) is not column:
                raise InputError(f"{found[goal].name} and {column.name} cannot both go to {name}.")
    return found


def _guesses_among_rest(
    theirs: Sequence[Column], ours: Table, found: Mapping[Column, Column]
) -> dict[Column, Column]:
    """From theirs to ours, among the columns that have not been `found` a partner."""
    paired = set(found.values())
    spare = [column for column in ours.columns if column not in found and not column.formula]
    return dict(_guesses([column for column in theirs if column not in paired], spare))


def _pair(theirs: Column, ours: Column, is_guess: bool, told: Corrections) -> Pair:
    pair = Pair(theirs, ours, is_guess, tuple(_levels(theirs, ours, told)))
    if theirs.kind != "number" or ours.kind != "number":
        return pair
    if theirs.name in told.conversions:
        return replace(pair, conversion=told.conversions[theirs.name])
    if not has_two_units(theirs, ours):
        return pair
    conversion = bare_conversion(theirs, ours)
    return replace(pair, conversion=conversion or SAME, is_unit_unsure=conversion is None)


def matched(other: Table, ours: Table, needed: Iterable[int] = ()) -> Table:
    """`other`'s rows with exactly our columns, found by name."""
    return match(other, ours, may_guess=False).aligned(needed)


def kind_for(name: str, unit: str, ours: Table | None) -> Kind | None:
    """What a file's column is to be read as. An empty column of ours takes whatever comes."""
    own = ours.names.find(name, unit) if ours is not None else None
    return None if own is None or _is_untyped(own) else own.kind


def _is_untyped(column: Column) -> bool:
    """It is still empty and no input, so it can become any kind."""
    is_empty = column.odd is None and column.missing.all() and not column.formula
    return bool(is_empty and column.kind == "number" and column.role not in INPUT_ROLES)


def _as_kind_of(theirs: Column, ours: Column) -> Column:
    if theirs.kind == ours.kind or _is_untyped(ours) or not (theirs.is_numeric or ours.is_numeric):
        return theirs
    cells = [theirs.written(row) for row in range(len(theirs.values))]
    return parse_column(theirs.name, theirs.unit, cells, Hints(), ours.kind).column


def _guesses(theirs: Sequence[Column], ours: Sequence[Column]) -> Iterator[tuple[Column, Column]]:
    """The likeliest pairs first, each column once. A name is a hint: the cells must allow it."""
    if max(len(theirs), len(ours)) > MOST_GUESSED:
        return
    scores = {(a, b): score for a in theirs for b in ours if (score := _score(a, b)) >= LIKELY}
    used: set[Column] = set()
    for pair in sorted(scores, key=scores.__getitem__, reverse=True):
        if used.isdisjoint(pair):
            used.update(pair)
            yield pair


def _score(theirs: Column, ours: Column) -> float:
    """From 0 to 1: the likeness of the names, raised by shared levels, or 0 if cells forbid."""
    score = max(likeness(theirs.name, name) for name in (ours.name, ours.origin.name))
    if not ours.is_numeric:
        return score if theirs.is_numeric else max(score, 0.9 * _shared_levels(theirs, ours))
    return score if could_hold(theirs, ours) else 0.0


def could_hold(theirs: Column, ours: Column) -> bool:
    """Whether their cells could be more of ours, going by their kind, unit and size."""
    if not ours.is_numeric:
        return not theirs.is_numeric
    return _numbers_agree(theirs, ours) if theirs.kind == ours.kind else _is_untyped(ours)


def _shared_levels(theirs: Column, ours: Column) -> float:
    """The share of their levels that we have too. A single level shows nothing."""
    levels = {level_key(theirs.text(row)) for row in np.flatnonzero(~theirs.missing)[:500]}
    known = set(map(level_key, set(ours.values[~ours.missing])))
    return len(levels & known) / len(levels) if len(levels) > 1 else 0.0


def _numbers_agree(theirs: Column, ours: Column) -> bool:
    """Their unit converts to ours, and their median is not far outside our range."""
    conversion = None
    if theirs.unit and ours.unit:
        if (conversion := units.conversion(theirs.unit, ours.unit)) is None:
            return False
    elif has_two_units(theirs, ours):
        conversion = bare_conversion(theirs, ours)
    known, given = ours.values[~ours.missing], theirs.values[~theirs.missing]
    if len(known) < 2 or not len(given):
        return True
    middle = conversion.value(np.median(given)) if conversion else np.median(given)
    reach = max(np.ptp(known), 0.1 * np.abs(known).max())
    return bool(known.min() - 2 * reach <= middle <= known.max() + 2 * reach)


def _levels(theirs: Column, ours: Column, told: Corrections) -> Iterator[LevelMatch]:
    known = set(ours.values.tolist()) - {""} if ours.kind == "category" else set()
    if not known:
        return
    given = [label for label in dict.fromkeys(theirs.values.tolist()) if label]
    loose: dict[str, list[str]] = {}
    for label in sorted(known):
        loose.setdefault(labels.key(level_key(label)), []).append(label)
    for label, spelled in zip(given, _in_our_spelling(given, known), strict=True):
        if (theirs.name, label) in told.levels:
            yield LevelMatch(label, told.levels[theirs.name, label])
        elif spelled not in known:
            alike = loose.get(labels.key(level_key(label)), [])
            # Where case alone parts them, `unify` has found that it is meant.
            if len(alike) == 1 and labels.key(alike[0]) != labels.key(label):
                yield LevelMatch(label, alike[0], is_guess=True)
            else:
                is_few = max(len(given), len(known)) <= MOST_GUESSED
                near = get_close_matches(label, known, 1, LIKELY) if is_few else []
                yield LevelMatch(label, NEW, near=next((n for n in near if likeness(n, label)), ""))


def _in_our_unit(pair: Pair) -> Column:
    if pair.ours and pair.conversion:
        return replace(pair.theirs.converted(pair.conversion), unit=pair.ours.unit)
    return _respelled(pair)


def _respelled(pair: Pair) -> Column:
    if not (taken := {level.theirs: level.ours for level in pair.levels if level.ours}):
        return pair.theirs
    values = [taken.get(label, label) for label in pair.theirs.values.tolist()]
    return replace(pair.theirs, values=np.array(values, object))


def _in_our_spelling(given: Sequence[str], known: set[str]) -> list[str]:
    """A level written 2.0 is the level 2."""
    whole = [own[:-2] if own.endswith(".0") and own[:-2] in known else own for own in given]
    return labels.unify(whole, known)


def blank_like(column: Column, rows: int) -> Column:
    values = np.full(rows, np.nan) if column.is_numeric else np.full(rows, "", object)
    return replace(column, values=values, odd=None)


def joined(top: Column, bottom: Column) -> Column:
    odd = None
    if top.odd is not None or bottom.odd is not None:
        odd = np.concatenate([odd_cells(top), odd_cells(bottom)])
    return replace(top, values=np.concatenate([top.values, bottom.values]), odd=odd)


def like(theirs: Column, ours: Column) -> Column:
    """Our column with their cells, in our unit and spellings."""
    values, odd = theirs.values, theirs.odd
    if theirs.is_numeric != ours.is_numeric:  # ours is still empty
        ours = replace(ours, kind="category" if theirs.kind == "text" else theirs.kind)
    elif ours.kind == "category":
        values = np.array(_in_our_spelling(values.tolist(), set(ours.values.tolist())), object)
    elif ours.kind == "number" and theirs.unit and ours.unit:
        if (conversion := units.conversion(theirs.unit, ours.unit)) is None:
            raise InputError(
                f"{ours.name} is in {theirs.unit} in the file, which cannot be converted to "
                f"{ours.unit}."
            )
        theirs = theirs.converted(conversion.of_differences if ours.role == "noise" else conversion)
        values, odd = theirs.values, theirs.odd
    return replace(ours, values=values, odd=odd, unit=ours.unit or theirs.unit)
