"""A factor's values as people write them: “40..100:5”, “0.1..100:log”, “Pd, Ni” or “20, 40, 80”."""

import math
import re

from engine.base import InputError
from engine.base.phrases import shorten
from engine.domain.values import Factor
from engine.table.cells.numbers import parse_number

_NUMBER = r"\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?(:\s*log\s*)?")
_LIKE_A_RANGE = re.compile(rf".*\.\..*|{_NUMBER}(?:-|–|:|to){_NUMBER}(:.*)?")


def split_list(text: str) -> list[str]:
    """At semicolons; or at “, ”, which spares 1,4-dioxane; or else at every comma."""
    separator = next((mark for mark in (";", ", ") if mark in text), ",")
    return list(dict.fromkeys(filter(None, (" ".join(p.split()) for p in text.split(separator)))))


def listed_factor(column: int, text: str, has_levels: bool = False) -> Factor:
    """Values that are all plain numbers are amounts, unless the column is known to have levels."""
    parts = split_list(text)
    written = [parse_number(part) for part in parts]
    mark = "." if "." in text else ","
    numbers = [own.value(mark) for own in written if own and not own.unit]
    if len(numbers) == len(parts) and not has_levels and all(map(math.isfinite, numbers)):
        return Factor(column, listed=tuple(sorted(set(numbers))))
    return Factor(column, levels=tuple(parts))


def read_factor(text: str, column: int, has_levels: bool = False) -> tuple[str, Factor]:
    """The header and the values of such as “Temp (°C)=40..100:5”."""
    header, _, values = (part.strip() for part in text.replace("−", "-").partition("="))
    if not has_levels and (found := _RANGE.fullmatch(values)):
        if (step := float(found[3]) if found[3] else None) == 0:
            raise InputError(f"The step of {header} must be above zero.")
        return header, Factor(column, float(found[1]), float(found[2]), step, is_log=bool(found[4]))
    factor = listed_factor(column, values, has_levels)
    if not (header and factor.is_stated) or (not has_levels and _LIKE_A_RANGE.fullmatch(values)):
        raise InputError(
            f"The factor “{shorten(text, 60)}” cannot be read. Write it like “Temp=40..100:5”, "
            "“Dose=0.1..100:log” or “Catalyst=A,B,C”."
        )
    return header, factor
