"""A file's names of samples: the column that they go to, and the rows that its values fill."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from engine.base import Ints
from engine.base.phrases import count_of, listing, shorten
from engine.edits.three_way import differs, written
from engine.project.forms import has_spectrum
from engine.project.project import Project
from engine.project.row_names import NAMING, name_column
from engine.project.sealing import beside_sealed
from engine.table.alignment import ABSENT, label_keys, rows_by_key, texts_of
from engine.table.cells.states import State
from engine.table.matching import LIKELY, MOST_GUESSED, Matching, Pair, could_hold
from engine.table.names import likeness
from engine.table.sample_names import name_key, same_names, scans_of
from engine.table.table import Column, Table

JUDGED_COLUMNS = 10
MOSTLY_KNOWN = 0.5  # of a file's names, for it to be about the samples here
_ANY_RESULT = re.compile(r"(?:(?:lab|ref(?:erence)?|measured|value|result)s?[\W_]*)+", re.I)


def names_in(project: Project, matching: Matching) -> Column | None:
    """Of the file's columns that go to none of ours, the one that names its samples."""
    ours, has_inputs = name_column(project), _has_inputs(project, matching)
    if ours and ours.id in matching.shared:
        return None
    spare = _spare_columns(matching)
    known = {c: known_share(texts_of(ours), texts_of(c)) if ours else 0.0 for c in spare}
    for column in spare:
        if known[column] >= MOSTLY_KNOWN and not _may_be_chance(
            column, has_inputs, len(project.table)
        ):
            return column
    for column in spare:
        if NAMING.search(column.name) and (
            _names_new_rows(column) if has_inputs else known[column]
        ):
            return column
    return None


def _spare_columns(matching: Matching) -> list[Column]:
    """The first few of the file's columns that go to none of ours. Dates name no samples."""
    spare = (pair.theirs for pair in matching.pairs if not (pair.ours or pair.is_left_out))
    return [column for column in spare if column.kind != "date"][:JUDGED_COLUMNS]


def _may_be_chance(column: Column, has_inputs: bool, rows: int) -> bool:
    """Whether its numbers may equal our row names by chance, as those of days or repeats do."""
    if not column.is_numeric or NAMING.search(column.name):
        return False
    return has_inputs or bool(np.fmax.reduce(column.values) <= rows)


def _names_new_rows(column: Column) -> bool:
    """Scans of one sample may share its name. Otherwise, most rows have their own."""
    if column.is_numeric and (column.values % 1 > 0).any():
        return False
    is_each_own = 2 * len(set(texts_of(column)) - {""}) > len(column.values)
    return is_each_own or bool(re.search("sample|file", column.name, re.I))


def names_of_file(project: Project, other: Table) -> list[str]:
    """Per row of a file to predict: its name, or nothing."""
    ours = name_column(project)
    for column in other.columns:
        known = project.table.names.find(column.name, column.unit)
        is_new_name = known is None and NAMING.search(column.name)
        if is_new_name or (ours is not None and known is ours):
            return texts_of(column)
    return [""] * len(other)


def guessed_columns(project: Project, matching: Matching) -> dict[str, str]:
    """Their name to ours: for the samples' names and, in a file of lab values, for the result."""
    ours, theirs, found = name_column(project), names_in(project, matching), dict[str, str]()
    if ours and theirs and _can_hold(ours, theirs):
        found[theirs.name] = ours.name
    is_named = bool(found) or (ours is not None and ours.id in matching.shared)
    if not is_named or _has_inputs(project, matching):
        return found
    values = [column for column in matching.new if column.name not in found]
    for result in project.modelled:
        if result.id not in matching.shared and (column := _column_for(project, result, values)):
            found.setdefault(column.name, result.name)
    return found


def _column_for(project: Project, result: Column, columns: list[Column]) -> Column | None:
    """The only one with a name like the result's or, for a sole result, a name like “Lab value”."""
    alike = [column for column in columns if likeness(column.name, result.name) >= LIKELY]
    if not alike and len(project.modelled) == 1:
        alike = [c for c in columns if c.kind == "number" and _ANY_RESULT.fullmatch(c.name)]
    return alike[0] if len(alike) == 1 and could_hold(alike[0], result) else None


def brings_values_only(project: Project, matching: Matching) -> bool:
    """It names samples and has a result for them, but nothing to predict from."""
    ours = name_column(project)
    if ours is None or ours.id not in matching.shared or _has_inputs(project, matching):
        return False
    if project.modelled or matching.spectra:
        return bool(_results_in(project, matching))
    # With no result chosen yet, any new column for our own samples may be one.
    known = known_share(texts_of(ours), texts_of(matching.shared[ours.id]))
    return bool(matching.new or _results_in(project, matching)) and known >= MOSTLY_KNOWN


