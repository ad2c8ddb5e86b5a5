"""Units in headers and cells. Pint is slow to load, so it is asked only to convert."""

import re
import unicodedata
from functools import cache
from typing import Any

import numpy as np

from engine.base import Floats
from engine.table.cells.numbers import WrittenNumber, parse_number
from engine.table.conversion import SAME, Conversion

_FAR = 2.0**30  # so far from zero that an offset costs the scale no digits
_WIDE_BRACKETS = str.maketrans("（）［］", "()[]")
_BRACKETED = re.compile(
    r"(?P<name>.*\S)\s*"
    r"(?:\((?P<round>(?:[^()]|(?<=[/%])\([^()]{1,12}\)|(?<=% )\([^()]{3}\)){1,16})\)"
    r"|\[(?P<square>[^\[\]]{1,16})\])"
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
# What a share is a share of, as people write it, and the unit that says the same to Pint.
_BASES = {
    "g/g": ("w/w", "wt/wt", "wt", "w", "weight", "mass", "m/m"),
    "L/L": ("v/v", "vol/vol", "vol", "v", "volume"),
    "mol/mol": ("mol/mol", "mol", "mole"),
    "atoms/atoms": ("at", "atom"),
    "g/mL": ("w/v", "wt/vol", "m/v"),
    "mL/g": ("v/w", "vol/wt"),
}
_RATIO_OF = {word: ratio for ratio, words in _BASES.items() for word in words}
_BASIS = rf"\(?(?P<basis>{'|'.join(_RATIO_OF)})\.?\)?"
_SHARES = (
    re.compile(rf"(?P<part>%|‰|pp[mbt]) ?{_BASIS}", re.I),
    re.compile(rf"{_BASIS}[ -]?(?P<part>%|‰|pp[mbt])", re.I),
    re.compile(r"(?P<basis>[wv]/[wv]|(?:wt|vol)/(?:wt|vol))(?P<part>)"),
)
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
    "hundred = 100",
    "atoms = [atoms]",
    *(f"lab_{symbol} = [lab_{symbol}]" for symbol in _ARBITRARY),
)
_WORD = re.compile(r"°?[^\W\d]+|[°%‰]")
_DOTTED_PRODUCT = re.compile(r"(?<=\w)\.(?=[^\W\d])")  # as in ug.mL-1
_PRODUCT = re.compile(r"[·*() ]+")
_COMMON = re.compile(rf"/?{_SYMBOL}(?: ?(?:[·⋅*. ]|/\(?|/100) ?{_SYMBOL}){{0,3}}\)?")
# How a unit begins. Temperatures, potentials, currents, energies and angles have a sign.
_AMOUNT = re.compile(
    r"(?:[fpnμumcdhkMG]?(?:g|m|s|[lL]|mol|M|Pa|bar|W|Hz|N|S|Ω|[oO]hm|Da|Wh|Ah|I?U|P|St|Bq)|[pnμum]F"
    r"|min|h|hrs?|hours?|d|days?|weeks?|months?|years?|sec|t|Å|‰|pp[mbt]|rpm|psi|ksi|atm|[tT]orr"
    r"|mmHg|NTU|RFU|CFU|H[VB]|counts?|cells|cycles|lbs?|in|ft|mph|[$€£¥]|1?(?=/))(?![^\W\d])"
)
SPELLED_OUT = re.compile(
    r"#|(?:milli|micro|nano|centi|kilo)?(?:second|minute|hour|gram|lit(?:re|er)|met(?:re|er)|volt"
    r"|amp|watt|newton|hertz)s?|percent|celsius|kelvin|deg(?:rees?)?(?: ?[CF])?|inch(?:es)?|units?",
    re.I,
)
_FACTOR = re.compile(r"(?P<symbol>°?[^\W\d]+|[°%‰]|1)(?:\^(?P<power>-?\d))?")
# In a number format, a % that is quoted or only pads the cell does not scale the number.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
MOST_CHARACTERS = 24


def is_common_unit(text: str) -> bool:
    if len(text) > MOST_CHARACTERS or text.count("(") != text.count(")"):
        return False
    return bool(_COMMON.fullmatch(text) or _share(text))


def is_quantity(number: WrittenNumber) -> bool:
    """Whether it is bare or has a unit, unlike a name such as “3rd” or “4b”."""
    return not number.unit or number.is_unit_spaced or is_common_unit(number.unit)


def is_unit(cell: str) -> bool:
    """A common unit that is no number, or a quotient of which only the divisor is, as CFU/mL."""
    top, slash, divisor = cell.partition("/")
    if slash and is_common_unit(divisor) and len(cell) <= MOST_CHARACTERS:
        return top == "1" or not parse_number(cell)
    return is_common_unit(cell) and not re.fullmatch(r"[-\d./ ]+", cell)


