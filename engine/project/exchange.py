"""What a project remembers of its run sheets and of the files that were merged into it."""

import secrets
from dataclasses import dataclass, field, replace

import numpy as np

from engine.table.fingerprints import Prints


@dataclass(frozen=True)
class FileRecord:
    """The cells of one file or run sheet, as fingerprints of their values in the first unit."""

    rows: tuple[int, ...]  # ids, as are the columns
    columns: tuple[int, ...]
    cells: bytes  # little-endian, column after column

    def __post_init__(self) -> None:
        if len(self.cells) != 4 * len(self.rows) * len(self.columns):
            raise ValueError("cells that do not fit their rows and columns")

    @classmethod
    def of(cls, rows: list[int], columns: list[int], prints: Prints) -> "FileRecord":
        return cls(tuple(rows), tuple(columns), prints.astype("<u4").T.tobytes())

    @property
    def prints(self) -> Prints:
        """(rows, columns)."""
        return np.frombuffer(self.cells, "<u4").reshape(len(self.columns), len(self.rows)).T

    def covers(self, other: "FileRecord") -> bool:
        return set(self.columns) >= set(other.columns) and set(self.rows) >= set(other.rows)


@dataclass(frozen=True)
class BroughtColumn:
    """A column that came with an appended or joined file."""

    column: int
    after_row: int  # the id of the last run that was finished by then, or -1


@dataclass(frozen=True)
class Exchange:
    # Printed on its run sheets.
    identity: str = field(default_factory=lambda: secrets.token_hex(5), compare=False)
    files: tuple[FileRecord, ...] = ()  # appended or joined, the latest last
    brought: tuple[BroughtColumn, ...] = ()
    readings: frozenset[int] = frozenset()  # rows that a join added: a run read again, not a run

    def with_file(self, said: FileRecord) -> "Exchange":
        """Adds a file's record. It replaces earlier records of the same cells."""
        files = (*(earlier for earlier in self.files if not said.covers(earlier)), said)
        return replace(self, files=files)
