"""Dates, in either order, as days since 1970."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

import numpy as np

from engine.base import Floats

_MONTHS = [
    "jan",
    "feb",
    "mar|mär|mrz",
    "apr",
    "may|mai",
    "jun",
    "jul",
    "aug",
    "sep",
    "oct|okt",
    "nov",
    "dec|dez",
]
_DATE = re.compile(
    r"(?:[a-z]{3,9}, )?(\d{4}|\d\d?|[^\W\d]{3,9})(?:st|nd|rd|th)?([-/. ]) ?(\d\d?|[^\W\d]{3,9})"
    r"(?:st|nd|rd|th)?(?:\2|[.,] ) ?(\d{4}|\d\d?)"
    r"(?:(?:,? +|t)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(?:z|utc"
    r"|([-+]\d\d):?(\d\d))?)?"
)
_EPOCH = datetime(1970, 1, 1)


def _month(text: str) -> int:
    named = (place for place, name in enumerate(_MONTHS, 1) if re.match(name, text))
    return int(text) if text.isdecimal() else next(named, 0)


def _days(cell: str, day_first: bool) -> float:
    """Since 1970, or NaN if the cell is no date."""
    if not (parts := _DATE.fullmatch(cell.strip().lower().replace("\u202f", " "))):
        return np.nan
    a, mark, b, c, hour, minute, second, half, zone_hours, zone_minutes = parts.groups("")
    try:
        day = _date(a, b, c, mark, day_first)
        moment = datetime.combine(day, _time(hour, minute, second, half))
    except ValueError:
        return np.nan
    zone = int(zone_hours or 0) * 60 + int(f"{zone_hours[:1]}{zone_minutes or 0}")
    return (moment - _EPOCH - timedelta(minutes=zone)) / timedelta(days=1)


def _date(a: str, b: str, c: str, mark: str, day_first: bool) -> date:
    """From three parts as they were written, with `mark` between. Raises ValueError if none."""
    if len(a) == 4 and a.isdecimal():
        year, month, day = a, b, c
    elif len(c) < 2 or (mark == " " and (a + b).isdecimal()):
        raise ValueError("1.2.3 and 1 2 34 are not dates")
    elif not b.isdecimal() or (day_first and a.isdecimal()):
        year, month, day = c, b, a
    else:
        year, month, day = c, a, b
    if len(year) == 4:
        return date(int(year), _month(month), int(day))
    century = 2000 if int(year) < 70 else 1900
    return date(century + int(year), _month(month), int(day))


def _time(hour: str, minute: str, second: str, half: str) -> time:
    """Any part may be empty. `half` is “am” or “pm”."""
    hours = int(hour or 0)
    if half:
        hours = hours % 12 + (12 if half == "pm" else 0)
    return time(hours, int(minute or 0), int(second or 0))


def is_date(cell: str) -> bool:
    return not (np.isnan(_days(cell, True)) and np.isnan(_days(cell, False)))


def _year_first(cells: Sequence[str], *others: Floats) -> Floats | None:
    """24-03-10, 24-03-11 … are days of 2024, not the same day of many years."""
    if not any(re.match(r"\s*\d\d([-/])\d\d\1\d\d\b", cell) for cell in cells[:20]):
        return None
    days = np.array([_days(f"20{cell.strip()}", True) for cell in cells])
    rivals = [other for other in others if np.isnan(other).sum() <= np.isnan(days).sum()]
    if np.isnan(days).all() or any(np.nanstd(r) <= 5 * np.nanstd(days) for r in rivals):
        return None
    return days


def read_dates(cells: Sequence[str], day_first: bool | None) -> tuple[Floats, str]:
    """The days, and what was assumed if the order of day and month was in doubt."""
    by_day, by_month = (np.array([_days(cell, order) for cell in cells]) for order in (True, False))
    if day_first is not None:
        return by_day if day_first else by_month, ""
    if (by_year := _year_first(cells, by_day, by_month)) is not None:
        return by_year, f"{next(filter(None, cells))} is ambiguous, and was read year first"
    day_gaps, month_gaps = np.isnan(by_day).sum(), np.isnan(by_month).sum()
    if day_gaps != month_gaps:
        return by_day if day_gaps < month_gaps else by_month, ""
    differ = np.flatnonzero(np.nan_to_num(by_day - by_month))
    if not len(differ) or re.match(r"\s*\d+\.", cells[differ[0]]):  # only day-first uses points
        return by_day, ""
    is_day_first = np.nanstd(by_day) <= np.nanstd(by_month)  # experiments cluster in time
    order = "day first" if is_day_first else "month first"
    doubt = f"{cells[differ[0]]} is ambiguous, and was read {order}"
    return (by_day if is_day_first else by_month), doubt
