"""Format 3, and the upgrade from format 2. A record that has not changed is that of format 2."""

from typing import Literal

import msgspec

from engine.storage.schema import format_2 as old
from engine.storage.schema.format_2 import Record
from engine.storage.schema.format_3.domain import Domain
from engine.storage.schema.format_3.exchange import Exchange
from engine.storage.schema.format_3.frozen import Frozen
from engine.storage.schema.format_3.recipe import Recipe
from engine.storage.schema.format_3.related import RelatedCampaign
from engine.storage.schema.format_3.responses import Response, upgraded_response
from engine.storage.schema.format_3.table import ArrayColumn, Column, Table, upgraded_table

__all__ = ["ArrayColumn", "Column", "Decisions", "File", "Frozen", "Table", "upgrade"]


class Decisions(old.Decisions, frozen=True):
    responses: tuple[Response, ...] = ()
    domain: Domain = Domain()
    is_set_up: bool = False
    exchange: Exchange = Exchange()
    recipe: Recipe = Recipe()
    related: tuple[RelatedCampaign, ...] = ()
    last_row_id: int = -1
    last_column_id: int = -1


class File(Record, frozen=True):
    format: Literal[3]
    written_by: str
    table: Table
    as_read: Table | None
    texts: tuple[tuple[str, ...], ...]
    decisions: Decisions


def upgrade(file: old.File) -> File:
    unchanged = msgspec.structs.replace(file.decisions, responses=())
    decisions = msgspec.convert(msgspec.to_builtins(unchanged), Decisions)
    # Someone who has worked with a result has seen its roles, and need not be asked about them.
    has_result = any(column.role == "result" for column in file.table.columns)
    responses = tuple(map(upgraded_response, file.decisions.responses))
    decisions = msgspec.structs.replace(decisions, responses=responses, is_set_up=has_result)
    table = upgraded_table(file.table)
    as_read = None if file.as_read is None else upgraded_table(file.as_read)
    return File(3, file.written_by, table, as_read, file.texts, decisions)