def _results_in(project: Project, matching: Matching) -> list[tuple[Column, Column]]:
    """Our column and theirs, for each result that the file has."""
    results = dict.fromkeys([*project.modelled, *project.columns_as("result")])
    return [(ours, matching.shared[ours.id]) for ours in results if ours.id in matching.shared]


def _has_inputs(project: Project, matching: Matching) -> bool:
    return any(pair.ours and project.role_of(pair.ours) == "feature" for pair in matching.pairs)


def _can_hold(ours: Column, theirs: Column) -> bool:
    """A column of numbers takes no words."""
    names = filter(None, texts_of(theirs))
    return not ours.is_numeric or all(name_key(name).isdecimal() for name in names)


def known_share(ours: list[str], theirs: list[str]) -> float:
    """Of their names: those that a row here has."""
    given = list(dict.fromkeys(filter(None, theirs)))
    known = {*same_names(ours, given), *scans_of(ours, given)} - {ABSENT}
    return len(known) / max(len(given), 1)


def join_keys(
    project: Project, matching: Matching, key: tuple[Column, Column]
) -> tuple[list[str], list[str], list[str]]:
    """Per row of ours and of theirs, texts that are equal for one sample; and a note on scans.

    Compound 3a is no scan of compound 3. So only spectra are taken for scans, unless no name
    would match otherwise.
    """
    ours, theirs = label_keys(key[1], key[0])
    if key[0].is_numeric and key[1].is_numeric:
        return ours, theirs, []
    own, given = texts_of(key[1]), texts_of(key[0])
    is_unmatched = not (set(ours) & set(theirs)) - {""}
    scans = []
    if not key[1].is_numeric and (is_unmatched or project.table.spectra):
        rows_of, found = _rows_by_line(own, given, _results_in(project, matching))
        ours = _keyed_like(ours, theirs, rows_of)
        scans += [own[row] for row in found]
    if not key[0].is_numeric and (is_unmatched or matching.spectra):
        lines_of, found = _rows_by_line(given, own, [])
        theirs = _keyed_like(theirs, ours, lines_of)
        scans += [given[line] for line in found]
    return ours, theirs, _about_scans(scans)


def _keyed_like(keys: list[str], others: list[str], rows_of: dict[int, list[int]]) -> list[str]:
    """A row whose key is not among the `others` takes that of the one that it is listed under."""
    known, keys = set(others), list(keys)
    for other, rows in rows_of.items():
        for row in rows:
            if keys[row] not in known:
                keys[row] = others[other]
    return keys


def _about_scans(names: list[str]) -> list[str]:
    if not names:
        return []
    listed = listing([shorten(name) for name in names], 6)
    return [f"Took {count_of(len(names), 'row')} for scans of a sample: {listed}."]


