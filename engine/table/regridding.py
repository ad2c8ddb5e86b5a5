"""Pair another file's spectra with ours, and bring those on another grid onto ours."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.base import Floats, InputError
from engine.table.arrays import ArrayColumn
from engine.table.channels import (
    SHORTEST,
    SHORTEST_IF_NOISY,
    arrays_named_by,
    header_of,
    is_spectrum,
    sampled,
)
from engine.table.table import NO_TABLE, Column, Table

WIDEST_GAP = 3.0  # in the other grid's usual steps; nothing is made up across a wider one
NEW, LEFT_OUT = "", None  # what a column can go to, besides one of ours


@dataclass(frozen=True, eq=False)
class FileSpectrum:
    """A spectrum of the other file, which is matched, shown and corrected as a whole."""

    array: ArrayColumn  # its ids are places among the file's columns
    given: tuple[Column, ...]  # its channels, as the file has them
    columns: tuple[Column, ...]  # what is matched in their place
    goal: ArrayColumn | None = None  # our spectrum that it goes to
    goes_to: Mapping[str, str | None] = field(default_factory=dict)  # where names do not say
    note: str = ""  # on its interpolation
    problem: str = ""  # why it cannot go where it should

    @property
    def key(self) -> str:
        """Its name in `Corrections.spectra`."""
        return self.given[0].name


def file_spectra(
    theirs: Sequence[Column], ours: Table, told: Mapping[str, str | None], may_regrid: bool = True
) -> list[FileSpectrum]:
    """`told` goes from the name of a first channel of theirs to that of ours, NEW or LEFT_OUT."""
    found, runs = [], _runs(theirs)
    taken = {ours.array_of(ours.columns[ours.index(said)].id) for said in told.values() if said}
    for run in runs:
        given = tuple(theirs[place] for place in run.ids)
        one, goal = FileSpectrum(run, given, given), _goal(run, runs, ours)
        if one.key in told:
            found.append(_as_told(one, told[one.key], ours, may_regrid))
        elif goal and goal not in taken and may_regrid and not _is_only_numbered(run):
            found.append(_regridded(one, goal, ours))
        elif as_it_is := _on_own_grid(one, ours):
            found.append(as_it_is)
    return found


def _on_own_grid(one: FileSpectrum, ours: Table) -> FileSpectrum | None:
    """Ours if its channels are named as ours, or else a new one. None if it is no spectrum."""
    named = [own for column in one.given if (own := ours.names.find(column.name, column.unit))]
    if not named:
        return one if _looks_like_spectrum(one) else None
    if all(own.id in ours.channel_ids for own in named):
        return replace(one, goal=ours.array_of(named[0].id))
    return None


def in_place(theirs: Sequence[Column], spectra: Sequence[FileSpectrum]) -> list[Column]:
    """The file's columns, with what is matched in the place of each spectrum's."""
    columns = list(theirs)
    for one in reversed(spectra):
        columns[one.array.ids[0] : one.array.ids[-1] + 1] = one.columns
    return columns


def whole_columns(theirs: Sequence[Column]) -> list[Column | ArrayColumn]:
    """Of a file that is in no project yet, with each spectrum as one."""
    wholes: list[Column | ArrayColumn] = list(theirs)
    for one in reversed(file_spectra(theirs, NO_TABLE, {})):
        wholes[one.array.ids[0] : one.array.ids[-1] + 1] = [one.array]
    return wholes


def single_columns(table: Table) -> list[Column]:
    """Those that are in no spectrum, whether the table is a project's or a file's."""
    return [whole for whole in whole_columns(table.without_spectra) if isinstance(whole, Column)]


def _runs(columns: Sequence[Column]) -> list[ArrayColumn]:
    """The long runs of columns whose headers name the points of an axis."""
    runs = arrays_named_by([header_of(column) for column in columns], range(len(columns)))
    return [run for run in runs if len(run) >= SHORTEST]


def _is_only_numbered(array: ArrayColumn) -> bool:
    """x1, x2, x3 name no places between which to interpolate."""
    first, second = np.sort(array.axis)[:2]
    return bool(first < 10 and second == first + 1)


def _looks_like_spectrum(one: FileSpectrum) -> bool:
    """A single row cannot show that its columns go together, so its length must."""
    if len(one.given[0].values) < 2:
        return len(one.array) >= SHORTEST_IF_NOISY
    return is_spectrum(one.array, lambda _: sampled(one.given))


def _may_be_same(a: ArrayColumn, b: ArrayColumn) -> bool:
    """900, NIR 900 and 900 nm may be one channel, but not 900 nm and 900 cm⁻¹."""
    pairs = zip(_naming(a), _naming(b), strict=True)
    return all(one == other or not (one and other) for one, other in pairs)


def _is_named_alike(a: ArrayColumn, b: ArrayColumn) -> bool:
    return _naming(a) == _naming(b)


def _naming(array: ArrayColumn) -> tuple[str, str]:
    return array.name.casefold(), array.axis_unit


def _as_headed(spectrum: ArrayColumn, table: Table) -> ArrayColumn:
    """Under the name in its channels' headers, which outlasts a renaming here."""
    header = header_of(table.column(spectrum.ids[0]))
    return replace(spectrum, name=header.spectrum) if header else spectrum


