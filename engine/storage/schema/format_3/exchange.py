"""What was printed on run sheets, and read from other files."""

from engine.storage.schema import format_2 as old


class Exchange(old.Record, frozen=True):
    pass
