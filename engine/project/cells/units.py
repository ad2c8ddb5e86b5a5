"""Units in headers and cells. Pint is slow to load, so it is asked only to convert."""

import re
import unicodedata
from functools import cache
from typing import Any

import numpy as np

from engine.base import Floats

_WIDE_BRACKETS = str.maketrans("（）［］", "()[]")
_BRACKETED = re.compile(
    r"(?P<name>.*\S)\s*(?:\((?P<round>[^()]{1,16})\)|\[(?P<square>[^\[\]]{1,16})\])"
)
_SYMBOL = (
    r"(?:[fpnµμumcdhkMGT]?(?:g|m|s|[lL]|mol|M|Pa|bar|J|W|V|A|Hz|N|eV|S|Ω|[oO]hm|F|T|Da|cal|Wh|Ah|U|P)"
    r"|min|h|hrs?|hours?|d|days?|sec|K|°[CF]?|℃|deg ?[CF]?|C|%|‰|wt\.? ?%|vol\.? ?%|mol ?%"
    r"|at\.? ?%|Å"
    r"|pp[mbt]|rpm|psi|atm|[tT]orr|mmHg|eq(?:uiv)?\.?|a\.? ?u\.?|AU|NTU|RFU|OD|counts?|cells|lbs?"
    r"|in|ft|mph|dB|years?|[$€£¥]|1|-)(?:\^?[-⁻]?[1-4¹²³])?"
)
_COMMON = re.compile(rf"/?{_SYMBOL}(?: ?[/·*. ] ?{_SYMBOL}){{0,3}}")
_SAFE_FOR_PINT = re.compile(r"(?:[^\W\d]|[°%/·⁻ ]|(?<!\*)\*(?!\*)|\^?-?\d(?![\d^])){1,24}")


def is_common_unit(text: str) -> bool:
    return len(text) <= 24 and bool(_COMMON.fullmatch(text))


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
    unit = re.sub(r"(?<=[^\W\d])(-?\d)", r"^\1", unit)
    return {"C": "°C", "deg C": "°C", "degC": "°C", "hrs": "h"}.get(unit, unit)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def convert(values: Floats, unit: str, to: str, is_difference: bool = False) -> Floats | None:
    """None if the units are unknown, or measure different things."""
    if same_unit(unit, to):
        return values
    source, goal = _spelled(unit), _spelled(to)
    if not (_SAFE_FOR_PINT.fullmatch(source) and _SAFE_FOR_PINT.fullmatch(goal)):
        return None
    try:
        quantity = _registry().Quantity
        zero = quantity(0.0, source).m_as(goal) if is_difference else 0.0
        converted: Floats = quantity(values, source).m_as(goal) - zero
    except Exception:  # Pint's parser raises many unrelated types on text that is no unit
        return None
    # 0.8 kg and 800 g must be the same setting, to the last bit.
    converted.flat[:] = [float(f"{value:.14g}") for value in converted.flat]
    return converted


def is_time(unit: str) -> bool:
    return bool(unit) and convert(np.ones(1), "min", unit) is not None
