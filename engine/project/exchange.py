"""What was printed on run sheets and read from other files: the base of a three-way merge."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Exchange:
    pass
