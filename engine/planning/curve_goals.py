"""Goals at given places on a curve. Each is an objective of its own, on the curve's one model."""

import re
from dataclasses import replace

from engine.base import InputError
from engine.base.phrases import figure, shorten
from engine.dataset import Dataset, Field
from engine.planning.goals import Goal
from engine.table.curve_headers import in_unit

_AMOUNT = re.compile(r"\s*([-+−]?[\d.]+(?:[eE][-+]?\d+)?)\s*(\D*?)\s*")
_AT = re.compile(r"\s+at\s+|\s*@\s*", re.IGNORECASE)
_SIGN = re.compile(r"[=≤≥<>]")
_LISTED = re.compile(r"(.*?[=≤≥<>])\s*([^=≤≥<>]+(?:\sat\s|@)[^=≤≥<>]+)", re.IGNORECASE)


def split_place(text: str) -> tuple[str, str] | None:
    """“Release at 2 h” as what it speaks of, and where."""
    *before, place = _AT.split(text.strip())
    if not before or _SIGN.search(place):  # as in the end of “10 <= Release at 2 <= 20”
        return None
    return " at ".join(before), place


def read_place(text: str, data: Dataset) -> float:
    """Such as “2” or “30 min”, in the unit of the axis."""
    if (axis := data.axis) is None:
        raise InputError(f"{data.target.name} is not a curve, so it has no value at {text}.")
    if not (parts := _AMOUNT.fullmatch(text.removeprefix(axis.name))):
        raise InputError(f"“{shorten(text)}” is no {axis.name}. It reads like 2, or 30 min.")
    at = in_unit(axis.read(parts[1].replace("−", "-")), parts[2], axis.unit)
    if at is None:
        raise InputError(f"{axis.title} cannot be given in {parts[2]}.")
    _check_place(at, data)
    return at


def _check_place(at: float, data: Dataset) -> None:
    assert data.axis is not None
    first, last = data.times[[0, -1]]
    slack = 1e-9 * (last - first)
    if not first - slack <= at <= last + slack:
        raise InputError(
            f"{data.axis.name} runs from {data.axis.show(first)} to {data.axis.amount(last)} in "
            f"the data, so {data.target.name} can have no goal at {data.axis.amount(at)}."
        )


def listed_points(text: str) -> list[tuple[str, str]]:
    """“20 at 2, 50 at 8” as each value and its place."""
    points = [split_place(part) for part in re.split(r"[;,]", text) if part.strip()]
    if None in points:
        raise InputError("A target curve reads like 20 at 2, 50 at 8, 90 at 20.")
    return [point for point in points if point]


def one_for_each_place(text: str) -> list[str]:
    """“Release = 20 at 2, 50 at 8” as “Release at 2 = 20” and “Release at 8 = 50”."""
    if not (parts := _LISTED.fullmatch(text)) or not _AMOUNT.match(parts[2]):
        return [text]
    name = parts[1].rstrip("=≤≥<> ")
    if _AMOUNT.fullmatch(name):  # as in “20 >= Release at 2”
        return [text]
    sign = parts[1].removeprefix(name)
    return [f"{name} at {place}{sign} {value}" for value, place in listed_points(parts[2])]


def field_at(data: Dataset, at: float) -> Field:
    """The result at one place, under a name that says so."""
    assert data.axis is not None
    name, axis = shorten(data.target.name, 16), data.axis
    if axis.unit:
        return replace(data.target, name=f"{name} at {figure(at, 4)} {axis.unit}", at=at)
    # The brackets part the place from a value that follows it.
    return replace(data.target, name=f"{name} ({axis.name} {figure(at, 4)})", at=at)


def timed_goals(goal: Goal, axis: Field) -> list[Goal]:
    """In the unit that the axis has now."""
    places = (in_unit(part.at or 0.0, goal.axis_unit, axis.unit) for part in goal.timed)
    pairs = zip(goal.timed, places, strict=True)
    return [part if at is None else replace(part, at=at) for part, at in pairs]


def parts_of(data: Dataset, goal: Goal, axis: Field | None) -> list[tuple[Dataset, Goal]]:
    """What is wanted of a result, place by place. `axis` is the curve's, if nobody sets it.

    A goal that names no place is for the one at which that axis is held.
    """
    if axis is None:
        if goal.timed:
            raise InputError(f"{data.target.name} is no longer a curve. Set its goals again.")
        return [(data, goal)]
    assert axis.at is not None
    parts = [(part.at or 0.0, part) for part in timed_goals(goal, axis)]
    for at, _ in parts:
        _check_place(at, data)
    if (whole := replace(goal, timed=(), axis_unit="")).is_set or not parts:
        parts.append((axis.at, whole))
    return [(replace(data, target=field_at(data, at)), part) for at, part in parts]
