"""The table of runs, as it stands in the project."""

from collections.abc import Iterator, Sequence

from engine.base import Progress
from engine.project.project import Project
from engine.project.sealing import visible_table
from engine.study.study import Study
from gui.report.section import Section
from gui.report.topics.data import cell_text

TITLE = "Runs"
SIDE_BY_SIDE = 8  # columns; more go into further tables
MOST_CELLS = 60_000  # some 150 pages


def table_of_runs(studies: Sequence[Study], progress: Progress) -> Iterator[Section]:
    project = studies[0].project
    table = visible_table(project)
    columns = table.without_spectra
    if len(table) * len(columns) > MOST_CELLS:
        size = f"{len(table):,} rows of {len(columns):,} columns"
        yield Section(TITLE, [f"The {size} are too many to print. Export the table to see them."])
        return
    names = [_row_name(project, place) for place in range(len(table))]
    parts = -(-len(columns) // SIDE_BY_SIDE)
    for part in range(parts):
        own = columns[part * len(columns) // parts : (part + 1) * len(columns) // parts]
        rows = [
            [name, *(cell_text(column, place) for column in own)]
            for place, name in enumerate(names)
        ]
        title = f"{TITLE}, further columns" if part else TITLE
        header = ["Row", *(column.title for column in own)]
        yield Section(title, table=[header, *rows], is_minor=part > 0)


def _row_name(project: Project, place: int) -> str:
    row_id = int(project.table.row_ids[place])
    if row_id in project.excluded:
        return f"{place + 1} (excluded)"
    return f"{place + 1} (set aside)" if row_id in project.sealed else f"{place + 1}"
