"""The numbers in a JCAMP-DX table, whether written out or in its compressed form (ASDF).

There a letter stands for a number's sign and first digit, and says whether the number is a value
(SQZ), the difference from the last value (DIF), or how often the last entry occurs (DUP).
"""

import math
import re

import numpy as np

from engine.base import Floats, InputError, limits
from engine.storage.reading.instruments.scan import DAMAGED

_SIGNED_DIGITS = [*"0123456789", *(f"-{digit}" for digit in "123456789")]
_VALUE = dict(zip("@ABCDEFGHIabcdefghi", _SIGNED_DIGITS, strict=True))
_DIFFERENCE = dict(zip("%JKLMNOPQRjklmnopqr", _SIGNED_DIGITS, strict=True))
_COUNT = dict(zip("STUVWXYZs", "123456789", strict=True))
_DIGITS = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_PLAIN = re.compile(rf"{_DIGITS}(?:[Ee][+-]?[0-9]+)?|\?")
# Among compressed numbers an E is the digit 5, unless a sign follows it.
_COMPRESSED = re.compile(rf"{_DIGITS}(?:[Ee][+-][0-9]+)?|[S-Zs][0-9]*|[@%A-Ra-r][0-9]*\.?[0-9]*|\?")
_SIGN_OF_COMPRESSION = re.compile(r"[@%A-DF-Za-df-s]")


def plain_numbers(text: str) -> Floats:
    return np.array([_number(entry) for entry in _PLAIN.findall(text)])


def ordinates(lines: list[str]) -> Floats:
    """Of a table (X++(Y..Y)), in which each line starts with its first point's position."""
    if not any(map(_SIGN_OF_COMPRESSION.search, lines)):
        return np.array([value for line in lines for value in plain_numbers(line)[1:]])
    values: list[float] = []
    repeats_last = False  # a line that ends in a difference is checked by the next one's start
    for number, line in enumerate(lines, 1):
        own, ends_in_difference = _expanded(_COMPRESSED.findall(line)[1:])
        if repeats_last and own:
            check = own.pop(0)
            is_closing = number == len(lines) and not own  # some programs write a zero there
            if not (is_closing or math.isclose(check, values[-1], abs_tol=1e-6)):
                raise InputError(DAMAGED)
        values += own
        repeats_last = ends_in_difference
        _check_length(len(values))
    return np.array(values)


def _expanded(entries: list[str]) -> tuple[list[float], bool]:
    """One line's values, and whether its last was given as a difference."""
    values: list[float] = []
    difference: float | None = None
    for entry in entries:
        letter, rest = entry[0], entry[1:]
        if not values and (letter in _COUNT or letter in _DIFFERENCE):
            raise InputError(DAMAGED)
        if letter in _COUNT:
            count = float(_COUNT[letter] + rest)
            _check_length(len(values) + count)
            last, step = values[-1], difference or 0.0
            values += [last + step * times for times in range(1, int(count))]
        elif letter in _DIFFERENCE:
            difference = float(_DIFFERENCE[letter] + rest)
            values.append(values[-1] + difference)
        else:
            difference = None
            values.append(_number(_VALUE.get(letter, letter) + rest))
    return values, difference is not None


def _number(entry: str) -> float:
    return math.nan if entry == "?" else float(entry)


def _check_length(points: float) -> None:
    if points > limits.MAX_POINTS_IN_FILE:
        raise InputError(f"it has over {limits.MAX_POINTS_IN_FILE:,} points")
