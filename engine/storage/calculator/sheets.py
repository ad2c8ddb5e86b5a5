"""The two sheets behind the one that is typed in: steps for each row, and the model's numbers."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from engine.base import Floats

ROW = "#"  # in a step's formula, stands for the number of the row that it is written in
EPOCH = 25_569  # 1 January 1970, as spreadsheets count days


def number(value: float) -> str:
    """As an operand in a formula, with all its digits."""
    text = repr(float(value)).upper().removesuffix(".0")
    return f"({text})" if text.startswith("-") else text


def total(terms: Iterable[str]) -> str:
    return "+".join(terms) or "0"


def clamped(formula: str, low: float, high: float) -> str:
    return f"MEDIAN({number(low)},{formula},{number(high)})"


class WorkingSheet:
    """Columns of formulas. Row n works on row n of the Predict sheet."""

    NAME = "Working"

    def __init__(self) -> None:
        self.steps: list[tuple[str, str]] = []

    def add(self, title: str, formula: str) -> str:
        """Returns its cell, for later steps."""
        self.steps.append((title, formula))
        return f"{xl_col_to_name(len(self.steps) - 1)}{ROW}"

    def shown(self, cell: str) -> str:
        """For the Predict sheet. By position, so that cutting and pasting there breaks nothing."""
        column = cell.removesuffix(ROW)
        return f"INDEX({self.NAME}!${column}:${column},ROW())"

    def write(self, sheet: Any, rows: int) -> None:
        sheet.write_row(0, 0, [title for title, _ in self.steps])
        for row in range(1, rows + 1):
            for column, (_, formula) in enumerate(self.steps):
                sheet.write_formula(row, column, formula.replace(ROW, str(row + 1)), None, "")


class ModelSheet:
    """Blocks of rows, one below another, each with its title to the left."""

    NAME = "Model"

    def __init__(self) -> None:
        self._rows: list[list[Any]] = []

    def add(self, title: str, block: Floats | list[str | float]) -> str:
        """A row, or (rows, columns). Returns its range."""
        rows = np.atleast_2d(block).tolist() if isinstance(block, np.ndarray) else [block]
        top = len(self._rows)
        self._rows += [[title, *row] for row in rows]
        return f"{self.NAME}!{xl_range_abs(top, 1, len(self._rows) - 1, len(rows[0]))}"

    def write(self, sheet: Any) -> None:
        sheet.set_column(0, 0, 44)
        for place, row in enumerate(self._rows):
            sheet.write_row(place, 0, row)
