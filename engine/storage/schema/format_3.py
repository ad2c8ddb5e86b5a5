"""Format 3, and the upgrade from format 2. A record that has not changed is that of format 2."""

from typing import Literal

import msgspec

from engine.storage.schema import format_2 as old
from engine.storage.schema.format_2 import Column, Record, Table

__all__ = ["Column", "Decisions", "File", "Table", "upgrade"]


class Options(old.Options, frozen=True):
    curves: bool = True


class Response(old.Response, frozen=True):
    options: Options = Options()


class Factor(old.Factor, frozen=True):
    is_hard: bool = False


class Domain(old.Domain, frozen=True):
    factors: tuple[Factor, ...] = ()
    block_size: int | None = None


class Decisions(old.Decisions, frozen=True):
    responses: tuple[Response, ...] = ()
    domain: Domain = Domain()
    is_set_up: bool = False


class File(Record, frozen=True):
    format: Literal[3]
    written_by: str
    table: Table
    as_read: Table | None
    texts: tuple[tuple[str, ...], ...]
    decisions: Decisions


def upgrade(file: old.File) -> File:
    decisions = msgspec.convert(msgspec.to_builtins(file.decisions), Decisions)
    # Someone who has worked with a result has seen its roles, and need not be asked about them.
    has_result = any(column.role == "result" for column in file.table.columns)
    decisions = msgspec.structs.replace(decisions, is_set_up=has_result)
    return File(3, file.written_by, file.table, file.as_read, file.texts, decisions)
