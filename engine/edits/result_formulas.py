"""A formula of results, such as total impurities, as a computed result with a model of its own.

Modelling the total itself keeps the correlation between its parts' errors, and validates it.
"""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.base import InputError
from engine.edits.columns import insert_column
from engine.edits.roles import mark_results
from engine.project.project import Project
from engine.table import computed
from engine.table.cells.units import conversion
from engine.table.conversion import SAME
from engine.table.formula import Formula, quote
from engine.table.table import INPUT_ROLES, Column, Table

_KNOWN_BEFORE = (*INPUT_ROLES, "baseline", "group", "time", "label")


def read_formula(table: Table, text: str) -> Formula:
    """Names may stand as they are, spaces and all, or in square brackets."""
    names = sorted((column.name for column in table.columns), key=len, reverse=True)
    spelled = "|".join(re.escape(name) for name in names if " " in name and name in text)
    if spelled:
        pattern = rf"\[[^\]]*\]|(?<!\w)({spelled})(?!\w)"
        text = re.sub(pattern, lambda found: quote(found[1]) if found[1] else found[0], text)
    formula = computed.parse_at(table, len(table.columns), text.replace("−", "-").replace("×", "*"))
    if not formula.columns:
        raise InputError("Type a formula of results, such as A + B.")
    formula.evaluate({own: np.ones(1) for own in formula.columns}, 1)  # refuses what it cannot read
    return formula


def with_result_formula(project: Project, formula: Formula) -> tuple[Project, Column]:
    """The project with the formula as a result, and the column that holds it.

    The measured columns in the formula become results too, so that they are on the run sheet.
    """
    table = project.table
    parts = [column for column in table.columns if column.id in formula.columns]
    if not (measured := [part for part in parts if project.role_of(part) not in _KNOWN_BEFORE]):
        raise InputError(
            f"{parts[0].name} is a factor here, and the formula has no result in it. Limit "
            "factors with a rule."
        )
    if new := [part for part in measured if (part.role, part.reason) != ("result", "chosen")]:
        project = mark_results(project, new)
    same = (c for c in project.table.columns if c.formula and _is_same(c.formula, formula))
    if (column := next(same, None)) is None:
        project = insert_column(project, len(table.columns), _column_of(formula, parts))
        column = project.table.columns[-1]
    project = mark_results(project, [column])
    return project, project.table.column(column.id)


def _is_same(first: Formula, second: Formula) -> bool:
    tight = [replace(one, template=one.template.replace(" ", "")) for one in (first, second)]
    return tight[0] == tight[1]


def _column_of(formula: Formula, parts: list[Column]) -> Column:
    """A computed column, named by its formula. Only a plain sum is given its parts' unit."""
    names = {part.id: part.name for part in parts}
    name = formula.template.format(*(names[term.column] for term in formula.terms))
    is_sum = re.fullmatch(r"(\{\d+\}|[+\s])+", formula.template)
    unit = _unit_of_sum(parts) if is_sum else ""
    return Column(name, "number", np.empty(0), unit, "result", "chosen", formula=formula)


def _unit_of_sum(parts: list[Column]) -> str:
    """A formula adds bare numbers, so a limit on a sum of % and ppm would mean nothing."""
    with_unit = [part for part in parts if part.unit]
    for first, second in pairwise(with_unit):
        if conversion(first.unit, second.unit) not in (None, SAME):
            raise InputError(
                f"{first.name} is in {first.unit} and {second.name} in {second.unit}. Convert one "
                "of the columns before adding them."
            )
    return parts[0].unit if len({part.unit for part in parts}) == 1 else ""