def _overlap(a: ArrayColumn, b: ArrayColumn) -> bool:
    return bool(a.axis.min() < b.axis.max() and b.axis.min() < a.axis.max())


def _goal(run: ArrayColumn, runs: Sequence[ArrayColumn], ours: Table) -> ArrayColumn | None:
    """The one spectrum of ours that it may be, if no other run may be that one too."""
    spectra = [own for own in ours.spectra if _overlap(own, run) and not _is_only_numbered(own)]
    for is_alike in (_may_be_same, _is_named_alike):
        alike = [spectrum for spectrum in spectra if is_alike(_as_headed(spectrum, ours), run)]
        if len(alike) != 1:
            continue
        own = _as_headed(alike[0], ours)
        rivals = [other for other in runs if is_alike(own, other) and _overlap(own, other)]
        if rivals == [run]:
            return alike[0]
    return None


def _as_told(one: FileSpectrum, said: str | None, ours: Table, may_regrid: bool) -> FileSpectrum:
    if said is LEFT_OUT:
        return _sent(one, LEFT_OUT)
    if said == NEW:
        # Numbered as other new columns are, “900 2”, its channels would name no axis.
        while may_regrid and any(ours.names.find(column.name) for column in one.columns):
            renamed = (replace(c, name=f"New {c.name}", first=None) for c in one.columns)
            one = replace(one, columns=tuple(renamed))
        return _sent(one, NEW)
    goal = ours.array_of(ours.columns[ours.index(said)].id)
    assert goal is not None
    if may_regrid and not (_is_only_numbered(goal) or _is_only_numbered(one.array)):
        return _regridded(one, goal, ours)
    if len(goal) != len(one.array):
        problem = f"{one.array.title} has {len(one.array):,} channels, not {len(goal):,}."
        return replace(_sent(one, LEFT_OUT), problem=problem)
    pairs = zip(one.given, ours.columns_of(goal), strict=True)
    return replace(one, goal=goal, goes_to={theirs.name: own.name for theirs, own in pairs})


def _sent(one: FileSpectrum, to: str | None) -> FileSpectrum:
    return replace(one, goes_to=dict.fromkeys((column.name for column in one.columns), to))


def _regridded(one: FileSpectrum, goal: ArrayColumn, ours: Table) -> FileSpectrum:
    one, channels = replace(one, goal=goal), ours.columns_of(goal)
    if {column.name for column in channels} <= {column.name for column in one.given}:
        return one
    try:
        one = replace(one, columns=tuple(_interpolated(one, goal, channels)))
    except InputError as error:  # raised when the cells are wanted, so that a form can show it
        return replace(one, problem=str(error))
    if np.isin(goal.axis, one.array.axis).all():
        return one
    note = (
        f"The file's {len(one.array):,} channels were interpolated to the {len(goal):,} here, "
        f"{_extent(goal, channels)}."
    )
    return replace(one, note=note)


def _extent(array: ArrayColumn, channels: Sequence[Column]) -> str:
    return f"{channels[int(array.axis.argmin())].name} to {channels[int(array.axis.argmax())].name}"


def _interpolated(
    one: FileSpectrum, goal: ArrayColumn, channels: Sequence[Column]
) -> Iterator[Column]:
    """Linearly. An end may fall short by half a step, as rounding leaves it."""
    if one.array.axis_unit and goal.axis_unit not in ("", one.array.axis_unit):
        raise InputError(f"{one.array.title} and {goal.title} have axes in different units.")
    order = np.argsort(one.array.axis)
    places, given = one.array.axis[order].tolist(), [one.given[point] for point in order.tolist()]
    step = float(np.median(np.diff(places)))
    aboves = np.searchsorted(places, goal.axis).clip(1, len(places) - 1).tolist()
    unit = "" if _is_axis_unit(given[0]) else given[0].unit
    for place, above, column in zip(goal.axis.tolist(), aboves, channels, strict=True):
        low, high = places[above - 1], places[above]
        is_beyond = not places[0] - step / 2 <= place <= places[-1] + step / 2
        if column.role == "ignored" and is_beyond:
            continue
        if is_beyond or (high - low > WIDEST_GAP * step and place not in (low, high)):
            covered = f"runs from {places[0]:g} to {places[-1]:g}"
            lack = covered if is_beyond else f"has nothing between {low:g} and {high:g}"
            raise InputError(
                f"The file's spectrum {lack}, but the one here needs {column.name}: it runs from "
                f"{_extent(goal, channels)}."
            )
        share = (place - low) / (high - low)
        yield Column(column.name, "number", _between(given[above - 1], given[above], share), unit)


def _is_axis_unit(column: Column) -> bool:
    """As in “900 (nm)”, where it says nothing about the cells."""
    header = header_of(column)
    return header is not None and header.unit == column.unit


def _between(left: Column, right: Column, share: float) -> Floats:
    """A blank on the far side does not spoil a channel that the file has itself."""
    if share <= 0:
        return left.values
    if share >= 1:
        return right.values
    return np.asarray((1 - share) * left.values + share * right.values)
