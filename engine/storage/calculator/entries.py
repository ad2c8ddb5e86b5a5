"""What a colleague types: the columns asked for, how they are read, and the range check."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from engine.dataset import Field
from engine.dataset.totals import ROUNDING
from engine.storage.calculator import spelling
from engine.storage.calculator.sheets import EPOCH, ModelSheet, WorkingSheet, number, total
from engine.study.frozen import training_table
from engine.study.study import Study
from engine.table.computed import recompute, sources
from engine.table.table import Column, Table

IN_RANGE, BLANK, OUTSIDE = "In range", " is blank. ", " is out of range. "


class Entries:
    """The steps that turn one row of the Predict sheet into the table's values."""

    def __init__(
        self, studies: Sequence[Study], working: WorkingSheet, constants: ModelSheet
    ) -> None:
        self._studies, self._working, self._constants = studies, working, constants
        table = _with_axes(studies[0].project.table, studies)
        used = {field.id for study in studies for field in study.data.fields}
        needed = set().union(*(sources(table, table.column(own)) for own in used))
        self.columns = [c for c in table.columns if c.id in needed and not c.formula]
        self.choices: dict[int, str] = {}  # by column id: the range of its measured levels
        self._cells: dict[int, str] = {}  # by column id: a number or "", or a level's text
        self._filled: dict[Field, str] = {}  # the cells of the parts of mixtures
        faults = [self._read(place, column) for place, column in enumerate(self.columns)]
        fault = working.add("Unreadable", "&".join(['""', *filter(None, faults)]))
        is_used = working.add("Anything typed", f"LEN({'&'.join(self._cells.values())})>0")
        self.is_ready = working.add("Ready", f'AND({is_used},{fault}="")')
        for column in table.columns:
            if column.formula and column.id in needed:
                formula = spelling.computed(column.formula, self._cells)
                self._cells[column.id] = working.add(column.title, formula)
        for study in studies:
            self._fill_mixtures(study.data.fields)
        problems = [self._check(place, column) for place, column in enumerate(self.columns)]
        said = working.add("Problems", f"TRIM({'&'.join(problems)})")
        self.check = working.add(
            "Check",
            f'IF({self.is_ready},IF({said}="","{IN_RANGE}",{said}),TRIM({fault}))',
        )

    def _read(self, place: int, column: Column) -> str:
        """Adds the column's cell. For numbers, returns the cell that complains of any text."""
        letter = xl_col_to_name(place)
        typed = f"INDEX(Predict!${letter}:${letter},ROW())"
        if not column.is_numeric:
            self._cells[column.id] = self._working.add(column.title, f"TRIM({typed})")
            return ""
        shift = f"-{EPOCH}" if column.kind == "date" else ""
        formula = f"IF(ISNUMBER({typed}),{typed}{shift},TRIM({typed}))"
        cell = self._cells[column.id] = self._working.add(column.title, formula)
        fault = f'IF(AND(ISTEXT({cell}),{cell}<>""),{_name(place)}&" is no number. ","")'
        return self._working.add("Unreadable", fault)

    def _fill_mixtures(self, fields: Sequence[Field]) -> None:
        """As `ingredients.filled`: where the other parts make the whole, a blank is none."""
        for whole in dict.fromkeys(field.whole for field in fields if field.whole):
            parts = [field for field in fields if field.whole == whole]
            amounts = total(f"N({self._cells[p.id]})*{number(p.to_origin.scale)}" for p in parts)
            slack = number(ROUNDING * whole.total * (1 + 1e-9))
            makes_whole = f"ABS({amounts}-{number(whole.total)})<={slack}"
            is_whole = self._working.add("The parts make the whole", makes_whole)
            for part in parts:
                cell = self._cells[part.id]
                formula = f'IF(AND({is_whole},{cell}=""),0,{cell})'
                self._filled[part] = self._working.add(part.title, formula)

    def value(self, field: Field) -> str:
        """The cell of a number as its model takes it, or of "" for a blank."""
        cell, into = self._filled.get(field, self._cells[field.id]), field.from_column
        if (into.scale, into.offset) == (1, 0):
            return cell
        converted = f"{cell}*{number(into.scale)}+{number(into.offset)}"
        return self._working.add(field.title, f'IF(ISNUMBER({cell}),{converted},"")')

    def level(self, field: Field) -> str:
        """The cell of a level's place from 1; after the levels come a new one, then a blank."""
        cell, count = self._cells[field.id], len(field.levels)
        levels = self._constants.add(f"{field.name}: levels", list(field.levels))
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
        along = [study for study in self._studies if _is_axis_of(study, column)]
        learned = [_learned(study, column) for study in along or self._studies]
        if column.is_numeric:
            lows, highs = ([end.reduce(own) for own in learned] for end in (np.fmin, np.fmax))
            return float(np.nan_to_num(max(lows))), float(np.nan_to_num(min(highs)))
        return sorted(set.intersection(*(set(own.tolist()) for own in learned)) - {""})

    def _check(self, place: int, column: Column) -> str:
        parts = (cell for field, cell in self._filled.items() if field.id == column.id)
        cell, name = next(parts, self._cells[column.id]), _name(place)
        measured = self.measured(column)
        if isinstance(measured, tuple):
            low, high = map(number, _widened(*measured))
            is_new = f"OR({cell}<{low},{cell}>{high})"
        else:
            levels = self.choices[column.id] = self._constants.add(
                f"{column.name}: measured levels", list(measured or [""])
            )
            is_new = f"SUMPRODUCT(--(TRIM({levels})={cell}))=0"
        problem = f'IF({cell}="",{name}&"{BLANK}",IF({is_new},{name}&"{OUTSIDE}",""))'
        return self._working.add(f"{column.name}: check", problem)

    def example(self) -> Table:
        """One typical measured row, with what the first model took for any bound or blank part."""
        study = self._studies[0]
        typical = study.profiler.metadata.typical_row
        row = _with_axes(training_table(study).take(np.array([typical])), self._studies)
        numbers = (column for column in self.columns if column.is_numeric)
        taken = (replace(c, values=_learned(study, c)[[typical]], odd=None) for c in numbers)
        return recompute(row.with_columns(*taken))

    def check_of(self, row: Table) -> str:
        """What the column Check works out for this one row."""
        said = ""
        for column in self.columns:
            typed = row.column(column.id)
            if typed.missing[0]:
                said += column.title + BLANK
            elif not _is_within(typed.values[0], self.measured(column)):
                said += column.title + OUTSIDE
        return said.strip() or IN_RANGE