def about_namesakes(before: Project, after: Project) -> list[str]:
    """A note on the added spectra that bear the name of one that was here."""
    key, count = name_column(after), len(before.table)
    if key is None or not has_spectrum(before):
        return []
    names, has_inputs = texts_of(key), np.zeros(len(after.table), bool)
    for spectrum in after.table.spectra:
        has_inputs |= ~after.table.column(spectrum.ids[len(spectrum) // 2]).missing
    said = [
        f"{shorten(names[row])} (rows {earlier + 1} and {row + 1})"
        for row, earlier in enumerate(same_names(names[count:], names[:count]), count)
        if earlier != ABSENT and has_inputs[row] and has_inputs[earlier]
    ]
    if not said:
        return []
    return [
        f"Added under a name that was here already: {listing(said, 6)}. If it is another sample, "
        "rename it. If it replaces a bad scan, exclude the earlier row."
    ]


@dataclass(frozen=True, eq=False)
class Filling:
    """A file of values, with a line for each row that it fills and under that row's own name."""

    matching: Matching
    key: Column  # ours
    places: Ints  # per line: our row, or ABSENT for one to add
    notes: tuple[str, ...]


def filling(project: Project, matching: Matching) -> Filling:
    """Every scan of a sample gets its value. A further value for one sample is a repeat."""
    key = name_column(project)
    assert key is not None
    ours, theirs = texts_of(key), texts_of(matching.shared[key.id])
    results = _results_in(project, matching)
    rows_of, scans = _rows_by_line(ours, theirs, results)
    withheld = beside_sealed(project, rows_of.values())
    lines: list[tuple[int, int, int]] = []  # their row, ours to fill, and ours to be named after
    unknown = []
    for name, given in rows_by_key([name or " " for name in theirs]).items():
        if rows := [row for row in rows_of.get(given[0], ()) if row not in withheld]:
            lines += [
                (line, row, rows[0] if row == ABSENT else row)
                for line, row in _dealt(given, rows, results)
            ]
        else:
            lines += [(line, ABSENT, ABSENT) for line in given]
            unknown.append(name.strip())
    taken, places, named = np.array(sorted(lines), np.int64).T

    def spread(pair: Pair) -> Pair:
        cells = pair.theirs.take(taken)
        if pair.ours is key:
            known = np.flatnonzero(named != ABSENT)
            return Pair(written(cells, known, key.take(named[known])), key)
        return replace(pair, theirs=cells)

    pairs = tuple(map(spread, matching.pairs))
    matching = replace(matching, other=matching.other.take(taken), pairs=pairs)
    notes = (*_notes(key, ours, scans, withheld, unknown), *_about_shared(ours, lines, results))
    return Filling(matching, key, places, notes)


def _about_shared(
    ours: list[str], lines: list[tuple[int, int, int]], results: list[tuple[Column, Column]]
) -> list[str]:
    """Rows of one name that get one value may be scans, or samples of different days."""
    sharing = defaultdict[tuple[int, str], list[int]](list)
    for line, row, _ in lines:
        if row != ABSENT and any(own.states.state[row] == State.PENDING for own, _ in results):
            sharing[line, ours[row]].append(row)
    said = [
        f"{shorten(name)} (rows {listing([str(row + 1) for row in rows])})"
        for (_, name), rows in sharing.items()
        if len(rows) > 1
    ]
    return [f"One value went to every row of the same name: {listing(said, 3)}."] if said else []


def _rows_by_line(
    ours: list[str], theirs: list[str], results: list[tuple[Column, Column]]
) -> tuple[dict[int, list[int]], list[int]]:
    """By the first line with each name: our rows. And those of them that were taken for scans.

    S7-2 may be a scan of S7 or another sample. With a result of its own, it is another.
    """
    rows_of, scans = dict[int, list[int]](), list[int]()
    found = zip(same_names(ours, theirs), scans_of(ours, theirs), strict=True)
    for row, (line, sample) in enumerate(found):
        if line == ABSENT and sample != ABSENT and _fits(row, sample, results):
            line = sample
            scans.append(row)
        if line != ABSENT:
            rows_of.setdefault(line, []).append(row)
    return rows_of, scans


def _fits(row: int, line: int, results: list[tuple[Column, Column]]) -> bool:
    """Whether none of that line's results contradicts the row."""
    for ours, theirs in results:
        is_open = State.PENDING in (ours.states.state[row], theirs.states.state[line])
        if not is_open and differs(ours.take(np.array([row])), theirs.take(np.array([line])))[0]:
            return False
    return True


def _dealt(
    lines: list[int], rows: list[int], results: list[tuple[Column, Column]]
) -> list[tuple[int, int]]:
    """Pairs of their line and our row, for one name. A line that is left over gets ABSENT."""
    if len(lines) == 1:  # where names are used again, a row with another value is an older sample
        fitting = [row for row in rows if _fits(row, lines[0], results)]
        return [(lines[0], row) for row in fitting or rows]
    pairs, free, unplaced = list[tuple[int, int]](), list(rows), list[int]()
    for line in lines:
        if (row := next((row for row in free if _fits(row, line, results)), None)) is None:
            unplaced.append(line)
        else:
            pairs.append((line, row))
            free.remove(row)
    # More scans than values: those that are left get the first value.
    pairs += [(lines[0], row) for row in free if _fits(row, lines[0], results)]
    return pairs + [(line, ABSENT) for line in unplaced]


def _notes(
    key: Column, ours: list[str], scans: list[int], withheld: set[int], unknown: list[str]
) -> tuple[str, ...]:
    notes = []
    if unknown:
        spelled = {name_key(name): name for name in ours[-10 * MOST_GUESSED :] if name}
        named = [_with_hint(name, spelled) for name in unknown[:MOST_GUESSED]]
        notes.append(
            f"No {key.name} here matches {listing(named, 8)}. "
            f"{'Its value is' if len(unknown) == 1 else 'Their values are'} kept at the end of "
            "the table, and used once a sample of that name comes."
        )
    notes += _about_scans([ours[row] for row in scans if row not in withheld])
    if withheld:
        left = listing([shorten(ours[row]) for row in sorted(withheld)], 6)
        notes.append(f"Not filled in, since the sample is set aside for the final test: {left}.")
    return tuple(notes)


def _with_hint(name: str, spelled: dict[str, str]) -> str:
    near = get_close_matches(name_key(name), spelled, 1, LIKELY)
    quoted = f"“{shorten(name)}”" if name else "a line with no name"
    return f"{quoted} (much like “{shorten(spelled[near[0]])}”)" if near else quoted
