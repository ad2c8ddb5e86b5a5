"""One part of a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gui.plotting.plot import Plot


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    figures: Sequence[Callable[[Plot], None]] = ()
    table: Sequence[Sequence[str]] = ()  # the column names first
    plain: str = ""  # set in a fixed-width font
    is_minor: bool = False