def _with_axes(table: Table, studies: Sequence[Study]) -> Table:
    """The place on a curve is typed like a setting, though no column of the table holds it."""
    axes = [field for study in studies for field in study.data.fields if field.is_axis]
    added = (Column(f.name, "number", np.full(len(table), f.at), f.unit, id=f.id) for f in axes)
    return replace(table, columns=(*table.columns, *added))


def _is_axis_of(study: Study, column: Column) -> bool:
    """Then it means nothing to the other results."""
    return any(field.is_axis and field.id == column.id for field in study.data.fields)


def _name(place: int) -> str:
    return f"INDEX(Predict!$1:$1,{place + 1})"


def _learned(study: Study, column: Column) -> Any:
    """A column's values in the rows that a model learned from, as the model took them."""
    for place, field in enumerate(study.data.fields):
        if field.id == column.id and column.is_numeric:
            return field.from_column.inverse.values(study.data.samples.x[:, place])
    table = training_table(study)
    return table.column(column.id).values if column.id in table.index_of_id else column.values


def _widened(low: float, high: float) -> tuple[float, float]:
    slack = 1e-9 * (high - low)
    return low - slack, high + slack


def _is_within(value: Any, measured: tuple[float, float] | list[str]) -> bool:
    if isinstance(measured, list):
        return value.casefold() in map(str.casefold, measured)
    low, high = _widened(*measured)
    return bool(low <= value <= high)
