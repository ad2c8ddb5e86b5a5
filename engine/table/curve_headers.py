"""Headers as points of a curve: “Release 2 h”, “Release (30 min)”, “OD600 t=4”, “Weight day 7”."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.base import limits
from engine.table.arrays import ArrayColumn
from engine.table.cells import units
from engine.table.table import Column

FEWEST_POINTS = 3
SECONDS = {
    "ms": 1e-3,
    "s": 1.0,
    "min": 60.0,
    "h": 3600.0,
    "d": 86_400.0,
    "weeks": 604_800.0,
    "months": 2_629_800.0,
    "years": 31_557_600.0,
}
_SPELLINGS = {
    "ms": "ms",
    "s": "s|secs?|seconds?",
    "min": "mins?|minutes?",
    "h": "h|hrs?|hours?",
    "d": "d|days?",
    "weeks": "wks?|weeks?",
    "months": "mo|months?",
    "years": "yrs?|years?",
}
_HOURS_AND_MINUTES = re.compile(r"(?<![\d.,])(\d+)\s*h(?=\s*\d+\s*min|\d\d$)\s*(\d+)(?:\s*mins?)?")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!\d)")
_DECIMAL_COMMA = re.compile(r"\d,(?:\d\d?|\d{4,})(?!\d)|(?<!\d)0,\d")
_APART = r"(?<![^\s(=])"  # right after a name, a dash or a dot only joins it to the number
_DECIMAL = rf"(?:{_APART}[-−])?\d+(?:[.,]\d+)?|{_APART}\.\d+"
_NUMBER = rf"(?<![\d.,])(?P<number>(?:{_DECIMAL})(?:e[-+−]\d\d?)?)"
_PLACE = re.compile(
    r"(?:(?<![^\W\d_])(?P<word>t|time|d|days?|weeks?|wk|months?|hours?|cycles?|pH)[\s_=:.]*)?"
    rf"{_NUMBER}[\s_]*(?P<unit>(?!t[\s=]*\d)°?[^\W\d_]+(?:/[^\W\d_]+)?|%)?",
    re.IGNORECASE,
)
_JOINING = re.compile(r"(?:(?<![^\W_])(?:at|after|on)|@|[\s_,:=(\[-])+$|^[\s_,:)\]-]+", re.I)


@dataclass(frozen=True)
class Point:
    """What one header says."""

    curve: str
    at: float
    unit: str  # of the axis, or the word for it, such as “pH”; empty for a bare number


def time_unit(text: str) -> str:
    """The usual spelling, or nothing if it is no unit of time."""
    spellings = _SPELLINGS.items()
    return next((unit for unit, own in spellings if re.fullmatch(own, text, re.IGNORECASE)), "")


def in_unit(at: float, unit: str, to: str) -> float | None:
    """A place on an axis in another unit, if the two measure the same thing."""
    if unit == to or not unit:
        return at
    if (own := time_unit(unit)) and (wanted := time_unit(to)):
        return at * SECONDS[own] / SECONDS[wanted]
    conversion = units.conversion(unit, to) if to else None
    return None if conversion is None else conversion.value(at)


def own_unit(column: Column) -> str:
    """Its unit, or "" if the bracket held the point's place instead, as in “Release (2 h)”."""
    return "" if _PLACE.fullmatch(column.unit) else column.unit


@lru_cache(maxsize=2 * limits.MAX_COLUMNS)
def _points_of(header: str, has_decimal_comma: bool) -> tuple[Point, ...]:
    """A point for each number in the header, from the last to the first."""
    header = _HOURS_AND_MINUTES.sub(lambda time: f"{60 * int(time[1]) + int(time[2])} min", header)
    if not has_decimal_comma:
        header = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), header)
    return tuple(_point(header, place) for place in _PLACE.finditer(header))[::-1]


def _point(header: str, place: re.Match[str]) -> Point:
    word, written, end = place["word"] or "", place["unit"] or "", place.end()
    unit = time_unit(written) or (written if units.is_common_unit(written) else "")
    if not unit:
        unit, end = time_unit(word), place.end("number")
    if not unit and word.casefold() not in ("t", "time"):
        unit = word
    before, after = (_JOINING.sub("", part) for part in (header[: place.start()], header[end:]))
    if after.count(")") > after.count("("):  # as in “Release (2 h, %)”
        after = f"({after}"
    at = float(place["number"].replace(",", ".").replace("−", "-"))
    return Point(f"{before} {after}".strip(), at, unit)


def points_named_by(column: Column, has_decimal_comma: bool = False) -> tuple[Point, ...]:
    """All that its header could mean."""
    if column.kind != "number" or column.formula:
        return ()
    name, unit = column.origin.name, column.origin.unit
    is_place_apart = _PLACE.fullmatch(unit) and not name.endswith(unit)
    return _points_of(f"{name} {unit}" if is_place_apart else name, has_decimal_comma)


def _meanings(columns: Iterable[Column]) -> list[tuple[Column, tuple[Point, ...]]]:
    """Each column with the points that its header could mean.

    “Release 0,5 h” shows that the comma of “Release 1,125 h” is a decimal mark too.
    """
    meanings = [(column, points) for column in columns if (points := points_named_by(column))]
    with_comma = set[str]()
    for column, points in meanings:
        if _DECIMAL_COMMA.search(f"{column.origin.name} {column.origin.unit}"):
            with_comma.update(point.curve for point in points)
    for place, (column, points) in enumerate(meanings):
        if any(point.curve in with_comma for point in points):
            meanings[place] = column, points_named_by(column, has_decimal_comma=True)
    return meanings


def curves_named_by(columns: Iterable[Column]) -> Iterator[ArrayColumn]:
    """Each set of headers that are alike but for a place, wherever they stand in the table."""
    meanings = _meanings(columns)
    alike = Counter(point.curve.casefold() for _, points in meanings for point in points)

    def likelihood(point: Point) -> tuple[bool, bool, bool]:
        """In “Release 2 h pH 7.4”, the place is the number that changes between the headers."""
        changes = alike[point.curve.casefold()] >= FEWEST_POINTS
        return changes, point.unit in SECONDS, bool(point.unit)

    by_name: dict[str, list[tuple[Column, Point]]] = {}
    for column, points in meanings:
        point = max(points, key=likelihood)
        by_name.setdefault(point.curve.casefold(), []).append((column, point))
    for members in by_name.values():
        if len(members) >= FEWEST_POINTS and (curve := _curve_of(members)):
            yield curve


def _curve_of(members: Sequence[tuple[Column, Point]]) -> ArrayColumn | None:
    """In the commonest unit. A bare number is taken to be in it too, as “t0” beside “2 h”."""
    counts = Counter(point.unit for _, point in members if point.unit)
    unit = max(counts, key=lambda own: (counts[own], SECONDS.get(own, 0)), default="")
    places = {column.id: in_unit(point.at, point.unit, unit) for column, point in members}
    known = {own: float(f"{at:.12g}") for own, at in places.items() if at is not None}
    if len(set(known.values())) < max(len(known), FEWEST_POINTS):
        return None
    ids = tuple(sorted(known, key=known.__getitem__))
    axis = np.array([known[own] for own in ids])
    return ArrayColumn(members[0][1].curve, axis, unit, ids, "curve")
