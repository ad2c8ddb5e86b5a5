"""The `history` command."""

from argparse import Namespace
from typing import Any

from engine.base import InputError
from engine.cli.output import Output, aligned
from engine.project.history.lines import HEADINGS, History, Line
from engine.project.journal import Value
from engine.project.project import Project
from engine.storage.project_file import load_project


def history(args: Namespace) -> Output:
    project, _ = load_project(args.project)
    record = History(project)
    row = None if args.row is None else _row_id(project, args.row)
    column = None if args.column is None else _column_id(project, record, args.column)
    lines = list(record.lines(row, column))
    if args.json:
        return Output({"changes": [_line_json(record, line) for line in lines]}, [])
    if not lines:
        return Output({}, ["No change is on record."])
    return Output({}, aligned([HEADINGS, *map(record.texts, lines)]))


def _row_id(project: Project, number: int) -> int:
    if not 0 < number <= len(project.table):
        raise InputError(f"There is no row {number}: the table has {len(project.table)}.")
    return int(project.table.row_ids[number - 1])


def _column_id(project: Project, record: History, name: str) -> int:
    """A deleted column answers to its last name."""
    table = project.table
    deleted = {last.casefold(): own for own, last in record.deleted_columns.items()}
    if name.casefold() in deleted and not table.names.find(name, any_case=True):
        return deleted[name.casefold()]
    return table.columns[table.index(name)].id


def _line_json(record: History, line: Line) -> dict[str, Any]:
    item, entry = line.item, line.entry
    is_withheld = item.is_hidden and item.topic == "cell"
    return {
        "entry": line.number,
        "when": entry.when,
        "login": entry.login or None,
        "by": line.by,
        "action": entry.label,
        "what": item.what,
        "row": record.row_number(item.row),
        "row_id": item.row,
        "column": record.column_name(item.column) or None,
        "old": None if is_withheld else _or_none(item.old),
        "new": None if is_withheld else _or_none(item.new),
        "hidden": item.is_hidden,
        "undone": line.is_undone,
        "reason": line.reason or None,
    }


def _or_none(value: Value) -> Value | None:
    return None if value == "" else value
