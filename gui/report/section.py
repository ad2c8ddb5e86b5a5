"""The parts of a report: what the user can tick, and what each tick yields."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from engine.base import Progress
from engine.study.study import Study
from gui.plotting.plot import Plot


@dataclass(frozen=True)
class Section:
    title: str  # empty if it goes on from the one before
    paragraphs: Sequence[str] = ()
    figures: Sequence[Callable[[Plot], None]] = ()
    table: Sequence[Sequence[str]] = ()  # the column names first
    plain: str = ""  # set in a fixed-width font
    is_minor: bool = False
    is_chapter: bool = False  # it opens the part about one result, of several
    is_front: bool = False  # it is on the first page, above the signatures


@dataclass(frozen=True)
class Topic:
    """Its sections are worked out off the window's thread, from the studies alone."""

    key: str  # for `ridgelab report --section`
    title: str
    each: Callable[[Study, Progress], Iterable[Section]] | None = None  # once for each result
    together: Callable[[Sequence[Study], Progress], Iterable[Section]] | None = None
    suits: Callable[[Study], bool] = lambda _: True
    is_usual: bool = False  # ticked until the user says otherwise
