"""Where the data came from, and every row that was not taken at face value."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from engine.base import Bools
from engine.base.phrases import count_of, listing, shorten
from engine.dataset import Dataset
from engine.edits.run_sheet import bench_text
from engine.project import roles
from engine.project.history.commit import START, UPGRADE, begun
from engine.project.history.files import kept_tally, tally
from engine.project.history.lines import MARKS, History, Line, when_text
from engine.project.journal import File, JournalEntry, short_text, text_of, undone
from engine.project.project import Project
from engine.project.row_names import RowNames
from engine.study.study import Study
from engine.table.cells.states import WITHOUT_READING, State
from engine.table.computed import formula_text
from engine.table.curves import columns_holding
from engine.table.table import Column
from gui.report.section import Section

MOST_NAMED = 20
TABLE_TOPICS = ("cell", "row", "column", "property")
RECORD = (
    "From the project's history, oldest first, under today's row numbers and column names. It is "
    "a record, and makes no claim to regulatory compliance."
)


def described(studies: Sequence[Study]) -> Iterator[Section]:
    project = studies[0].project
    said = [f"The table has {count_of(len(project.table), 'row')}."]
    said += [_learned_from(study.data) for study in studies]
    yield Section("Data", [" ".join(said)], table=_columns(project))
    yield Section("Sources", list(_sources(begun(project))), is_minor=True)
    rows = [*_left_out(project), *_odd_cells(studies), *(r for s in studies for r in _doubted(s))]
    yield Section(
        "Rows not taken at face value",
        [] if rows else ["No row failed, was censored, doubted, excluded or set aside."],
        table=[["What", "Column", "Cell", "Rows"], *rows] if rows else (),
        is_minor=True,
    )
    yield from _on_record(project)


def _learned_from(data: Dataset) -> str:
    said = f"{data.target.name} was learned from {len(data.position_of_id):,} of them"
    if data.point_ids is not None:  # each row holds a curve
        return f"{said}, with {count_of(len(data.samples), 'reading')}."
    return f"{said}, at {data.samples.distinct:,} distinct settings."


def _on_record(project: Project) -> Iterator[Section]:
    history = History(project)
    lines = list(history.lines())
    if rows := list(_decided_rows(project, lines)):
        headings = ["Row", "Decision", "When", "Login", "Reason"]
        yield Section("Excluded and trusted rows", table=[headings, *rows], is_minor=True)
    edits = [_edit_row(history, line) for line in lines if _is_hand_edit(line)]
    headings = ["When", "Login", "What", "Row", "Column", "Old", "New", "Reason"]
    yield Section(
        "Edits by hand",
        [RECORD if edits else "No edit by hand is on record."],
        table=[headings, *edits] if edits else (),
        is_minor=True,
    )


def _decided_rows(project: Project, lines: Sequence[Line]) -> Iterator[list[str]]:
    """Each with the entry that last made it so. One from before the history began has none."""
    latest = {
        (line.item.what, line.item.column, line.item.row): line
        for line in lines
        if line.item.topic == "mark" and not line.is_undone and line.entry.repeats is None
    }
    decisions: list[tuple[str, str, int | None, frozenset[int]]] = [
        ("Excluded", MARKS["excluded", True], None, project.excluded)
    ]
    for response in project.responses:
        if response.column is not None:
            said = f"Trusted in {project.table.column(response.column).name}"
            decisions.append((said, MARKS["trusted", True], response.column, response.trusted))
    for said, what, column, row_ids in decisions:
        for place in np.flatnonzero(project.table.is_among(row_ids)).tolist():
            line = latest.get((what, column, int(project.table.row_ids[place])))
            known = [when_text(line.entry), line.entry.login, line.reason] if line else ["", "", ""]
            yield [row_text(project, place), said, *known]


def _is_hand_edit(line: Line) -> bool:
    """An undo is told by the edit that it undid."""
    return line.by == "user" and line.entry.repeats is None and line.item.topic in TABLE_TOPICS


def _edit_row(history: History, line: Line) -> list[str]:
    item = line.item
    old, new = short_text(item.old), short_text(item.new)
    if old == new:  # the edit lies in the last digits
        old, new = text_of(item.old), text_of(item.new)
    return [
        when_text(line.entry) if line.entry.login else line.entry.label,
        line.entry.login,
        f"{item.what} (undone)" if line.is_undone else item.what,
        history.row_text(item.row),
        history.column_name(item.column),
        old,
        new,
        line.reason,
    ]


def _sources(project: Project) -> Iterator[str]:
    """Each file that was read, and each set of runs that was planned, oldest first."""
    taken_back = undone(project.journal)
    for index, entry in enumerate(project.journal):
        note = " This was undone." if index in taken_back else ""
        for file in entry.files:
            checksum = f"\nSHA-256: {file.sha256}" if file.sha256 else ""
            yield f"{_about(entry, file)}{note}{checksum}"
        if entry.filled and entry.filled.rows:
            runs = count_of(len(entry.filled.rows), "run")
            yield f"{runs} planned in ridgelab {_stamp(entry)}.{note}"
    for campaign in project.related:
        checksum = f"\nSHA-256: {campaign.sha256}" if campaign.sha256 else ""
        about = f"{campaign.name}: a related campaign of {count_of(len(campaign), 'row')}."
        yield " ".join([about, *campaign.notes]) + checksum


def _about(entry: JournalEntry, file: File) -> str:
    if entry.label == UPGRADE:
        return f"{file.name}: read before the history began."
    if entry.label == START:
        verb = "opened" if file.sha256 else "begun"
        return f"{file.name}: {verb} {_stamp(entry)}, with {count_of(file.rows, 'row')}."
    changed = tally(entry)
    said = f"{file.name}: “{entry.label}” {_stamp(entry)}. "
    said += f"{listing(changed, len(changed)) or 'No cell changed'}."
    if kept := kept_tally(file):
        said += f" Kept although the file differs: {listing(kept)}."
    return said


def _stamp(entry: JournalEntry) -> str:
    return f"on {when_text(entry)} by {entry.login}" if entry.login else f"on {when_text(entry)}"


def _left_out(project: Project) -> Iterator[list[str]]:
    for what, row_ids in (("Excluded", project.excluded), ("Set aside to test", project.sealed)):
        if (chosen := project.table.is_among(row_ids)).any():
            yield [what, "", "", _rows_text(project, chosen)]


def _odd_cells(studies: Sequence[Study]) -> Iterator[list[str]]:
    """In the results, then in the inputs. Rows set aside keep theirs to themselves."""
    project = studies[0].project
    targets = (project.table.column(study.data.target.id) for study in studies)
    results = [column.id for one in targets for column in columns_holding(project.table, one)]
    inputs = [field.id for study in studies for field in study.data.fields if not field.is_axis]
    is_open = ~project.table.is_among(project.sealed)
    for column in map(project.table.column, dict.fromkeys([*results, *inputs])):
        if column.odd is None:
            continue
        state = column.states.state
        if column.id in results:
            kinds = {"Failed": state == State.FAILED, "No result": state == State.LOST}
        else:
            kinds = {"Not a number": np.isin(state, WITHOUT_READING)}
        kinds |= {"Censored": column.states.is_bound, "Read without its remark": column.has_remark}
        for what, is_kind in kinds.items():
            chosen = is_kind & is_open
            for text in dict.fromkeys(column.odd[chosen].tolist()):
                rows = _rows_text(project, chosen & (column.odd == text))
                yield [what, column.name, shorten(text, 80), rows]


def _doubted(study: Study) -> Iterator[list[str]]:
    project, table = study.project, study.project.table
    for column_id, row_id in study.data.cells(study.model.is_doubted):
        if (row := table.place_of_id.get(row_id)) is None:  # deleted since the model was frozen
            continue
        column = table.column(column_id)
        yield ["Doubted", column.name, cell_text(column, row), row_text(project, row)]


def row_text(project: Project, row: int) -> str:
    """As “61 (T61)”, or the number alone where rows have no names."""
    return RowNames(project).text(row)


def cell_text(column: Column, row: int) -> str:
    """As it was written, but without the endless decimals that a conversion leaves."""
    is_odd = column.odd is not None and column.odd[row]
    return column.written(row) if is_odd else bench_text(column, row)


def _rows_text(project: Project, chosen: Bools) -> str:
    """Every one: with its name if they are few, or else in runs, as “3, 7–12”."""
    rows, names = np.flatnonzero(chosen), RowNames(project)
    if names.columns and len(rows) <= MOST_NAMED:
        return ", ".join(map(names.text, rows.tolist()))
    runs = np.split(rows + 1, np.flatnonzero(np.diff(rows) > 1) + 1)
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)


def _columns(project: Project) -> list[list[str]]:
    """An array takes one line, and any of its columns that has another role takes its own."""
    table, rows = project.table, []
    for whole in table.whole_columns:
        lines = [_column_line(project, column) for column in table.columns_of(whole)]
        usual = Counter(line[2] for line in lines).most_common(1)[0][0]
        rows.append([whole.title, *next(line[1:] for line in lines if line[2] == usual)])
        rows += [line for line in lines if line[2] != usual]
    return [["Column", "Kind", "Role", ""], *rows]


def _column_line(project: Project, column: Column) -> list[str]:
    table = project.table
    return [
        column.title,
        table.form_of(column) or column.kind,
        "result" if column in project.modelled else project.role_of(column),
        f"= {formula_text(table, column)}" if column.formula else roles.why(project, column),
    ]
