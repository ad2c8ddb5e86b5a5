"""Round places along an axis of numbers, logarithms or dates."""

import math
from collections.abc import Sequence

import numpy as np
from pyqtgraph.graphicsItems.DateAxisItem import (
    MONTH_SPACING,
    YEAR_SPACING,
    TickSpec,
    makeMStepper,
    makeSStepper,
    makeYStepper,
    utcfromtimestamp,
)

MINUTE, HOUR, DAY = 60, 3600, 86400  # seconds
CALENDAR = (
    TickSpec(1, makeSStepper(1), "%H:%M:%S", [1, 5, 15, 30]),
    TickSpec(MINUTE, makeSStepper(MINUTE), "%d %b %H:%M", [1, 5, 15, 30]),
    TickSpec(HOUR, makeSStepper(HOUR), "%d %b %H:%M", [1, 3, 6, 12]),
    TickSpec(DAY, makeSStepper(DAY), "%Y-%m-%d", [1, 2, 7, 14]),
    TickSpec(MONTH_SPACING, makeMStepper(1), "%b %Y", [1, 2, 3, 6]),
    TickSpec(YEAR_SPACING, makeYStepper(1), "%Y", [1, 2, 5]),
)
FIRST_DAY, LAST_DAY = -7e5, 2.9e6  # within the years that Python's dates can hold


def date_ticks(low: float, high: float, most: float) -> tuple[float, list[float]]:
    """On whole years, months, days and so on: the finest unit that has room."""
    start, end = (DAY * float(np.clip(day, FIRST_DAY, LAST_DAY)) for day in (low, high))
    gap = (end - start) / most
    unit = next((u for u in CALENDAR if u.spacing * u.autoSkip[-1] > gap), CALENDAR[-1])
    seconds, _ = unit.makeTicks(start, end, gap)
    return unit.spacing / DAY, [second / DAY for second in seconds.tolist() if second >= start]


def date_texts(days: Sequence[float], step: float) -> list[str]:
    unit = next((u for u in CALENDAR[::-1] if u.spacing / DAY <= step), CALENDAR[0])
    return [utcfromtimestamp(round(day * DAY)).strftime(unit.format) for day in days]


def even_ticks(low: float, high: float, room: float) -> tuple[float, list[float]]:
    rough = (high - low) / room
    if not 1e-300 < rough < 1e300:
        return 1.0, []
    power = 10.0 ** math.floor(math.log10(rough))
    steps = [factor * power for factor in (1, 2, 5, 10)]
    counts = {step: range(math.ceil(low / step), math.floor(high / step) + 1) for step in steps}
    usable = [step for step in steps if len(counts[step]) > 1] or steps
    step = next((step for step in usable if step >= rough), usable[-1])
    return step, [count * step for count in counts[step]]


def log_ticks(low: float, high: float, room: float) -> list[float]:
    low, high = max(low, -300), min(high, 300)
    if high - low < 0.8:
        return [math.log10(v) for v in even_ticks(10**low, 10**high, room)[1] if v > 0]
    decades = range(math.floor(low), math.ceil(high) + 1)
    finer: list[float] = []
    for factors in ((1, 2, 5), (1, 3), (1,)):
        places = [p for d in decades for f in factors if low <= (p := d + math.log10(f)) <= high]
        if len(places) <= room:
            return places if len(places) > 1 or not finer else [finer[0], finer[-1]]
        finer = places  # a lone number gives no scale, so the ends of these would stand in
    return places[:: math.ceil(len(places) / room)]


def factor_ticks(low: float, high: float, room: float) -> list[float]:
    """The logarithms of round factors, the same ones on either side of 1."""
    if low >= 0:
        return log_ticks(low, high, room)
    reach = max(-low, high)
    above = log_ticks(0, reach, room * reach / (high - low))
    return [place for place in sorted({0.0, *above, *(-p for p in above)}) if low <= place <= high]
