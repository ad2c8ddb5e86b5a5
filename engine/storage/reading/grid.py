"""What every file format is turned into: rows of cell texts."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.project.project import ReadChoices

Row = list[str]


@dataclass(frozen=True, eq=False)
class Grid:
    rows: Iterator[Row]  # one per line or sheet row, blank ones included
    used: ReadChoices
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