def _share(unit: str) -> str:
    """“wt%” and “% (w/w)” as “%·g/g”. Empty for any other kind of unit."""
    for pattern in _SHARES:
        if found := pattern.fullmatch(unit):
            ratio = _RATIO_OF.get(found["basis"].lower(), "")
            return f"{found['part'].lower()}·{ratio}".strip("·")
    return ""


def is_amount(unit: str) -> bool:
    """Whether what is measured in this unit, such as a mass or a time, is never negative."""
    return bool(_AMOUNT.match(unicodedata.normalize("NFKC", unit)))


def shown_by(number_format: str) -> str:
    """What a spreadsheet's format puts after a number: “ mg”, or “%” if it shows hundredths."""
    shown = number_format.partition(";")[0]
    if "%" in _LITERAL.sub("", shown):
        return "%"
    # A condition, or a comma that shows thousands, would make it the unit of another number.
    if not (found := re.fullmatch(r'(?:\[[A-Za-z]+\])?[#0?,.Ee+-]*[#0?.]([ "\\_°].*)', shown)):
        return ""
    unit = re.sub(r'_.|["\\]', "", found[1]).strip()
    return f" {unit}" if is_unit(unit) else ""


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
    """In one standard spelling, as “mg·mL^-1” for “mg.mL-1”."""
    unit = unicodedata.normalize("NFKC", unit).replace("° ", "°").replace("−", "-")
    if share := _share(unit):
        return share
    unit = re.sub(r"(?<=[^\W\d])(-?\d)", r"^\1", re.sub(r"deg ?(?=[CF]$)", "°", unit))
    unit = re.sub(r"\.? ?(?=%)|\.$", "", unit.replace("Ohm", "ohm").replace("Torr", "torr"))
    unit = _DOTTED_PRODUCT.sub("·", unit).replace("⋅", "·")
    unit = _WORD.sub(lambda word: _SPELLINGS.get(word[0], word[0]), unit)
    return "°C" if unit == "C" else f"1{unit}" if unit.startswith("/") else unit


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry


def _factors(unit: str) -> list[tuple[str, int]] | None:
    """Pint's symbols, each with its power. All after a slash divides: g/L·h is g/(L·h).

    None for a short symbol that is not listed here: Pint would take ct for carats.
    """
    if len(unit) > MOST_CHARACTERS or re.search(r"\([^)]*/|\)[^/]", unit):
        return None  # brackets that change the order, as in mg/(g/L)
    factors = []
    for place, product in enumerate(re.sub(r"/ ?100(?!\d)", "/hundred ", unit).split("/")):
        for written in filter(None, _PRODUCT.split(product)):
            found = _FACTOR.fullmatch(written)
            if not found or not (len(found["symbol"]) > 3 or is_common_unit(found["symbol"])):
                return None
            power = int(found["power"] or 1)
            if found["symbol"] != "1":
                factors.append((_for_pint(found["symbol"]), -abs(power) if place else power))
    return factors


def _for_pint(symbol: str) -> str:
    if arbitrary := re.fullmatch(rf"([nμumk]?)({'|'.join(_ARBITRARY)})", symbol):
        return f"{arbitrary[1]}lab_{arbitrary[2]}"
    return _FOR_PINT.get(symbol, symbol)


def _cancelled(factors: list[tuple[str, int]]) -> set[object]:
    """The dimensions that stand both above and below the line, as mass does in mg/kg."""
    above, below = set[object](), set[object]()
    for symbol, power in factors:
        if dimension := _registry().get_dimensionality(symbol) ** abs(power):
            (above if power > 0 else below).add(dimension)
    return above & below


def _product(factors: list[tuple[str, int]]) -> str:
    return " * ".join(symbol if power == 1 else f"{symbol} ** {power}" for symbol, power in factors)


def _is_angle(unit: str) -> bool:
    return not {"°", "rad", "rpm"}.isdisjoint(_WORD.findall(unit))


@cache
def conversion(unit: str, to: str) -> Conversion | None:
    """None if the units are unknown, measure different things, or one is logarithmic."""
    if same_unit(unit, to):
        return SAME
    both = [_spelled(unit), _spelled(to)]
    if "%" in both and any(own.startswith("%·") for own in both):
        return SAME  # a bare % does not say of what
    if "F" in both and not {"°C", "°F", "K"}.isdisjoint(both):  # else it is farads
        both[both.index("F")] = "°F"
    if "rpm" not in both and _is_angle(both[0]) != _is_angle(both[1]):
        return None
    source, goal = map(_factors, both)
    if not (source and goal):
        return None
    try:
        # To Pint, mol/mol and g/g are both plain numbers.
        bases = _cancelled(source), _cancelled(goal)
        if all(bases) and bases[0] != bases[1]:
            return None
        with np.errstate(all="ignore"):
            given = _registry().Quantity(np.array([0, 1, _FAR]), _product(source))
            zero, one, far = given.m_as(_product(goal))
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
