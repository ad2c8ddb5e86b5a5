"""One result's way of writing on the sheets Working and Model, and the cells of its inputs."""

import numpy as np

from engine.base import Floats
from engine.dataset import Dataset
from engine.storage.calculator.entries import Entries
from engine.storage.calculator.sheets import ModelSheet, WorkingSheet, clamped


class Steps:
    """Adds formulas and constants under the result's name. Each method returns their cells."""

    def __init__(
        self,
        data: Dataset,
        reach: Floats,
        entries: Entries,
        working: WorkingSheet,
        constants: ModelSheet,
    ) -> None:
        """`reach` is (2, columns): the limits that each number is held within."""
        self.fields, self._name, self._reach = data.fields, data.target.name, reach
        self._entries, self._working, self._constants = entries, working, constants
        self._levels = {
            column: entries.level(field) for column, field in enumerate(self.fields) if field.levels
        }

    def add(self, title: str, formula: str) -> str:
        return self._working.add(f"{self._name}: {title}", formula)

    def keep(self, title: str, block: Floats | list[str | float]) -> str:
        return self._constants.add(f"{self._name}: {title}", block)

    def if_ready(self, formula: str) -> str:
        return f'IF({self._entries.is_ready},{formula},"")'

    def value(self, column: int) -> str:
        """The cell of a number as the model takes it, or of "" for a blank."""
        field, (low, high) = self.fields[column], self._reach[:, column]
        x = self._entries.value(field)
        if not np.isfinite(low):
            return x
        return self.add(
            f"{field.name} within reach", f'IF(ISNUMBER({x}),{clamped(x, low, high)},"")'
        )

    def by_level(self, title: str, column: int, values: Floats) -> list[str]:
        """A term that looks its value up, or none if all are zero."""
        if not values.any():
            return []
        row = self.keep(f"{title} by {self.fields[column].name}", values)
        return [f"INDEX({row},{self._levels[column]})"]

    def in_cells(self, title: str, terms: list[str]) -> list[str]:
        """A formula has a limit to its length, so long sums are of cells side by side."""
        cells = [self.add(title, term) for term in terms]
        return [f"SUM({cells[0]}:{cells[-1]})"] if cells else []
