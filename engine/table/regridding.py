"""Bring spectra that were recorded on another grid onto ours."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.base import InputError
from engine.table.channels import SHORTEST, channel_of, runs
from engine.table.table import Column

WIDEST_GAP = 3.0  # in the other grid's usual steps; nothing is made up across a wider one

Grid = list[tuple[float, Column]]


def _grids(columns: Sequence[Column]) -> dict[tuple[str, str], Grid]:
    """The runs of columns that are named by a place on an axis, by their spectrum and its unit."""
    channels = [
        channel_of(c.origin.name, c.origin.unit) if c.kind == "number" and not c.formula else None
        for c in columns
    ]
    found = {}
    for run in (run for run in runs(channels) if len(run) >= SHORTEST):
        own = [(channel, columns[place]) for place in run if (channel := channels[place])]
        grid = sorted(((channel.position, c) for channel, c in own), key=lambda pair: pair[0])
        if not (grid[0][0] < 10 and grid[1][0] == grid[0][0] + 1):  # x1, x2, x3 only count
            found[own[0][0].spectrum.casefold(), own[0][0].unit] = grid
    return found


def _may_be_same(ours: tuple[str, str], theirs: tuple[str, str]) -> bool:
    """900, NIR 900 and 900 nm may be one channel, but not 900 nm and 900 cm⁻¹."""
    return all(a == b or not (a and b) for a, b in zip(ours, theirs, strict=True))


def on_our_grid(theirs: Sequence[Column], ours: Sequence[Column]) -> tuple[list[Column], list[str]]:
    """Their columns, with each spectrum interpolated to our channels, and notes on that."""
    columns, notes = list(theirs), []
    their_grids, our_grids = _grids(theirs), _grids(ours)
    for name, grid in our_grids.items():
        alike = [key for key in their_grids if _may_be_same(name, key)]
        is_alone = len(alike) == 1 and sum(_may_be_same(key, alike[0]) for key in our_grids) == 1
        other = their_grids[alike[0]] if is_alone else their_grids.get(name)
        if other is None or {c.name for _, c in grid} <= {c.name for _, c in other}:
            continue
        gone = {column for _, column in other}
        columns = [*(c for c in columns if c not in gone), *_interpolated(other, grid)]
        if not dict(grid).keys() <= dict(other).keys():
            notes.append(
                f"The file's {len(other):,} channels were interpolated to the {len(grid):,} here, "
                f"{grid[0][1].name} to {grid[-1][1].name}."
            )
    return columns, notes


def _interpolated(theirs: Grid, ours: Grid) -> Iterator[Column]:
    """Linearly. An end may fall short by half a step, as rounding leaves it."""
    places = np.array([place for place, _ in theirs])
    step = float(np.median(np.diff(places)))
    for place, column in ours:
        above = int(np.clip(np.searchsorted(places, place), 1, len(places) - 1))
        (low, left), (high, right) = theirs[above - 1], theirs[above]
        is_beyond = not places[0] - step / 2 <= place <= places[-1] + step / 2
        if column.role == "ignored" and is_beyond:
            continue
        if is_beyond or (high - low > WIDEST_GAP * step and place not in (low, high)):
            covered = f"runs from {places[0]:g} to {places[-1]:g}"
            lack = covered if is_beyond else f"has nothing between {low:g} and {high:g}"
            raise InputError(
                f"The file's spectrum {lack}, but the one here needs {column.name}: it runs from "
                f"{ours[0][1].name} to {ours[-1][1].name}."
            )
        share = min(max((place - low) / ((high - low) or 1), 0), 1)
        between = (1 - share) * left.values + share * right.values
        values = left.values if share == 0 else right.values if share == 1 else between
        is_axis_unit = (own := channel_of(left.name, left.unit)) and own.unit == left.unit
        yield Column(column.name, "number", values, "" if is_axis_unit else left.unit)
