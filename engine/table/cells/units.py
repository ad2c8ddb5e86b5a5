"""Units in headers and cells. Pint is slow to load, so it is asked only to convert."""

import re
import unicodedata
from functools import cache
from typing import Any

import numpy as np

from engine.base import Floats
from engine.table.conversion import SAME, Conversion

_FAR = 2.0**30  # so far from zero that an offset costs the scale no digits
_WIDE_BRACKETS = str.maketrans("（）［］", "()[]")
_BRACKETED = re.compile(
    r"(?P<name>.*\S)\s*(?:\((?P<round>[^()]{1,16})\)|\[(?P<square>[^\[\]]{1,16})\])"
)
_PREFIXED = (
    *("g", "m", "s", "L", "l", "mol", "M", "Pa", "bar", "J", "W", "V", "A", "Hz", "N", "eV", "S"),
    *("Ω", "ohm", "Ohm", "F", "T", "Da", "cal", "Wh", "Ah", "U", "P", "AU", "Torr", "torr"),
)
_PLAIN = (
    *("min", "mins", "h", "hr", "hrs", "hour", "hours", "d", "day", "days", "sec", "secs"),
    *("year", "years", "K", "°C", "°F", "℃", "degC", "degF", "deg C", "deg F", "C", "°", "deg"),
    *("rad", "%", "‰", "ppm", "ppb", "ppt", "rpm", "RPM", "psi", "ksi", "atm", "mmHg", "Å", "gr"),
    *("Kg", "lb", "lbs", "oz", "in", "ft", "mph", "cc"),
)
# Each is a dimension of its own: it converts to nothing else, but mAU is a thousandth of AU.
_ARBITRARY = ("AU", "U", "NTU", "RFU", "OD", "eq", "cells", "counts", "dB")
_SYMBOL = (
    rf"(?:[fpnµμumcdhkMGT]?(?:{'|'.join(_PREFIXED)})|{'|'.join(_PLAIN + _ARBITRARY)}|\u2126"
    r"|(?:wt|vol|mol|at)\.? ?%|eq(?:uiv)?\.?|a\.? ?u\.?|count|[$€£¥]|1|-)(?:\^?[-⁻]?[1-4¹²³])?"
)
_SPELLINGS = (
    {"gr": "g", "Kg": "kg", "lbs": "lb", "cc": "mL", "RPM": "rpm", "count": "counts"}
    | {"hrs": "h", "hr": "h", "mins": "min", "secs": "s", "sec": "s", "equiv": "eq", "deg": "°"}
    | {"degC": "°C", "degF": "°F"}
)
# Where Pint's meaning is not a laboratory's. To Pint a turn is 2π, so 600 1/min would be 95 rpm.
_FOR_PINT = (
    {"rpm": "(1/min)", "rad": "lab_radian", "°": "lab_degree", "%": "percent", "‰": "permille"}
    | {"ppb": "lab_ppb", "ppt": "lab_ppt"}
    | {"°C": "degC", "°F": "degF", "Å": "angstrom"}
)
_DEFINITIONS = (
    "lab_radian = 1 / (2 * pi)",
    "lab_degree = 1 / 360",
    "lab_ppb = 1e-9",
    "lab_ppt = 1e-12",
    *(f"lab_{symbol} = [lab_{symbol}]" for symbol in _ARBITRARY),
)
_WORD = re.compile(r"°?[^\W\d]+|[°%‰]")
_DOTTED_PRODUCT = re.compile(r"(?<=\w)\.(?=[^\W\d]+\^)")  # as in ug.mL-1
_SHARE_OF = re.compile(r"(?:wt|vol|mol|at)%")
_COMMON = re.compile(rf"/?{_SYMBOL}(?: ?[/·*. ] ?{_SYMBOL}){{0,3}}")
# How a unit begins. Temperatures, potentials, currents, energies and angles have a sign.
_AMOUNT = re.compile(
    r"(?:[fpnμumcdhkMG]?(?:g|m|s|[lL]|mol|M|Pa|bar|W|Hz|N|S|Ω|[oO]hm|Da|Wh|Ah|I?U|P|St|Bq)|[pnμum]F"
    r"|min|h|hrs?|hours?|d|days?|weeks?|months?|years?|sec|t|Å|‰|pp[mbt]|rpm|psi|ksi|atm|[tT]orr"
    r"|mmHg|NTU|RFU|CFU|H[VB]|counts?|cells|cycles|lbs?|in|ft|mph|[$€£¥]|1?(?=/))(?![^\W\d])"
)
_SAFE_FOR_PINT = re.compile(r"(?:[^\W\d]|[°%‰/·⁻ ]|(?<!\*)\*(?!\*)|\^?-?\d(?![\d^])){1,24}")


