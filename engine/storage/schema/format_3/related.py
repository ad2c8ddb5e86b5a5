"""The related campaigns."""

from engine.storage.schema.format_2 import Record


class RelatedColumn(Record, frozen=True):
    column: int
    numbers: tuple[float | None, ...] = ()
    labels: tuple[str, ...] = ()
    foreign_unit: str = ""


class RelatedCampaign(Record, frozen=True):
    name: str
    row_numbers: tuple[int, ...]
    columns: tuple[RelatedColumn, ...]
    sha256: str = ""
    notes: tuple[str, ...] = ()
