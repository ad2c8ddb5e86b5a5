"""The one rule for finding a column by a header, and the looser ones for guessing at a match."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.table.table import Column

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_NEGATION = re.compile(r"\b(?:(?:non|not|anti)\W*|(?:un|in|im|ir|dis|de|by)-?)(?=([^\W_]{4,}))")
_JOINER = re.compile(r"(?<=[^\W\d_])[-–_\s]+(?=[^\W_])|(?<=\d)[-–_\s]+(?=[^\W\d_])")


class Names:
    """By name, title or first name; failing that, ignoring case, spaces and brackets."""

    def __init__(self, columns: Iterable["Column"]) -> None:
        self._columns = listed = list(columns)
        self._exact = {c.first.name: c for c in listed if c.first}
        self._exact |= {c.name: c for c in listed} | {c.title: c for c in listed}
        self._loose: dict[str, dict[Column, None]] = {}

    def find(self, name: str, unit: str = "", *, any_case: bool = False) -> "Column | None":
        """T is not t, nor Co CO, unless `any_case`: that suits a name that the user has typed."""
        if exact := self._exact.get(f"{name} ({unit})") or self._exact.get(name):
            return exact
        for column in () if self._loose else self._columns:
            for text in (column.name, column.title, column.name.partition(" (")[0]):
                self._loose.setdefault(_key(text), {})[column] = None
        found = list(self._loose.get(_key(name + unit)) or self._loose.get(_key(name), {}))
        is_cased = len(found) > 1 or (len(name) <= 2 and not any_case)
        found = [c for c in found if not is_cased or _bare(name) in map(_bare, (c.name, c.title))]
        return found[0] if len(found) == 1 else None

    def pair(self, others: Iterable["Column"]) -> dict["Column", "Column"]:
        """From these columns to the `others` that they are found by. An exact name wins."""
        named = [(own, other) for other in others if (own := self.find(other.name, other.unit))]
        pairs: dict[Column, Column] = {}
        for own, other in sorted(named, key=lambda pair: pair[0].name != pair[1].name):
            pairs.setdefault(own, other)
        return pairs


def _bare(header: str) -> str:
    """900.0 is 900."""
    text = re.sub(r"[\s_()\[\]/]", "", unicodedata.normalize("NFKC", header))
    return re.sub(r"(?<=\d)(?:\.0+|(\.\d*[1-9])0+)(?![\d.])", r"\1", text)


def _key(header: str) -> str:
    return _bare(header).casefold()


def likeness(a: str, b: str) -> float:
    """From 0 to 1: how likely two headers are to mean one thing, as Temp and Temperature."""
    if _NUMBER.findall(a) != _NUMBER.findall(b) or _negates(a, b) or _negates(b, a):
        return 0.0
    short, long = sorted((re.findall(r"[^\W_]+", name.casefold()) for name in (a, b)), key=len)
    ratio = SequenceMatcher(None, "".join(short), "".join(long)).ratio()

    def is_cut(one: str, other: str) -> bool:
        cut, whole = sorted((one, other), key=len)
        return whole.startswith(cut) and (len(cut) > 2 or cut == whole)

    is_abridged = bool(short) and all(any(is_cut(word, other) for other in long) for word in short)
    return max(ratio, 0.85) if is_abridged else ratio


def _negates(header: str, other: str) -> bool:
    """As Impurity negates Purity, and Non-volatile matter negates Volatile matter."""

    def negated(text: str) -> set[str]:
        return set(_NEGATION.findall(text.casefold().replace("_", " ")))

    stems = negated(header) - negated(other)
    return not stems.isdisjoint(re.findall(r"[^\W_]+", other.casefold()))


def level_key(label: str) -> str:
    """Equal for Pd B, Pd-B and PdB, and for A01 and A1; not for 1-2 and 12, nor (+) and (-)."""
    return re.sub(r"(?<![\d.,])0+(?=\d)", "", _JOINER.sub("", label))
