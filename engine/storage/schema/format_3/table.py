"""The table's columns."""

from engine.storage.schema import format_2 as old


class Column(old.Column, frozen=True):
    meanings: tuple[tuple[str, str], ...] = ()


class Table(old.Table, frozen=True):
    columns: tuple[Column, ...]
