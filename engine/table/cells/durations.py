"""Times such as 1:30:00, as minutes."""

import re
from collections.abc import Sequence
from datetime import date

_SECONDS = r"[0-5][0-9](?:[.,][0-9]+)?"
_NUMBER = r"[0-9]+(?:[.,][0-9]+)?"
_TWO_PARTS = re.compile(rf"([0-9]{{1,5}}):({_SECONDS})")
_WHOLE = (
    # With days as programs write them: 1.02:00:00, 1:02:00:00, 1d 02:00:00, 1 day, 2:00:00.
    re.compile(
        r"(?:(?P<d>[0-9]{1,4})(?:[.: -]| ?d(?:ays?)?,? ?))?"
        rf"(?P<h>[0-9]{{1,5}}):(?P<m>[0-5][0-9]):(?P<s>{_SECONDS})"
    ),
    re.compile(  # 1 h 30 min, and ISO's PT26H30M00S
        r"(?=P.*T\d|(?:[0-9.,]+ ?[a-z]+ ?){2})P?(?:(?P<d>[0-9]+) ?d(?:ays?)? ?)?T?"
        rf"(?:(?P<h>{_NUMBER}) ?h(?:rs?|ours?)? ?)?(?:(?P<m>{_NUMBER}) ?m(?:ins?)? ?)?"
        rf"(?:(?P<s>{_NUMBER}) ?s(?:ecs?)?)?",
        re.I,
    ),
)
_ONE_UNIT = re.compile(rf"{_NUMBER} ?(?:d|h|min|s)")
# A spreadsheet shows a time of 24 hours or more as a date just after its calendar starts.
_EARLY_DATE = re.compile(r"(1899-12-3[01]|1900-(?:0[1-9]|1[0-2])-[0-3][0-9])(?: (\S+))?")
_TIME = re.compile(r"time|duration|zeit|dauer|durée|\bRT\b", re.I)


def is_time(cell: str) -> bool:
    return bool(_TWO_PARTS.fullmatch(cell)) or _minutes(cell) is not None


def _number(text: str | None) -> float:
    return float((text or "0").replace(",", "."))


def _minutes(cell: str) -> float | None:
    """None unless the cell shows what each of its parts is, as 1:30:00 and 1 h 30 min do."""
    if not (parts := _WHOLE[0].fullmatch(cell) or _WHOLE[1].fullmatch(cell)):
        return None
    days, hours, minutes, seconds = map(_number, parts.group("d", "h", "m", "s"))
    return 1440 * days + 60 * hours + minutes + seconds / 60


def _minutes_of_date(cell: str, counts_from_1899: bool) -> float | None:
    if not (parts := _EARLY_DATE.fullmatch(cell)):
        return None
    try:
        days = (date.fromisoformat(parts[1]) - date(1899, 12, 30)).days
    except ValueError:
        return None
    if days < 61 and not counts_from_1899:  # Excel counts a 29 February 1900
        days -= 1
    return 1440 * days + (_minutes(parts[2] or "") or 0)


def as_minutes(name: str, unit: str, cells: Sequence[str]) -> tuple[list[str], str] | None:
    """The cells rewritten, and a note, if most are times. Elsewhere 1:10 is a ratio."""
    if not any(map(_may_be_time, (*cells[:20], *cells[-5:]))):
        return None
    texts = [cell.strip() for cell in cells]
    minutes = _certain_minutes(set(texts))
    pairs = list(filter(_TWO_PARTS.fullmatch, dict.fromkeys(texts)))  # as 1:30
    is_about_time = minutes or _TIME.search(name) or ":" in unit
    if not (is_about_time and _are_mostly_times(texts, {*minutes, *pairs})):
        return None
    are_minutes, is_sure = _are_minutes(pairs, list(minutes.values()), f"{name} ({unit})")
    minutes |= {text: _minutes_of_pair(text, are_minutes) for text in pairs}
    note = f"{name}: times were converted to numbers"
    if pairs and not is_sure:
        note += f" ({pairs[0]} is ambiguous, and was read as {'min:s' if are_minutes else 'h:min'})"
    return [f"{minutes[text]:.12e} min" if text in minutes else text for text in texts], f"{note}."


def _may_be_time(cell: str) -> bool:
    text = cell.strip()
    is_number = text.replace(".", "").isdecimal()  # the usual case, and quick to rule out
    return not is_number and (is_time(text) or bool(_EARLY_DATE.fullmatch(text)))


def _certain_minutes(texts: set[str]) -> dict[str, float]:
    """For those of the texts that can be read in only one way."""
    counts_from_1899 = any(text.startswith("1899") for text in texts)
    found = {}
    for text in texts:
        if (minutes := _minutes(text)) is None:
            minutes = _minutes_of_date(text, counts_from_1899)
        if minutes is not None:
            found[text] = minutes
    return found


def _are_mostly_times(texts: list[str], times: set[str]) -> bool:
    count = sum(text in times or bool(_ONE_UNIT.fullmatch(text)) for text in texts)
    return count > sum(map(bool, texts)) / 2


def _minutes_of_pair(text: str, are_minutes: bool) -> float:
    whole, _, sixtieths = text.partition(":")
    return (int(whole) + _number(sixtieths) / 60) * (1 if are_minutes else 60)


def _are_minutes(pairs: list[str], others: list[float], title: str) -> tuple[bool, bool]:
    """Whether 1:30 is minutes and seconds, not hours and minutes, and whether that is sure."""
    if stated := re.search(r"\b(?:(m+|min):s|h+:m+(?:in)?\b(?!:))", title, re.I):
        return bool(stated[1]), True
    if any(re.search("[.,]", text) for text in pairs):
        return True, True
    longest = max((int(text.partition(":")[0]) for text in pairs), default=0)
    if others and min(others) >= 1440 and longest < 24:
        return False, True  # a spreadsheet adds the seconds from 24:00:00
    if others:
        return True, min(others) >= 60 and longest < 60  # a clock adds the hours from 1:00:00
    return title.endswith(("(min)", "(s)")), False
