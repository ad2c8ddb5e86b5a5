"""What a colleague types: the columns asked for, how they are read, and the range check."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from engine.dataset import Field
from engine.storage.calculator import spelling
from engine.storage.calculator.sheets import EPOCH, Constants, Working, number
from engine.study.study import Study
from engine.table.computed import sources
from engine.table.table import Column

IN_RANGE = "In range"


class Entries:
    """The steps that turn one row of the Predict sheet into the table's values."""

    def __init__(self, studies: Sequence[Study], working: Working, constants: Constants) -> None:
        self._studies, self._working, self._constants = studies, working, constants
        table = studies[0].project.table
        used = {field.id for study in studies for field in study.data.fields}
        needed = set().union(*(sources(table, table.column(own)) for own in used))
        self.columns = [c for c in table.columns if c.id in needed and not c.formula]
        self.choices: dict[int, str] = {}  # by column id: the range of its measured levels
        self._cells: dict[int, str] = {}  # by column id: a number or "", or a level's text
        faults, problems = [], []
        for place, column in enumerate(self.columns):
            letter = xl_col_to_name(place)
            typed = f"INDEX(Predict!${letter}:${letter},ROW())"
            name = f"INDEX(Predict!$1:$1,{place + 1})"
            if column.is_numeric:
                shift = f"-{EPOCH}" * (column.kind == "date")
                formula = f"IF(ISNUMBER({typed}),{typed}{shift},TRIM({typed}))"
                cell = self._cells[column.id] = working.add(column.title, formula)
                faults.append(f'IF(AND(ISTEXT({cell}),{cell}<>""),{name}&" is no number. ","")')
            else:
                cell = self._cells[column.id] = working.add(column.title, f"TRIM({typed})")
            problems.append(working.add(f"{column.name}: check", self._check(column, cell, name)))
        typed_cells = "&".join(self._cells.values())
        faulty = [working.add("Unreadable", fault) for fault in faults]
        fault = working.add("Unreadable", "&".join(['""', *faulty]))
        is_used = working.add("Anything typed", f"LEN({typed_cells})>0")
        self.is_ready = working.add("Ready", f'AND({is_used},{fault}="")')
        said = working.add("Problems", f"TRIM({'&'.join(problems)})")
        self.check = working.add(
            "Check",
            f'IF({self.is_ready},IF({said}="","{IN_RANGE}",{said}),TRIM({fault}))',
        )
        for column in table.columns:
            if column.formula and column.id in needed:
                formula = spelling.computed(column.formula, self._cells)
                self._cells[column.id] = working.add(column.title, formula)

    def value(self, field: Field) -> str:
        """The cell of a number as its model takes it, or of "" for a blank."""
        cell, into = self._cells[field.id], field.from_column
        if (into.scale, into.offset) == (1, 0):
            return cell
        converted = f"{cell}*{number(into.scale)}+{number(into.offset)}"
        return self._working.add(field.title, f'IF(ISNUMBER({cell}),{converted},"")')

    def level(self, field: Field) -> str:
        """The cell of a level's place from 1; after the levels come a new one, then a blank."""
        cell, count = self._cells[field.id], len(field.levels)
        levels = self._constants.add(f"{field.name}: levels", list(map(as_typed, field.levels)))
        exact, loose = (
            self._working.add(
                f"{field.name}: match", f"SUMPRODUCT(MAX({same}*(COLUMN({levels})-1)))"
            )
            for same in (f"EXACT(TRIM({levels}),{cell})", f"(TRIM({levels})={cell})")
        )
        found = f"IF({exact}>0,{exact},IF({loose}>0,{loose},{count + 1}))"
        return self._working.add(f"{field.name}: level", f'IF({cell}="",{count + 2},{found})')

    def measured(self, column: Column) -> tuple[float, float] | list[str]:
        """The range or the levels that every result was measured over."""
        learned = [column.values[study.data.row_numbers - 1] for study in self._studies]
        if column.is_numeric:
            lows, highs = ([end.reduce(own) for own in learned] for end in (np.fmin, np.fmax))
            return float(np.nan_to_num(max(lows))), float(np.nan_to_num(min(highs)))
        return sorted(set.intersection(*(set(own.tolist()) for own in learned)) - {""})

    def _check(self, column: Column, cell: str, name: str) -> str:
        measured = self.measured(column)
        if isinstance(measured, tuple):
            slack = 1e-9 * (measured[1] - measured[0])
            is_new = (
                f"OR({cell}<{number(measured[0] - slack)},{cell}>{number(measured[1] + slack)})"
            )
        else:
            levels = self.choices[column.id] = self._constants.add(
                f"{column.name}: measured levels", list(map(as_typed, measured or [""]))
            )
            is_new = f"SUMPRODUCT(--(TRIM({levels})={cell}))=0"
        return f'IF({cell}="",{name}&" is blank. ",IF({is_new},{name}&" is out of range. ",""))'


def as_typed(level: str) -> str | float:
    """A level such as 1.5 becomes a number when it is typed, and prints in the local style."""
    with suppress(ValueError):
        if np.isfinite(value := float(level)) and f"{value:.15g}" == level:
            return value
    return level
