"""Paste a block of cells."""

from collections.abc import Sequence
from itertools import zip_longest

from engine.project.cells.labels import tidy
from engine.project.edits.cells import set_cells
from engine.project.matching import Names
from engine.project.project import Project


def paste(
    project: Project, rows: Sequence[int], left: int, block: Sequence[Sequence[str]], decimal: str
) -> Project:
    """A first line that names the table's own columns says where each column goes."""
    table, names = project.table, Names(project.table.columns)
    named = [names.find(tidy(cell)) for cell in block[0]]
    indices = [table.index(column.name) for column in named if column]
    has_names = len(block) > 1 and len(set(indices)) == len(named) > 1
    columns = list(zip_longest(*block[has_names:], fillvalue=""))
    places = indices if has_names else range(left, left + len(columns))
    texts = dict(zip(places, columns, strict=False))
    return set_cells(project, rows[: len(block) - has_names], texts, decimal)
