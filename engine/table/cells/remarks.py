"""Numbers with a remark beside them, such as “~87”, “87*” and “87 (crude)”."""

import re
from dataclasses import dataclass

from engine.table.cells import numbers, units, words

_ROUGHLY = r"approx(?:imately)?|about|around|roughly|circa|ca|est(?:imated)?|etwa"
_BEFORE = re.compile(rf"(?:[~∼～≈≃]|\*+|c\.|(?:{_ROUGHLY})\b\.?)\s*", re.I)
_AFTER = re.compile(
    r"\s*(?:[*†‡§?!ᵃᵇᶜᵈᵉ]+"
    r"|\[[a-z]\]"
    r"|[(\[](?P<aside>[^()\[\]]+)[)\]]\**"
    r"|(?:[,;]| [-–—]) (?P<clause>[^\W\d_]{2}\D*)"
    rf"|(?<= )(?:{_ROUGHLY}|crude|isolated)\.?)$",
    re.I,
)
_CHANGES_THE_NUMBER = re.compile(
    r"[x×*·/] ?\d.*|(?:out )?of \d.*|thousands?|millions?|or (?:more|less)|at (?:least|most)", re.I
)
LONGEST = 200  # characters; a longer cell is a paragraph


@dataclass(frozen=True)
class Remarked:
    before: str
    number: str  # with any unit, and the sign of a bound
    after: str


def split_remark(cell: str) -> Remarked | None:
    """None unless the cell is one number and a remark that leaves that number as it is."""
    text = cell.strip()
    if len(text) > LONGEST:
        return None
    before, after = _BEFORE.match(text), _AFTER.search(text)
    if not before and not after:
        return None
    start, end = before.end() if before else 0, after.start() if after else len(text)
    sign, number = numbers.split_bound(text[start:end])
    if (sign and before) or not numbers.parse_number(number):
        return None
    aside = (after["aside"] or after["clause"] or "").strip() if after else ""
    # In “0 (not measured)” the 0 only fills the cell, but “>700 (saturated)” explains its bound.
    if _changes_the_number(aside) or (not sign and words.denies_a_reading(aside)):
        return None
    return Remarked(text[:start], text[start:end], text[end:])


def without_remark(cell: str) -> str:
    remarked = split_remark(cell)
    return remarked.number if remarked else cell


def with_number(cell: str, value: float) -> str:
    """The same remark beside another number, as for another unit."""
    remarked = split_remark(cell)
    return f"{remarked.before}{value:.12g}{remarked.after}" if remarked else ""


def _changes_the_number(aside: str) -> bool:
    """As the unit does in “5 (mg)”."""
    is_unit = units.is_common_unit(aside) or units.SPELLED_OUT.fullmatch(aside)
    return bool(is_unit or _CHANGES_THE_NUMBER.fullmatch(aside))