def is_common_unit(text: str) -> bool:
    return len(text) <= 24 and bool(_COMMON.fullmatch(text))


def is_amount(unit: str) -> bool:
    """Whether what is measured in this unit, such as a mass or a time, is never negative."""
    return bool(_AMOUNT.match(unicodedata.normalize("NFKC", unit)))


def bare_unit(text: str) -> str:
    """A cell of a row of units, without its brackets."""
    text = text.strip()
    text = text[1:-1].strip() if text[:1] + text[-1:] in ("()", "[]") else text
    return "" if text in ("-", "1") else text


def split_header(header: str) -> tuple[str, str]:
    """“Temp (°C)”, “mass [g]” and “time / s” as a name and a unit."""
    header = " ".join(header.translate(_WIDE_BRACKETS).split())
    if len(header) > 200:
        return header, ""
    if parts := _BRACKETED.fullmatch(header):
        unit = (parts["round"] or parts["square"]).strip()
        is_spaced = header[len(parts["name"])] == " "
        is_word = unit.isdigit() or (unit.isalpha() and len(unit) > 6) or unit.count(" ") > 1
        is_function = parts["name"].casefold() in ("log", "ln", "log10", "exp", "sqrt", "abs")
        is_known = is_common_unit(unit) and not unit.isdigit()
        if not is_function and (is_known or (is_spaced and not is_word)):
            return parts["name"], bare_unit(unit)
    name, _, unit = header.rpartition(" / ")
    return (name, bare_unit(unit)) if name and is_common_unit(unit) else (header, "")


def same_unit(a: str, b: str) -> bool:
    return _spelled(a) == _spelled(b)


def _spelled(unit: str) -> str:
    unit = unicodedata.normalize("NFKC", unit).replace("° ", "°").replace("−", "-")
    unit = re.sub(r"(?<=[^\W\d])(-?\d)", r"^\1", re.sub(r"deg ?(?=[CF]$)", "°", unit))
    unit = re.sub(r"\.? ?(?=%)|\.$", "", unit.replace("Ohm", "ohm").replace("Torr", "torr"))
    unit = _DOTTED_PRODUCT.sub("·", unit)
    unit = _WORD.sub(lambda word: _SPELLINGS.get(word[0], word[0]), unit)
    return "°C" if unit == "C" else f"1{unit}" if unit.startswith("/") else unit


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry


def _for_pint(unit: str) -> str | None:
    """None for a short symbol that is not listed here: Pint would take ct for carats."""

    def translated(word: re.Match[str]) -> str:
        arbitrary = re.fullmatch(rf"([nμumk]?)({'|'.join(_ARBITRARY)})", word[0])
        return f"{arbitrary[1]}lab_{arbitrary[2]}" if arbitrary else _FOR_PINT.get(word[0], word[0])

    is_known = all(len(word) > 3 or is_common_unit(word) for word in _WORD.findall(unit))
    return _WORD.sub(translated, unit) if is_known and _SAFE_FOR_PINT.fullmatch(unit) else None


def _is_angle(unit: str) -> bool:
    return not {"°", "rad", "rpm"}.isdisjoint(_WORD.findall(unit))


@cache
def conversion(unit: str, to: str) -> Conversion | None:
    """None if the units are unknown, measure different things, or one is logarithmic."""
    if same_unit(unit, to):
        return SAME
    both = [_spelled(unit), _spelled(to)]
    if "%" in both and any(map(_SHARE_OF.fullmatch, both)):
        return SAME
    if "F" in both and not {"°C", "°F", "K"}.isdisjoint(both):  # else it is farads
        both[both.index("F")] = "°F"
    if "rpm" not in both and _is_angle(both[0]) != _is_angle(both[1]):
        return None
    source, goal = map(_for_pint, both)
    if not (source and goal):
        return None
    try:
        with np.errstate(all="ignore"):
            zero, one, far = _registry().Quantity(np.array([0, 1, _FAR]), source).m_as(goal)
    except Exception:  # Pint's parser raises many unrelated types on text that is no unit
        return None
    found = Conversion(float(f"{(far - zero) / _FAR:.15g}"), float(f"{zero:.15g}"))
    return found if np.isclose(found.value(1), one, 1e-9, 0) else None


def convert(values: Floats, unit: str, to: str, is_difference: bool = False) -> Floats | None:
    if (found := conversion(unit, to)) is None:
        return None
    return (found.of_differences if is_difference else found).values(values)


def is_time(unit: str) -> bool:
    return bool(unit) and convert(np.ones(1), "min", unit) is not None
