"""Deal a column of strips out to pages. Every strip lands on one page, whole and in order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtGui import QPainter


@dataclass(frozen=True, eq=False)
class PageStrip:
    """What is never split: a line of text, a line of a table's row, or a row of figures."""

    height: float
    paint: Callable[[QPainter], None] | None = None  # from its own top left; None is a gap
    keeps: bool = False  # the next strip belongs on the same page
    header: Sequence["PageStrip"] = ()  # repeated above it, if it opens a page


def paginate(strips: Sequence[PageStrip], height: float) -> list[list[PageStrip]]:
    pages, room = [list[PageStrip]()], height
    for group in _kept_together(strips):
        needed = _height(group)
        for strip in group:
            is_movable = strip is group[0] and needed + _height(strip.header) <= height
            if pages[-1] and (needed if is_movable else strip.height) > room:
                pages.append(list(strip.header))
                room = height - _height(strip.header)
            if strip.paint or pages[-1]:
                pages[-1].append(strip)
                room -= strip.height
    return [page for page in pages if page]


def _kept_together(strips: Sequence[PageStrip]) -> Iterator[Sequence[PageStrip]]:
    start = 0
    for end, strip in enumerate(strips, 1):
        if not strip.keeps or end == len(strips):
            yield strips[start:end]
            start = end


def _height(strips: Sequence[PageStrip]) -> float:
    return sum(strip.height for strip in strips)
