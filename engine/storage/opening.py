"""Open whatever the user points at, and read other files against a project."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from engine.base import InputError, Progress, silent
from engine.edits.columns import new_project
from engine.numerics.options import Tuning
from engine.project.project import Project, ReadChoices, Source
from engine.storage.files import digest_of
from engine.storage.project_file import is_project, load_project
from engine.storage.reading import NO_CHOICES, Reading, read_batches, read_table
from engine.study import arrays
from engine.table.bare_units import UnsureUnit
from engine.table.cells import units
from engine.table.conversion import Conversion
from engine.table.matching import Corrections, match
from engine.table.table import Column, Table


def open_any(
    origin: Path | str, choices: ReadChoices = NO_CHOICES, progress: Progress = silent
) -> tuple[Project, tuple[Tuning, ...]]:
    """A project file, a table, or pasted text."""
    if isinstance(origin, Path) and is_project(origin):
        return load_project(origin)
    reading = read_table(origin, choices, progress)
    return new_project(reading.table, reading.source), ()


def open_related(
    path: Path, ours: Table, choices: ReadChoices = NO_CHOICES, progress: Progress = silent
) -> Project:
    """A table or a project file, under the name and digest of that very file."""
    if is_project(path):
        return replace(load_project(path)[0], source=Source(path.name, sha256=digest_of(path)))
    reading = read_table(path, choices, progress, ours)
    return new_project(reading.table, reading.source)


def read_for_model(
    path: Path,
    project: Project,
    choices: ReadChoices = NO_CHOICES,
    with_target: bool = False,
    matches: Sequence[str] = (),
    *,
    as_candidates: bool = False,
) -> tuple[Table, tuple[str, ...]]:
    """The file's rows with the project's columns, and the notes on reading it."""
    needed = _needed_ids(project)
    if as_candidates:
        needed -= arrays.condition_ids(project)
    if with_target and project.target:
        needed.add(project.target.id)
    return _for_model(read_table(path, choices, like=project.table), project, needed, matches)


def _for_model(
    reading: Reading, project: Project, needed: set[int], matches: Sequence[str]
) -> tuple[Table, tuple[str, ...]]:
    """Nobody is there to confirm a guess at a column, and a wrong one would change every number."""
    told = corrections_from(matches, reading.table, project.table)
    matching = match(reading.table, project.table, told, may_guess=False)
    with explaining_units():
        return matching.aligned(needed), (*reading.source.notes, *matching.notes)


@contextmanager
def explaining_units() -> Iterator[None]:
    """Adds how a command's user can say which unit a column is in."""
    try:
        yield
    except UnsureUnit as unsure:
        ours = unsure.ours
        flags = [
            f'--match "{unsure.theirs.name}={ours.name} ({unit})"'
            for unit in filter(None, (ours.origin.unit, ours.unit))
        ]
        raise InputError(
            f"{unsure} Put the unit in its header, or add {' or '.join(flags)}."
        ) from None


def corrections_from(matches: Sequence[str], other: Table, ours: Table) -> Corrections:
    """From texts such as Temperature=Temp or Pd B=Pd-B. Nothing after the = keeps it apart.

    Temp=Temp (°C) also gives the unit of a column that has none in the file.
    """
    columns, levels = dict[str, str | None](), dict[tuple[str, str], str]()
    conversions: dict[str, Conversion] = {}
    for text in matches:
        theirs, is_pair, own = (part.strip() for part in text.rpartition("="))
        if not (theirs and is_pair):
            raise InputError(f"Write “{text}” as THEIRS=OURS, such as Temperature=Temp.")
        if column := other.names.find(theirs, any_case=True):
            goal, unit = _column_and_unit(own, ours) if own else (None, "")
            columns[column.name] = goal.name if goal else ""
            if goal and unit and not column.unit:
                conversions[column.name] = _conversion(unit, goal)
        elif not own or _is_level(own, ours):
            levels |= {(column.name, theirs): own for column in other.columns}
        else:
            raise InputError(f"“{theirs}” is no column of the file, and “{own}” no level here.")
    return Corrections(columns, levels, conversions)


def _column_and_unit(title: str, ours: Table) -> tuple[Column, str]:
    """The column that “Temp (°C)” names, and that unit if the column has one to convert to."""
    name, unit = units.split_header(title)
    column = ours.columns[ours.index(title if ours.names.find(title, any_case=True) else name)]
    return column, unit if column.unit else ""


def _is_level(label: str, table: Table) -> bool:
    return any(label in column.values for column in table.columns if column.kind == "category")


def _conversion(unit: str, ours: Column) -> Conversion:
    if (conversion := units.conversion(unit, ours.unit)) is None:
        raise InputError(f"{ours.name} is in {ours.unit}, and cannot take {unit}.")
    return conversion.of_differences if ours.role == "noise" else conversion


def _needed_ids(project: Project) -> set[int]:
    return set[int]().union(*(arrays.needed_ids(project.showing(c.id)) for c in project.modelled))


def batches_for_model(
    path: Path,
    project: Project,
    choices: ReadChoices,
    matches: Sequence[str] = (),
    optional_ids: Iterable[int] = (),
) -> Iterator[tuple[Table, Table, tuple[str, ...]]]:
    """Each batch as it was read, the same with the project's columns, and the notes on it."""
    needed = _needed_ids(project).difference(optional_ids)
    for reading in read_batches(path, choices, project.table):
        yield reading.table, *_for_model(reading, project, needed, matches)
