"""Which rows of another table are rows of ours: by a key, or by their settings."""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence

import numpy as np

from engine.base import Bools, Ints
from engine.project.project import Project
from engine.project.runs import waiting_rows
from engine.table.cells import labels
from engine.table.cells.states import State
from engine.table.matching import Matching
from engine.table.names import level_key
from engine.table.table import Column, Table

UNKNOWN = -1
MOST_KEYS, MOST_COMPARED = 30, 50  # columns
DIGITS = 6  # to which two settings must agree: a sheet may have rounded them


def keys_of(column: Column) -> list[str]:
    """Equal for cells that name one thing: S-01 and s1. A blank is ""."""
    texts = [column.text(row) for row in range(len(column.values))]
    keys = {text: level_key(labels.key(text)) for text in set(texts)}
    # Where that would run two of its own together, their differences are meant.
    return [keys[text] for text in texts] if len(set(keys.values())) == len(keys) else texts


def is_open(column: Column) -> Bools:
    """The cells that wait for a value."""
    return np.asarray(column.states.state == State.PENDING)


def differs(a: Column, b: Column) -> Bools:
    """Row by row, where both hold something."""
    if a.is_numeric != b.is_numeric:  # one is an empty column that has no kind yet
        return np.zeros(len(a.values), bool)
    if a.is_numeric:
        odd = [np.full(len(c.values), "", object) if c.odd is None else c.odd for c in (a, b)]
        is_same = np.isclose(
            a.values, b.values, 10.0 ** (1 - DIGITS) * (a.kind == "number"), 0, True
        )
        is_same &= odd[0] == odd[1]
    else:
        is_same = np.equal(keys_of(a), keys_of(b)) | (a.values == b.values)
    return np.asarray(~is_same & ~is_open(a) & ~is_open(b))


def known_rows(project: Project, matching: Matching) -> tuple[Ints, Column | None]:
    """For each of their rows, its place in our table or UNKNOWN; and the key, if one served."""
    table, shared = project.table, matching.shared
    settings = [c for c in project.features if not c.formula]
    given = [c for c in settings if c.id in shared][:: len(settings) // MOST_COMPARED + 1]
    is_waiting = np.isin(np.arange(len(table)), waiting_rows(project))
    places, key = np.full(len(matching.other), UNKNOWN), None
    is_free = np.ones(len(places), bool)
    for column in (c for c in project.columns_as("label") if c.id in shared):
        theirs, found = shared[column.id], _by_key(column, shared[column.id])
        if _is_same_runs(found, given, shared, is_waiting):
            places, key, is_free = found, column, theirs.missing
            break
    if not given or any(c.id not in shared for c in settings):
        return places, key
    if key is None:
        compared = [*given, *(c for c in project.modelled if c.id in shared and not c.formula)]
        again = _by_contents(compared, shared, np.flatnonzero(~is_waiting), np.flatnonzero(is_free))
        # One or two equal rows are repeats that happened to agree; more are the same file again.
        if len(again) > max(2, min((~is_waiting).sum(), len(places)) / 2):
            places[list(again)] = list(again.values())
    is_waiting[places[places != UNKNOWN]] = False
    spare = np.flatnonzero(is_free & (places == UNKNOWN))
    made = _by_contents(given, shared, np.flatnonzero(is_waiting), spare)
    places[list(made)] = list(made.values())
    return places, key


def _by_key(ours: Column, theirs: Column) -> Ints:
    """The first row with each key. Further ones are repeats of that run."""
    rows = defaultdict[str, list[int]](list)
    for row, key in enumerate(keys_of(ours)):
        rows[key].append(row)
    found = [rows.pop(key, []) if key else [] for key in keys_of(theirs)]
    return np.array([own[0] if len(own) == 1 else UNKNOWN for own in found], np.int64)


def _is_same_runs(
    places: Ints, settings: Sequence[Column], theirs: dict[int, Column], is_waiting: Bools
) -> bool:
    """A colleague's file also has a run 1, but with other settings."""
    rows = np.flatnonzero(places != UNKNOWN)
    if not (len(rows) and settings):
        return bool(len(rows))
    apart = np.array([differs(c.take(places[rows]), theirs[c.id].take(rows)) for c in settings])
    is_corrected = is_waiting[places[rows]].all() and apart.mean() <= 0.5 and len(rows) < 4
    return bool(is_corrected or apart.mean() <= 0.25 or apart.any(axis=0).mean() < 0.5)


def _by_contents(
    ours: Sequence[Column], theirs: dict[int, Column], our_rows: Ints, their_rows: Ints
) -> dict[int, int]:
    """Their row to ours, one to one and in order, where all these cells are equal."""

    def contents(columns: Sequence[Column], rows: Ints) -> list[Hashable]:
        cells = (
            [f"{v:.{DIGITS}g}" for v in (c.values[rows] + 0.0).tolist()]
            if c.kind == "number"
            else [c.text(row) for row in rows]
            for c in columns
        )
        return list(zip(*cells, strict=True))

    waiting = defaultdict[Hashable, deque[int]](deque)
    for row, cells in zip(our_rows.tolist(), contents(ours, our_rows), strict=True):
        waiting[cells].append(row)
    given = contents([theirs[column.id] for column in ours], their_rows)
    pairs = zip(their_rows.tolist(), given, strict=True)
    return {row: waiting[cells].popleft() for row, cells in pairs if waiting[cells]}


def key_columns(table: Table) -> list[Column]:
    """Those that could name rows: labels, dates and whole numbers."""
    whole = (c for c in table.columns if c.kind != "number" or not (c.values % 1 > 0).any())
    return [column for column in whole if not column.missing.all()][:MOST_KEYS]


def likeliest_key(other: Table, ours: Table) -> tuple[Column, Column] | None:
    """Their column and ours that share the most names, and that name their rows best."""
    keys = {c: set(keys_of(c)) - {""} for table in (other, ours) for c in key_columns(table)}

    def score(pair: tuple[Column, Column]) -> float:
        theirs, own = pair
        shared = len(keys[theirs] & keys[own])
        covered = shared / min(len(other), len(keys[own]), len(keys[theirs]) + theirs.missing.sum())
        telling = max(len(keys[theirs]) / len(other), len(keys[own]) / len(ours))
        named = ours.names.find(theirs.name, theirs.unit)
        # Any two columns of small numbers share some.
        is_chance = named is not None or (theirs.kind == "number" and own.role != "label")
        return float(covered * telling * (2 if named is own else 0.2 if is_chance else 1))

    pairs = [(theirs, own) for theirs in key_columns(other) for own in key_columns(ours)]
    best = max(pairs, key=score, default=None)
    return best if best and score(best) > 0.25 else None
