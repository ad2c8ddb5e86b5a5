"""The project's identity, and what was read from other files."""

from engine.storage.schema import format_2 as old


class Said(old.Record, frozen=True):
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    cells: bytes


class Exchange(old.Record, frozen=True):
    identity: str = ""
    files: tuple[Said, ...] = ()
