"""The order of a result's grades, such as poor, fair, good and excellent."""

import re
from collections.abc import Sequence

from engine.base import InputError
from engine.base.phrases import shorten

# Lowest first. These only fill in the order, which the user can see and change.
_SCALES = (
    "unacceptable, very bad, very poor, bad, poor, marginal, fair, average, acceptable, ok, "
    "satisfactory, good, very good, great, excellent, outstanding, perfect",
    "none, very low, low, medium, mid, moderate, high, very high",
    "none, absent, negligible, trace, minimal, very slight, slight, light, minor, mild, weak, "
    "medium, moderate, marked, major, strong, heavy, severe, very strong, very severe, critical",
    "very small, small, medium, large, very large",
    "very soft, soft, medium, firm, hard, very hard",
    "insoluble, slightly soluble, sparingly soluble, partly soluble, soluble, freely soluble, "
    "very soluble",
    "clear, slightly hazy, hazy, cloudy, turbid, opaque",
    "-, +/-, +, ++, +++, ++++",
)
_NUMBERED = re.compile(r"(?:grade|class|level|score)?\s*(\d+)(?:\s*[-–:=.)(]?\s*[a-z][a-z ]*\)?)?")


def usual_order(classes: Sequence[str]) -> tuple[str, ...]:
    """Lowest first, if every class is a step of one common scale, or “Grade 2” or “2 - fair”."""
    words = [" ".join(re.split(r"[\s_]+", label.casefold().strip())) for label in classes]
    for scale in _SCALES:
        steps = scale.split(", ")
        if all(word in steps for word in words):
            return _sorted_by(classes, [steps.index(word) for word in words])
    numbers = [_grade_number(word) for word in words]
    return _sorted_by(classes, numbers) if min(numbers) >= 0 else ()


def _grade_number(word: str) -> int:
    """−1 if it has none. Before any other word, a number is an amount or a name: “2-propanol”."""
    found = _NUMBERED.fullmatch(word)
    if not found:
        return -1
    rest = word[found.end(1) :].strip(" -–:=.)(")
    is_grade = found.start(1) > 0 or any(rest in scale.split(", ") for scale in _SCALES)
    return int(found[1]) if is_grade else -1


def _sorted_by(classes: Sequence[str], ranks: Sequence[int]) -> tuple[str, ...]:
    if len(set(ranks)) < max(len(classes), 2):
        return ()
    return tuple(label for _, label in sorted(zip(ranks, classes, strict=True)))


def order_text(order: Sequence[str]) -> str:
    return " < ".join(order)


def read_order(text: str, name: str, classes: Sequence[str]) -> tuple[str, ...]:
    """From “poor < fair < good” or “poor, fair, good”. It may name grades that no row has yet."""
    spelling = {label.casefold(): label for label in classes}
    separator = next((mark for mark in (" < ", " > ", "<", ">") if mark in text), ",")
    typed = [part.strip() for part in text.split(separator) if part.strip()]
    order = [part if part in classes else spelling.get(part.casefold(), part) for part in typed]
    if len(set(order)) < len(order):
        raise InputError(f"The order of {name} names a grade twice.")
    if order:
        check_order(order, name, classes)
    return tuple(reversed(order) if ">" in separator else order)


def check_order(order: Sequence[str], name: str, classes: Sequence[str]) -> None:
    if lacking := [label for label in classes if label not in order]:
        raise InputError(
            f"“{shorten(lacking[0])}” has no place in the order of {name}. List all of its "
            "grades, lowest first, under Goals or with --order."
        )
