"""Where borrowed rows come from, under the user's names."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.dataset import Field


@dataclass(frozen=True)
class Provenance:
    """A related campaign, or another result of the same table: one of `Samples.related`."""

    name: str
    result: "Field"
    row_numbers: tuple[int, ...]  # in the table that they are from
    is_result: bool = False
