"""A pasted block of names and lab values, which goes to its rows by name and not by place."""

import csv
import io
from collections.abc import Sequence

from engine.edits.by_name import MOSTLY_KNOWN, brings_values_only, known_share
from engine.edits.pasting import Pasted
from engine.edits.run_sheet import IncomingSheet
from engine.project.project import Project
from engine.project.row_names import name_column
from engine.table.alignment import texts_of
from engine.table.table import Column

MOST_COLUMNS = 10


def pasted_values(
    project: Project, block: Sequence[Sequence[str]], places: Sequence[int], left: int
) -> str:
    """The block as a table's text, with a header. Empty if it is an ordinary paste.

    `places` and `left` are the rows and the first column where it was pasted.
    """
    key, target, table = name_column(project), project.target, project.table
    if key is None or target is None or not 2 <= len(block[0]) <= MOST_COLUMNS:
        return ""
    ours, names = texts_of(key), [line[0].strip() if line else "" for line in block]
    if known_share(ours, names) < MOSTLY_KNOWN:
        return ""
    if table.columns[left] is key and names == _names_at(ours, places):  # each lands on its own row
        return ""
    pasted = Pasted(block, left, table, is_headed=not known_share(ours, names[:1]))
    if pasted.has_names and brings_values_only(project, IncomingSheet(pasted.table).match(project)):
        return _text(block)
    is_bare = len(block[0]) == 2 and not Pasted(block, left, table).has_names
    result = _result_at(project, left) or target
    if is_bare and not _fits_there(project, key, result, left):
        return _text([[key.title, result.title], *block])
    return ""


def _names_at(names: list[str], places: Sequence[int]) -> list[str]:
    return [names[place] if place < len(names) else "" for place in places]


def _result_at(project: Project, left: int) -> Column | None:
    """The first result under two pasted columns."""
    results = {*project.modelled, *project.results}
    return next((c for c in project.table.columns[left : left + 2] if c in results), None)


def _fits_there(project: Project, key: Column, result: Column, left: int) -> bool:
    """Whether two columns that start with names could be meant for the cells under them."""
    table = project.table
    first, *rest = table.columns[left : left + 2]
    if first is not key:
        return first.is_numeric == key.is_numeric
    return any(c is not result and c.id not in table.channel_ids for c in rest)


def _text(lines: Sequence[Sequence[str]]) -> str:
    csv.writer(out := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(lines)
    return out.getvalue()
