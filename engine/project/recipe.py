"""The one setting that the user means to adopt."""

from collections.abc import Container
from dataclasses import dataclass

from engine.table.conversion import Conversion


@dataclass(frozen=True)
class Recipe:
    def converted(self, column: int, conversion: Conversion) -> "Recipe":
        return self

    def within(self, columns: Container[int]) -> "Recipe":
        return self
