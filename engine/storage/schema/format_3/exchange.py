"""The project's identity, and what was read from other files."""

from engine.storage.schema import format_2 as old


class FileRecord(old.Record, frozen=True):
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    cells: bytes


class BroughtColumn(old.Record, frozen=True):
    column: int
    after_row: int


class Exchange(old.Record, frozen=True):
    identity: str = ""
    files: tuple[FileRecord, ...] = ()
    brought: tuple[BroughtColumn, ...] = ()
    readings: tuple[int, ...] = ()
