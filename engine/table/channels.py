"""Headers as positions on an axis, and the runs of columns that are arrays."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.base import Floats, limits
from engine.numerics.inputs.layout import WIDE
from engine.table.arrays import ArrayColumn
from engine.table.table import Column

# The fewest channels of a spectrum: any, a noisy one, and one that is headed only 1, 2, 3 …
SHORTEST, SHORTEST_IF_NOISY, SHORTEST_IF_COUNTED = 12, 50, 40
LONG = 2000  # channels, from which the faintest order among neighbours is no chance
SAMPLED_ROWS, JUDGED_ROWS = 200, 60
_UNITS = {"nm", "µm", "um", "cm⁻¹", "ppm", "min", "s", "eV", "keV", "Hz", "m/z", "°2θ", "°C", "V"}
_PER_CM = re.compile(r"cm\s*\^?\s*[-−⁻][1¹]|1/cm", re.I)
_TWO_THETA = re.compile(r"°?\s*2\s*-?(?:θ|theta)", re.I)
_HEADER = re.compile(r"(.*?)((?:^[-−])?[0-9]+(?:[.,][0-9]+)?(?:[eE][-+][0-9]+)?)([^0-9]*)")


@dataclass(frozen=True)
class Channel:
    """What a header such as “NIR 900 nm” says."""

    spectrum: str
    position: float
    unit: str


@lru_cache(maxsize=2 * limits.MAX_COLUMNS)
def channel_of(name: str, unit: str = "") -> Channel | None:
    if not (parts := _HEADER.fullmatch(_respelled(name))):
        return None
    title, axis_unit = _title_and_unit(parts[1], parts[3], unit)
    return Channel(title, float(parts[2].replace(",", ".").replace("−", "-")), axis_unit)


def axis_unit_of(typed: str) -> str:
    """In the spelling that headers are read to: “cm-1” is “cm⁻¹”."""
    return _respelled(typed.strip()).replace("\x00", "2")


def _respelled(text: str) -> str:
    """With units in one spelling, and without digits that would pass for the position.

    The 2 of 2θ is therefore hidden as a NUL character, which callers turn back.
    """
    return _TWO_THETA.sub("°\x00θ", _PER_CM.sub("cm⁻¹", text))


@lru_cache(maxsize=256)
def _title_and_unit(before: str, after: str, unit: str) -> tuple[str, str]:
    """From the words around a position. A V before it names a variable, and after it volts."""
    texts = (before, after, _respelled(unit))
    words = [text.strip(" _.=:@()[]-").replace("\x00", "2") for text in texts]
    units = [word for word in words if word in _UNITS and word != "V"]
    if words[1] == "V":
        units.append("V")
    own = units[0] if units else ""
    return " ".join(word for word in words[:2] if word and word != own), own


def runs(channels: Sequence[Channel | None]) -> Iterator[range]:
    """The stretches of headers that are alike but for a position that keeps rising or falling."""
    start, direction = 0, 0.0
    for place in range(1, len(channels) + 1):
        last, this = channels[place - 1], channels[place] if place < len(channels) else None
        if last and this and (last.spectrum, last.unit) == (this.spectrum, this.unit):
            step = this.position - last.position
            if step and step * direction >= 0:
                direction = step
                continue
        if last:
            yield range(start, place)
        start, direction = place, 0.0


def header_of(column: Column) -> Channel | None:
    """The channel that its original header names, if it holds measured numbers."""
    is_measured = column.kind == "number" and not column.formula
    first = column.first or column
    return channel_of(first.name, first.unit) if is_measured else None


def arrays_named_by(headers: Sequence[Channel | None], ids: Sequence[int]) -> Iterator[ArrayColumn]:
    """Each run of headers as a spectrum, however short, and whatever its cells hold."""
    for run in runs(headers):
        own = [header for header in headers[run.start : run.stop] if header]
        axis = np.array([header.position for header in own])
        yield ArrayColumn(own[0].spectrum, axis, own[0].unit, tuple(ids[run.start : run.stop]))


def sampled(columns: Sequence[Column]) -> Floats:
    """(rows, columns), with rows enough to judge them by."""
    step = len(columns[0].values) // SAMPLED_ROWS + 1
    return np.array([column.values[::step] for column in columns]).T


def is_spectrum(array: ArrayColumn, values: Callable[[ArrayColumn], Floats]) -> bool:
    """Whether neighbouring columns go together. `values` gives its (rows, points) if needed."""
    first, last = array.axis[[0, -1]]
    # x1, x2, x3 only counts the columns, and suggests no axis.
    is_counted = not array.axis_unit and first in (0, 1) and last - first == len(array) - 1
    if len(array) < (SHORTEST_IF_COUNTED if is_counted else SHORTEST):
        return False
    curves = values(array)
    rows = np.flatnonzero(~np.isnan(curves).all(axis=1))
    if len(rows) < 2:
        return False
    curves = curves[rows[:: math.ceil(len(rows) / JUDGED_ROWS)]]
    curves = curves / (np.fmax.reduce(np.abs(curves), None) or 1.0)
    known = np.maximum((~np.isnan(curves)).sum(axis=0), 1)
    rough = _roughness(curves - np.nansum(curves, axis=0) / known)
    if len(array) >= LONG:  # narrow peaks in much noise: any sure sign of order will do
        return rough < 1 - 8 / curves.size**0.5 or _roughness(curves) < 0.9
    if is_counted:
        return rough < (0.9 if len(array) > WIDE else 0.1)
    if len(array) >= SHORTEST_IF_NOISY:
        return min(rough, _roughness(curves)) < 0.9
    return rough < 0.4


def _roughness(curves: Floats) -> float:
    """How far neighbours differ, over how far any two columns do: 1 if order means nothing."""
    filled = np.nan_to_num(curves - np.nanmean(curves, axis=1, keepdims=True))
    near = np.nan_to_num(np.diff(curves, axis=1))
    return float(np.mean(near**2) / (2 * np.mean(filled**2))) if filled.any() else 1.0
